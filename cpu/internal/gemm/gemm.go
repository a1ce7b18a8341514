// Package gemm multiplies float32 matrices that are stored row after row.
//
// The blocked product adds each element's terms in an order that depends only
// on the sizes and the tile kernel, never on the number of threads.
package gemm

// A Product is C = A·B, or C = A·Bᵀ if TransB is set. C is M×N and A is M×K.
// The caller checks that the sizes are positive and fit the slices, and that C
// overlaps neither operand.
type Product struct {
	C, A, B []float32
	M, N, K int
	TransB  bool
}

// Plain computes p with three nested loops, the innermost along rows.
func (p Product) Plain() {
	for i := range p.M {
		c, a := p.C[i*p.N:][:p.N], p.A[i*p.K:][:p.K]
		if p.TransB {
			for j := range c {
				var sum float32
				for l, b := range p.B[j*p.K:][:p.K] {
					sum += a[l] * b
				}
				c[j] = sum
			}
			continue
		}
		clear(c)
		for l, factor := range a {
			for j, b := range p.B[l*p.N:][:p.N] {
				c[j] += factor * b
			}
		}
	}
}
