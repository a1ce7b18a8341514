package cpu_test

import (
	"fmt"

	"github.com/gpunb/toolkit/cpu"
)

func Example() {
	x := []float32{1, -2, 3}
	for _, tier := range []cpu.Tier{cpu.Scalar, cpu.SIMD, cpu.Parallel} {
		y := []float32{10, -20, 30}
		tier.Add(y, x)
		fmt.Println(tier, y, tier.AbsSum(y))
	}
	// Output:
	// Scalar [11 -22 33] 66
	// SIMD [11 -22 33] 66
	// Parallel [11 -22 33] 66
}

func ExampleTier_MatMulT() {
	f := []float32{1, 2, 3, 4, 5, 6}       // 3×2
	b := []float32{1, 0, 0, 1, 1, 1, 2, 0} // 4×2
	t := make([]float32, 3*4)
	cpu.Parallel.MatMulT(t, f, b, 3, 4, 2)
	fmt.Println(t[:4], t[4:8], t[8:])
	// Output: [1 2 3 2] [3 4 7 6] [5 6 11 10]
}

func ExampleTier_For() {
	squares := make([]int, 6)
	cpu.Parallel.For(len(squares), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			squares[i] = i * i
		}
	})
	fmt.Println(squares)
	// Output: [0 1 4 9 16 25]
}
