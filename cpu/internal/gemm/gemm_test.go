package gemm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpunb/toolkit/cpu/internal/guard"
	"github.com/gpunb/toolkit/cpu/internal/kernel"
)

func random(t testing.TB, r *rand.Rand, m, n, k int, transB bool) Product {
	return Product{
		C: guard.Random(t, r, m*n), A: guard.Random(t, r, m*k), B: guard.Random(t, r, k*n),
		M: m, N: n, K: k, TransB: transB,
	}
}

// verify holds p.C to the rounding bound of a float32 sum of K products.
func verify(t *testing.T, p Product) {
	t.Helper()
	down, across := p.N, 1
	if p.TransB {
		down, across = 1, p.K
	}
	for at, got := range p.C {
		i, j := at/p.N, at%p.N
		var want, size float64
		for l := range p.K {
			term := float64(p.A[i*p.K+l]) * float64(p.B[l*down+j*across])
			want, size = want+term, size+math.Abs(term)
		}
		if near := math.Abs(float64(got)-want) <= float64(p.K+1)*0x1p-24*size; !near {
			t.Fatalf("%d×%d×%d, TransB %v: C[%d,%d] is %v, want %v", p.M, p.N, p.K, p.TransB, i, j, got, want)
		}
	}
}

func poison(x []float32) {
	for i := range x {
		x[i] = float32(math.NaN())
	}
}

func TestPlain(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range 40 {
		p := random(t, r, 1+r.IntN(20), 1+r.IntN(20), 1+r.IntN(20), i%2 == 0)
		p.Plain()
		verify(t, p)
	}
}

func TestBlocked(t *testing.T) {
	for _, path := range kernel.Paths() {
		t.Run(path.Name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(2, 2))
			check := func(tile *kernel.Tile, p Product) {
				poison(p.C)
				p.Blocked(tile, 1)
				verify(t, p)
				serial := slices.Clone(p.C)
				poison(p.C)
				p.Blocked(tile, 2+r.IntN(5))
				guard.Same(t, "on several threads", p.C, serial)
			}
			tile := path.Tile
			for _, transB := range []bool{false, true} {
				check(&tile, random(t, r, 1, 1, 1, transB))
				check(&tile, random(t, r, tile.Rows, tile.BlockCols, tile.BlockRows, transB))
				check(&tile, random(t, r, tile.Rows+1, tile.BlockCols+1, tile.BlockRows+1, transB))
			}
			// Small blocks let small matrices reach every kind of edge.
			for i := range 60 {
				tile.BlockRows, tile.BlockCols = 1+r.IntN(20), tile.Cols*(1+r.IntN(4))
				check(&tile, random(t, r, 1+r.IntN(40), 1+r.IntN(170), 1+r.IntN(50), i%2 == 0))
			}
		})
	}
}

// Padding times an infinity is NaN, which must stay out of the result.
func TestInfinityStaysInItsRowAndColumn(t *testing.T) {
	inf := float32(math.Inf(1))
	for _, path := range kernel.Paths() {
		p := Product{C: make([]float32, 4), A: []float32{inf, 1, 2, 3}, B: []float32{1, 2, 3, inf}, M: 2, N: 2, K: 2}
		p.Blocked(&path.Tile, 1)
		guard.Same(t, path.Name, p.C, []float32{inf, inf, 11, inf})
	}
}

func BenchmarkBlocked(b *testing.B) {
	p := random(b, rand.New(rand.NewPCG(3, 3)), 3584, 752, 752, true)
	for _, path := range kernel.Paths() {
		b.Run(path.Name, func(b *testing.B) {
			for b.Loop() {
				p.Blocked(&path.Tile, 1)
			}
			b.ReportMetric(2*float64(len(p.C)*p.K)*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}
