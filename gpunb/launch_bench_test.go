package gpunb_test

import (
	"testing"

	"github.com/gpunb/toolkit/gpunb"
)

func BenchmarkLaunch(b *testing.B) {
	add, x := basics.Kernel("add"), gpunb.Zeros[float32](1)
	b.ReportAllocs()
	for b.Loop() {
		add.Launch(gpunb.Grid(1, 32), 1, x, x)
	}
	gpunb.Sync()
}
