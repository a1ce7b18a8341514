package cpu

import (
	"math/bits"
	"unsafe"

	"github.com/gpunb/toolkit/internal/fault"
)

func (t Tier) checkLengths(op, xName, yName string, x, y []float32) {
	if len(x) != len(y) {
		panic(fault.Errorf("cpu.%v.%s: len(%s) is %d but len(%s) is %d; pass slices of the same length",
			t, op, xName, len(x), yName, len(y)))
	}
}

// checkElementwise refuses partial overlap, under which the result would
// depend on the vector width and on the threads' timing.
func (t Tier) checkElementwise(op, dstName, srcName string, dst, src []float32) {
	t.checkLengths(op, dstName, srcName, dst, src)
	if overlap(dst, src) && &dst[0] != &src[0] {
		panic(fault.Errorf("cpu.%v.%s: %s and %s overlap, with %[3]s[0] at %[4]s[%d]; pass the very same slice, or slices.Clone(%[4]s)",
			t, op, dstName, srcName, offset(dst, src)))
	}
}

func (t Tier) checkMatrix(op, name string, x []float32, rows, cols int) {
	if over, size := bits.Mul(uint(rows), uint(cols)); over != 0 || size != uint(len(x)) {
		panic(fault.Errorf("cpu.%v.%s: len(%s) is %d but a %d×%d matrix has %.0f elements; the sizes are m, n, k, with c m×n and a m×k",
			t, op, name, len(x), rows, cols, float64(rows)*float64(cols)))
	}
}

// offset returns the index that x[0] would have in y.
func offset(x, y []float32) int {
	bytes := uintptr(unsafe.Pointer(&x[0])) - uintptr(unsafe.Pointer(&y[0]))
	return int(bytes) / int(unsafe.Sizeof(x[0]))
}

func overlap(x, y []float32) bool {
	if len(x) == 0 || len(y) == 0 {
		return false
	}
	i := offset(x, y)
	return -len(x) < i && i < len(y)
}
