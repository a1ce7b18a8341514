package gpunb_test

import (
	"testing"

	"github.com/gpunb/toolkit/gpunb"
)

// Every kernel, over several blocks and with ragged edges, has no race and no
// stray access. The T4 has no asynchronous copies, so its MatMul differs.
func TestBuiltinsPassCheck(t *testing.T) {
	x, y := gpunb.Rand[float32](1, 132, 132), gpunb.Zeros[float32](132, 132)
	a := x.View(0, 36).Reshape(132, 36)
	product := func() { gpunb.MatMul(y, a, a.Reshape(36, 132), gpunb.OwnKernel()) }
	for _, d := range []*gpunb.Diagnosis{
		gpunb.Check(func() {
			gpunb.PrefixSum(x, x)
			gpunb.Transpose(y, x)
			same(t, "Sum gives its result", gpunb.Sum(x) > 0, true)
			product()
		}),
		gpunb.Check(product, gpunb.AssumeCard("T4")),
	} {
		if len(d.Findings) > 0 || !d.Exact {
			t.Error(d)
		}
	}
}
