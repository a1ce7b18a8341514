package cpu

import (
	"github.com/gpunb/toolkit/cpu/internal/gemm"
	"github.com/gpunb/toolkit/internal/fault"
)

// matMulShare is the fewest multiply-adds that repay waking a thread.
const matMulShare = 1 << 22

// MatMul sets c to the matrix product a·b, accumulated in float32. Matrices are
// stored row after row: c is m×n, a is m×k and b is k×n. The result c must not
// overlap a or b.
func (t Tier) MatMul(c, a, b []float32, m, n, k int) {
	t.multiply("MatMul", gemm.Product{C: c, A: a, B: b, M: m, N: n, K: k})
}

// MatMulT is [Tier.MatMul] with b transposed: it sets c to a·bᵀ, where b is n×k.
func (t Tier) MatMulT(c, a, b []float32, m, n, k int) {
	t.multiply("MatMulT", gemm.Product{C: c, A: a, B: b, M: m, N: n, K: k, TransB: true})
}

func (t Tier) multiply(op string, p gemm.Product) {
	if min(p.M, p.N, p.K) < 0 {
		panic(fault.Errorf("cpu.%v.%s: m, n, k are %d, %d, %d; pass sizes of 0 or more", t, op, p.M, p.N, p.K))
	}
	t.checkMatrix(op, "c", p.C, p.M, p.N)
	t.checkMatrix(op, "a", p.A, p.M, p.K)
	if p.TransB {
		t.checkMatrix(op, "b", p.B, p.N, p.K)
	} else {
		t.checkMatrix(op, "b", p.B, p.K, p.N)
	}
	if overlap(p.C, p.A) || overlap(p.C, p.B) {
		panic(fault.Errorf("cpu.%v.%s: c overlaps a or b, which are still read while c is written; give c a slice of its own", t, op))
	}
	switch {
	case len(p.C) == 0 || p.K == 0:
		clear(p.C)
	case t.simd == nil:
		p.Plain()
	default:
		p.Blocked(&t.simd.Tile, t.threadsFor(int(int64(len(p.C))*int64(p.K)/matMulShare)))
	}
}
