package gpunb_test

import (
	"fmt"

	"github.com/gpunb/toolkit/gpunb"
)

func ExampleCheck() {
	fill := gpunb.Source(`__global__ void fill(float* y) {
		y[blockIdx.x * blockDim.x + threadIdx.x] = 1;
	}`).Kernel("fill")
	y := gpunb.Zeros[float32](1000)

	for _, f := range gpunb.Check(func() { fill.Launch(gpunb.PerElement(1000), y) }).Findings {
		fmt.Printf("%s at line %d: %s\n", f.Rule, f.Line, f.Message)
	}
	// Output: out-of-bounds at line 2: Thread 232 of block 3 writes y[1000], but y has 1000 elements (4000 bytes).
}
