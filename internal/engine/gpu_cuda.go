//go:build cuda

package engine

import (
	"github.com/gpunb/toolkit/internal/device"
	"github.com/gpunb/toolkit/internal/device/cuda"
)

const builtForGPU = true

func openGPU(ordinal int) (device.Device, error) { return cuda.Open(ordinal) }
