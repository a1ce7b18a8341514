package gpunb_test

import (
	"fmt"

	"github.com/gpunb/toolkit/gpunb"
)

func ExampleSum() {
	x := gpunb.FromSlice([]float32{3, -1, 4, -1, 5})
	fmt.Println(gpunb.Sum(x), gpunb.AbsSum(x), gpunb.Dot(x, x), gpunb.Min(x), gpunb.Max(x))
	// Output: 10 14 52 -1 5
}

func ExampleMapReduce() {
	x := gpunb.FromSlice([]float32{3, -1, 4, -1, 5})
	fmt.Println(gpunb.MapReduce[int64]("x > limit", "a + b", 0, gpunb.Vars{"x": x, "limit": 3.5}))
	// Output: 2
}

func ExamplePrefixSum() {
	fmt.Println(gpunb.PrefixSum(nil, gpunb.Arange[float32](6)).Host())
	// Output: [0 1 3 6 10 15]
}

func ExampleTranspose() {
	t := gpunb.Transpose(nil, gpunb.Arange[float32](2, 3))
	fmt.Println(t.Shape(), t.Host())
	// Output: [3 2] [0 3 1 4 2 5]
}

func ExampleMatMul() {
	a := gpunb.Arange[float32](2, 3)
	fmt.Println(gpunb.MatMul(nil, a, a, gpunb.TransposeB()).Host())
	// Output: [5 14 14 50]
}

func ExampleAllClose() {
	got, want := gpunb.FromSlice([]float64{1, 2, 3.5, 4}, 2, 2), gpunb.FromSlice([]float64{1, 2, 3, 4}, 2, 2)
	fmt.Println(gpunb.AllClose(got, want, 1e-5, 0))
	// Output: not close: 1 of 4 elements; the worst, at [1 0], is 3.5 where 3 is wanted (off by 0.5, with 3e-05 allowed)
}
