package gpunb_test

import (
	"fmt"

	"github.com/gpunb/toolkit/gpunb"
)

func ExampleKernel_Launch() {
	scale := gpunb.Source(`
		template <class T> __global__ void scale(int n, T by, T* x) {
			int i = blockIdx.x * blockDim.x + threadIdx.x;
			if (i < n) x[i] *= by;
		}`).Kernel("scale<float>")

	x := gpunb.FromSlice([]float32{1, 2, 3})
	scale.Launch(gpunb.PerElement(x.Len()), x.Len(), 0.5, x)
	fmt.Println(x.Host())
	// Output: [0.5 1 1.5]
}

func ExampleMap() {
	x, y := gpunb.Full[float32](10, 4), gpunb.Zeros[float32](4)
	gpunb.Map("y = a*x + i", gpunb.Vars{"a": 2, "x": x, "y": y})
	fmt.Println(y.Host())
	// Output: [20 21 22 23]
}

func ExampleSource() {
	fmt.Println(gpunb.Source(`#include <iostream>
		__global__ void hello(size_t n) { printf("%llu\n", n); }
		int main() { hello<<<1, 1>>>(7); std::cout << "bye"; }`))
	// Output:
	// Kernels:
	//   hello(unsigned long)
	// Ignored:
	//   source.cu(1): iostream (host header)
	//   source.cu(3): main (host function)
}

func ExampleTry() {
	fmt.Println(gpunb.Try(func() { gpunb.Zeros[float32](6).Reshape(4, 2) }))
	// Output: gpunb: Reshape: shape [4 2] holds 8 elements, but the array has 6
}
