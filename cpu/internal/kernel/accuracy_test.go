package kernel

import (
	"flag"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/gpunb/toolkit/cpu/internal/fork"
)

var exhaustive = flag.Bool("exhaustive", false, "check cos, sin and exp on all 2^32 arguments, not on a sample")

const maxULP = 2

type function struct {
	name   string
	exact  func(float64) float64
	kernel func(*Path) func(dst, src []float32)
	// ofNegated gives f(-x) from x and f(x).
	ofNegated func(x, fx float64) float64
	bound     float32 // on the magnitude of a result
}

var functions = []function{
	{"cos", math.Cos, func(p *Path) func(_, _ []float32) { return p.Cos }, func(_, y float64) float64 { return y }, 1},
	{"sin", math.Sin, func(p *Path) func(_, _ []float32) { return p.Sin }, func(_, y float64) float64 { return -y }, 1},
	{"exp", math.Exp, func(p *Path) func(_, _ []float32) { return p.Exp }, func(x, _ float64) float64 { return math.Exp(-x) }, inf},
}

var (
	inf     = float32(math.Inf(1))
	nan     = float32(math.NaN())
	negZero = float32(math.Copysign(0, -1))
)

// ulps returns got's error in units of the spacing of float32 at want. A wrong
// sign, NaN or infinity is an infinite error.
func ulps(got float32, want float64) float64 {
	g := float64(got)
	switch {
	case math.IsNaN(g) && math.IsNaN(want):
		return 0
	case math.IsNaN(g) || math.IsNaN(want) || math.Signbit(g) != math.Signbit(want):
		return math.Inf(1)
	case got == inf || float32(want) == inf:
		if got == float32(want) {
			return 0
		}
		return math.Inf(1)
	}
	exponent := max(int(math.Float64bits(want)>>52&0x7ff)-1023, -126)
	return math.Abs(g-want) * math.Float64frombits(uint64(1023+23-exponent)<<52)
}

func TestULPs(t *testing.T) {
	for _, c := range []struct {
		got        float32
		want, ulps float64
	}{
		{1 + 0x1p-22, 1, 2},
		{1, 1 - 0x1p-25, 0.5},
		{-0x1p-149, -0x1p-147, 3},
		{inf, 1e39, 0},
		{nan, math.NaN(), 0},
		{inf, 3e38, math.Inf(1)},
		{nan, 1, math.Inf(1)},
		{1, math.NaN(), math.Inf(1)},
		{negZero, 0, math.Inf(1)},
	} {
		if got := ulps(c.got, c.want); got != c.ulps {
			t.Errorf("ulps(%v, %v) = %v, want %v", c.got, c.want, got, c.ulps)
		}
	}
}

type worstCase struct {
	ulps   float64
	x, got float32
}

// worst tries f on every x and -x, working in the spare capacity of xs.
func (f function) worst(p *Path, xs []float32) (w worstCase) {
	n := len(xs)
	all := slices.Grow(xs, 3*n)
	for _, x := range xs {
		all = append(all, -x)
	}
	got := all[2*n : 4*n]
	f.kernel(p)(got, all)
	note := func(i int, want float64) {
		e := ulps(got[i], want)
		if got[i] > f.bound || got[i] < -f.bound {
			e = math.Inf(1)
		}
		if e > w.ulps {
			w = worstCase{e, all[i], got[i]}
		}
	}
	for i, x := range xs {
		want := f.exact(float64(x))
		note(i, want)
		note(n+i, f.ofNegated(float64(x), want))
	}
	return w
}

func eachFunction(t *testing.T, test func(*testing.T, *Path, function)) {
	eachPath(t, func(t *testing.T, p *Path) {
		for _, f := range functions {
			t.Run(f.name, func(t *testing.T) { test(t, p, f) })
		}
	})
}

func (w worstCase) report(t *testing.T) {
	t.Helper()
	t.Logf("worst error %.3f ULP, at %x, which gave %v", w.ulps, w.x, w.got)
	if w.ulps > maxULP {
		t.Fail()
	}
}

func TestAccuracy(t *testing.T) {
	const groups, batch = 1 << 8, 1 << 12
	stride := uint32(2039)
	if *exhaustive {
		stride = 1
	}
	eachFunction(t, func(t *testing.T, p *Path, f function) {
		var worst [groups]worstCase // one for each exponent
		fork.Run(groups, runtime.GOMAXPROCS(0), func(g int) {
			xs := make([]float32, 0, 4*batch)
			for bits, end := uint32(g)<<23, uint32(g+1)<<23; bits < end; {
				for xs = xs[:0]; bits < end && len(xs) < batch; bits += stride {
					xs = append(xs, math.Float32frombits(bits))
				}
				if w := f.worst(p, xs); w.ulps > worst[g].ulps {
					worst[g] = w
				}
			}
		})
		overall := worst[0]
		for _, w := range worst {
			if w.ulps > overall.ulps {
				overall = w
			}
		}
		overall.report(t)
	})
}

// A sample seldom meets the arguments that cancel most, or those at a border.
func TestAccuracyAtHardArguments(t *testing.T) {
	centres := []float32{
		0x1p17, 0x1p20, 0x1.f37c8ap95, 0x1.47d0fep34, 0x1.32ede2p85, 0x1p-126, math.MaxFloat32,
		128 * math.Ln2, 126 * math.Ln2, 149 * math.Ln2, 150 * math.Ln2, 89, 105,
	}
	for k := 1; k < 1<<18; k += 1 + k>>12 {
		centres = append(centres, float32(float64(k)*math.Pi/4))
	}
	var xs []float32
	for _, x := range centres {
		xs = append(xs, math.Nextafter32(x, 0), x, math.Nextafter32(x, inf))
	}
	eachFunction(t, func(t *testing.T, p *Path, f function) { f.worst(p, xs).report(t) })
}
