package emu_test

import (
	"testing"

	"github.com/gpunb/toolkit/internal/device"
	"github.com/gpunb/toolkit/internal/device/devicetest"
	"github.com/gpunb/toolkit/internal/device/emu"
)

func TestConformance(t *testing.T) { devicetest.Run(t, emu.New(device.H100, nil)) }
