package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpunb/toolkit/cpu/internal/guard"
)

// longest covers two unrolled steps of the widest path, and every tail.
const longest = 200

var specials = []float32{0, negZero, inf, -inf, nan, 1e-42, -3e38, 1e6, -1e20}

func eachPath(t *testing.T, test func(*testing.T, *Path)) {
	for _, p := range Paths() {
		t.Run(p.Name, func(t *testing.T) { test(t, p) })
	}
}

func eachLength(t *testing.T, test func(t *testing.T, p *Path, r *rand.Rand, n int)) {
	eachPath(t, func(t *testing.T, p *Path) {
		r := rand.New(rand.NewPCG(1, 2))
		for n := range longest {
			test(t, p, r, n)
		}
	})
}

func withSpecials(r *rand.Rand, x []float32) []float32 {
	for range len(x) / 8 {
		x[r.IntN(len(x))] = specials[r.IntN(len(specials))]
	}
	return x
}

func TestArithmeticMatchesTwin(t *testing.T) {
	eachLength(t, func(t *testing.T, p *Path, r *rand.Rand, n int) {
		for name, f := range map[string]func(o *Ops, y, x []float32){
			"add":             func(o *Ops, y, x []float32) { o.Add(y, x) },
			"add to itself":   func(o *Ops, y, _ []float32) { o.Add(y, y) },
			"scale":           func(o *Ops, y, _ []float32) { o.Scale(y, -1.7) },
			"square":          func(o *Ops, y, x []float32) { o.Square(y, x) },
			"square in place": func(o *Ops, y, _ []float32) { o.Square(y, y) },
		} {
			x, y := withSpecials(r, guard.Random(t, r, n)), withSpecials(r, guard.Random(t, r, n))
			wantX, wantY := slices.Clone(x), slices.Clone(y)
			f(&p.Ops, y, x)
			f(&portable.Ops, wantY, wantX)
			guard.Same(t, name, y, wantY)
			guard.Same(t, name+"'s input", x, wantX)
		}
	})
}

func TestFunctionsIgnorePositionAndNeighbours(t *testing.T) {
	eachLength(t, func(t *testing.T, p *Path, r *rand.Rand, n int) {
		for _, f := range functions {
			x, y := withSpecials(r, guard.Random(t, r, n)), guard.Random(t, r, n)
			if w := f.worst(p, x); w.ulps > maxULP {
				w.report(t)
			}
			alone := make([]float32, n)
			for i := range x {
				f.kernel(p)(alone[i:i+1], x[i:i+1])
			}
			f.kernel(p)(y, x)
			guard.Same(t, f.name, y, alone)
			f.kernel(p)(x, x)
			guard.Same(t, f.name+" in place", x, alone)
		}
	})
}

func TestSpecialValuesFollowMath(t *testing.T) {
	x := []float32{0, negZero, inf, -inf, nan, 1e-42, -1e-20}
	eachFunction(t, func(t *testing.T, p *Path, f function) {
		got, want := make([]float32, len(x)), make([]float32, len(x))
		for i, v := range x {
			want[i] = float32(f.exact(float64(v)))
		}
		f.kernel(p)(got, x)
		guard.Same(t, f.name, got, want)
	})
}

func reductions(o *Ops, x, y []float32) [3]float64 {
	return [3]float64{o.Sum(x), o.AbsSum(x), o.Dot(x, y)}
}

func TestReductionsMatchScalar(t *testing.T) {
	eachLength(t, func(t *testing.T, p *Path, r *rand.Rand, n int) {
		x, y := guard.Random(t, r, n), guard.Random(t, r, n)
		check := func() {
			got, want := reductions(&p.Ops, x, y), reductions(&Scalar, x, y)
			for i, w := range want {
				// The tolerance is far below what float32 sums would give.
				near := math.Abs(got[i]-w) < 1e-11
				if !near && got[i] != w && (!math.IsNaN(got[i]) || !math.IsNaN(w)) {
					t.Fatalf("length %d: sum, abs-sum and dot are %v, want %v", n, got, want)
				}
			}
		}
		check()
		for _, v := range []float32{-inf, inf, nan}[:min(n, 3)] {
			x[r.IntN(n)] = v
			check()
		}
	})
}

func TestTile(t *testing.T) {
	eachPath(t, func(t *testing.T, p *Path) {
		r, tile := rand.New(rand.NewPCG(3, 4)), p.Tile
		integers := func(n int) []float32 { // so that every order of summing is exact
			x := guard.Random(t, r, n)
			for i := range x {
				x[i] = float32(1 + r.IntN(99))
			}
			return x
		}
		stride := tile.Cols + 3
		for _, depth := range []int{1, 2, 3, 4, 5, 8, 11, tile.BlockRows} {
			for _, add := range []bool{false, true} {
				c := integers((tile.Rows-1)*stride + tile.Cols)
				strip, panel := integers((tile.Rows-1)*StripStride+depth), integers(depth*tile.Cols)
				want := slices.Clone(c)
				for i := range tile.Rows {
					row := want[i*stride:][:tile.Cols]
					if !add {
						clear(row)
					}
					for l, b := range panel {
						row[l%tile.Cols] += strip[i*StripStride+l/tile.Cols] * b
					}
				}
				tile.Multiply(c, stride, strip, panel, depth, add)
				guard.Same(t, "tile", c, want)
			}
		}
	})
}

func BenchmarkInCache(b *testing.B) {
	const n = 4096
	r := rand.New(rand.NewPCG(5, 6))
	x, large, y := guard.Random(b, r, n), guard.Random(b, r, n), make([]float32, n)
	scaleScalar(large, 1e20)
	for _, p := range Paths() {
		for _, op := range []struct {
			name string
			run  func()
		}{
			{"add", func() { p.Add(y, x) }},
			{"cos", func() { p.Cos(y, x) }},
			{"cos-large", func() { p.Cos(y, large) }},
			{"exp", func() { p.Exp(y, x) }},
			{"abs-sum", func() { p.AbsSum(x) }},
		} {
			b.Run(p.Name+"/"+op.name, func(b *testing.B) {
				for b.Loop() {
					op.run()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/n, "ns/element")
			})
		}
	}
}
