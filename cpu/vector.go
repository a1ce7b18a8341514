package cpu

import (
	"github.com/gpunb/toolkit/cpu/internal/fork"
	"github.com/gpunb/toolkit/cpu/internal/kernel"
)

const (
	// block is the number of elements in one call of a kernel. It is fixed so
	// that sums round alike on any number of threads, and small because the
	// scheduler cannot preempt assembly.
	block = 1 << 15

	// The fewest elements that repay waking a thread, for operations that
	// memory limits and for those that arithmetic limits.
	lightShare = 1 << 18
	heavyShare = 1 << 16
)

// Add adds x to y: y[i] += x[i].
func (t Tier) Add(y, x []float32) {
	t.checkElementwise("Add", "y", "x", y, x)
	t.apply(t.ops().Add, lightShare, y, x)
}

// Scale multiplies y by a: y[i] *= a.
func (t Tier) Scale(y []float32, a float32) {
	scale := t.ops().Scale
	if len(y) <= block {
		scale(y, a)
		return
	}
	t.eachBlock(len(y), lightShare, func(lo, hi int) { scale(y[lo:hi], a) })
}

// Square sets dst[i] to src[i] * src[i].
func (t Tier) Square(dst, src []float32) {
	t.checkElementwise("Square", "dst", "src", dst, src)
	t.apply(t.ops().Square, lightShare, dst, src)
}

// Cos sets dst[i] to the cosine of src[i] radians, within 2 ULP for every
// finite argument. NaN and the infinities give NaN.
func (t Tier) Cos(dst, src []float32) {
	t.checkElementwise("Cos", "dst", "src", dst, src)
	t.apply(t.ops().Cos, heavyShare, dst, src)
}

// Sin sets dst[i] to the sine of src[i] radians, within 2 ULP for every finite
// argument. NaN and the infinities give NaN, and a zero keeps its sign.
func (t Tier) Sin(dst, src []float32) {
	t.checkElementwise("Sin", "dst", "src", dst, src)
	t.apply(t.ops().Sin, heavyShare, dst, src)
}

// Exp sets dst[i] to e to the power src[i], within 2 ULP. A result too large
// for float32 is +Inf, small ones pass through the subnormals to 0, and NaN
// gives NaN.
func (t Tier) Exp(dst, src []float32) {
	t.checkElementwise("Exp", "dst", "src", dst, src)
	t.apply(t.ops().Exp, heavyShare, dst, src)
}

// Sum returns the sum of x, accumulated in float64.
func (t Tier) Sum(x []float32) float64 {
	sum := t.ops().Sum
	if t.simd == nil || len(x) <= block {
		return sum(x)
	}
	return t.sumBlocks(len(x), func(lo, hi int) float64 { return sum(x[lo:hi]) })
}

// AbsSum returns the sum of |x[i]|, accumulated in float64.
func (t Tier) AbsSum(x []float32) float64 {
	sum := t.ops().AbsSum
	if t.simd == nil || len(x) <= block {
		return sum(x)
	}
	return t.sumBlocks(len(x), func(lo, hi int) float64 { return sum(x[lo:hi]) })
}

// Dot returns the sum of x[i] * y[i], multiplied and accumulated in float64.
// It writes to neither slice, so they may overlap in any way.
func (t Tier) Dot(x, y []float32) float64 {
	t.checkLengths("Dot", "x", "y", x, y)
	dot := t.ops().Dot
	if t.simd == nil || len(x) <= block {
		return dot(x, y)
	}
	return t.sumBlocks(len(x), func(lo, hi int) float64 { return dot(x[lo:hi], y[lo:hi]) })
}

func (t Tier) ops() *kernel.Ops {
	if t.simd == nil {
		return &kernel.Scalar
	}
	return &t.simd.Ops
}

func (t Tier) apply(f func(dst, src []float32), share int, dst, src []float32) {
	if len(dst) <= block {
		f(dst, src)
		return
	}
	t.eachBlock(len(dst), share, func(lo, hi int) { f(dst[lo:hi], src[lo:hi]) })
}

func blocks(n int) int { return (n + block - 1) / block }

// eachBlock calls f on every block of [0, n), with at most one thread for each
// share of elements.
func (t Tier) eachBlock(n, share int, f func(lo, hi int)) {
	fork.Run(blocks(n), t.threadsFor(n/share), func(i int) { f(i*block, min((i+1)*block, n)) })
}

// sumBlocks adds up f of every block of [0, n), in the blocks' order.
func (t Tier) sumBlocks(n int, f func(lo, hi int) float64) float64 {
	parts := make([]float64, blocks(n))
	t.eachBlock(n, lightShare, func(lo, hi int) { parts[lo/block] = f(lo, hi) })
	var sum float64
	for _, part := range parts {
		sum += part
	}
	return sum
}
