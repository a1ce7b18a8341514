package gpunb_test

import (
	"fmt"
	"strings"
	"time"

	"github.com/gpunb/toolkit/cpu"
	"github.com/gpunb/toolkit/gpunb"
)

var saxpy = gpunb.Source(`
    __global__ void saxpy(int n, float a, const float* x, float* y) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) y[i] += a * x[i];
    }`).Kernel("saxpy")

func ExampleBench() {
	n := 1 << 12
	x, y := gpunb.Full[float32](1, n), gpunb.Full[float32](2, n)
	t := gpunb.Bench("saxpy", func() { saxpy.Launch(gpunb.PerElement(n), n, 3, x, y) },
		gpunb.Bytes(12*n), gpunb.Flops(2*n), gpunb.Restore(y), gpunb.Budget(20*time.Millisecond))
	// t.Show() displays the times, GB/s and a histogram.
	fmt.Println(t.Median() > 0, y.Host()[0])
	// Output: true 2
}

func ExampleCompare() {
	n := 1 << 12
	x, y := gpunb.Rand[float32](1, n), gpunb.Rand[float32](2, n)
	hx, hy := x.Host(), y.Host()
	err := gpunb.Try(func() {
		gpunb.Compare(
			gpunb.Case("CPU", func() { cpu.SIMD.Add(hy, hx) }, gpunb.Output(hy), gpunb.Restore(hy)),
			gpunb.Case("broadcast", func() { gpunb.Map("y += x", gpunb.Vars{"x": x, "y": y}) }),
			gpunb.Case("half done", func() { saxpy.Launch(gpunb.PerElement(n/2), n, 1, x, y) }),
			gpunb.Output(y), gpunb.Restore(y),
		).Show()
	})
	before, _, _ := strings.Cut(err.Error(), " is ")
	fmt.Println(before)
	// Output: gpunb: Compare: "half done" gives a wrong output: element 2048
}

func ExampleSweep() {
	curves := gpunb.Sweep("elements", gpunb.Doubling(1<<8, 1<<10), func(n int) []gpunb.Entry {
		x, y := gpunb.Rand[float32](1, n), gpunb.Rand[float32](2, n)
		hx, hy := x.Host(), y.Host()
		return []gpunb.Entry{
			gpunb.Case("kernel", func() { saxpy.Launch(gpunb.PerElement(n), n, 1, x, y) }),
			gpunb.Case("CPU", func() { cpu.Scalar.Add(hy, hx) }),
			gpunb.Bytes(12 * n),
		}
	}, gpunb.Budget(5*time.Millisecond))
	_, overtakes := curves.BreakEven("kernel", "CPU")
	fmt.Println(curves.Values(), overtakes)
	// Output: [256 512 1024] false
}

func ExampleTune() {
	n := 1 << 12
	x, y := gpunb.Rand[float32](1, n), gpunb.Rand[float32](2, n)
	tuning := gpunb.Tune("saxpy", gpunb.Space{"block": {512, 2048}}, func(s gpunb.Setting) func() {
		return func() { saxpy.Launch(gpunb.Grid(n/s["block"], s["block"]), n, 3, x, y) }
	}, gpunb.Output(y), gpunb.Restore(y))
	fmt.Println(tuning.Best()) // no block can have 2048 threads
	// Output: map[block:512]
}

func ExampleProfile() {
	n := 1 << 12
	trace := gpunb.Profile(func() {
		x, y := gpunb.Rand[float32](1, n), gpunb.Rand[float32](2, n)
		gpunb.Range("ten launches", func() {
			for range 10 {
				saxpy.Launch(gpunb.PerElement(n), n, 3, x, y)
			}
		})
		y.Host()
	})
	// trace.Show() displays the ledger, the tables and a timeline.
	fmt.Println(len(trace.Durations("saxpy")))
	// Output: 10
}
