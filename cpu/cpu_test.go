package cpu

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gpunb/toolkit/cpu/internal/guard"
	"github.com/gpunb/toolkit/cpu/internal/kernel"
	"github.com/gpunb/toolkit/internal/fault"
)

var tiers = []Tier{Scalar, SIMD, Parallel}

var elementwise = []struct {
	name  string
	call  func(t Tier, y, x []float32)
	exact func(y, x float64) float64
}{
	{"Add", Tier.Add, func(y, x float64) float64 { return y + x }},
	{"Square", Tier.Square, func(_, x float64) float64 { return x * x }},
	{"Cos", Tier.Cos, func(_, x float64) float64 { return math.Cos(x) }},
	{"Sin", Tier.Sin, func(_, x float64) float64 { return math.Sin(x) }},
	{"Exp", Tier.Exp, func(_, x float64) float64 { return math.Exp(x) }},
}

// The last length is enough for every operation to use several threads.
var lengths = []int{0, 1, 37, block, block + 1, 2*lightShare + 13}

func withThreads(t *testing.T, n int) {
	before := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func TestElementwise(t *testing.T) {
	withThreads(t, 3)
	r := rand.New(rand.NewPCG(1, 1))
	for _, n := range lengths {
		x, y := guard.Random(t, r, n), guard.Random(t, r, n)
		for _, op := range elementwise {
			var got [3][]float32
			for i, tier := range tiers {
				got[i] = guard.Slice(t, r, y)
				op.call(tier, got[i], x)
			}
			for i := range x {
				want := op.exact(float64(y[i]), float64(x[i]))
				for j, tier := range tiers {
					if near := math.Abs(float64(got[j][i])-want) <= 0x1p-22*math.Abs(want); !near {
						t.Fatalf("%v.%s: element %d of %d is %v, want %v", tier, op.name, i, n, got[j][i], want)
					}
				}
			}
			guard.Same(t, "Parallel."+op.name, got[2], got[1])

			inPlace, apart := guard.Slice(t, r, x), slices.Clone(x)
			op.call(Parallel, inPlace, inPlace)
			op.call(SIMD, apart, x)
			guard.Same(t, op.name+" in place", inPlace, apart)
		}
		want := slices.Clone(y)
		for i := range want {
			want[i] *= 0.3
		}
		for _, tier := range tiers {
			got := guard.Slice(t, r, y)
			tier.Scale(got, 0.3)
			guard.Same(t, tier.String()+".Scale", got, want)
		}
	}
}

func TestReductions(t *testing.T) {
	withThreads(t, 3)
	r := rand.New(rand.NewPCG(2, 2))
	for _, n := range lengths {
		x, y := guard.Random(t, r, n), guard.Random(t, r, n)
		var want [3]float64
		for i := range x {
			x[i] *= r.Float32() // uneven, so that the order of a sum shows
			v := float64(x[i])
			want = [3]float64{want[0] + v, want[1] + math.Abs(v), want[2] + v*float64(y[i])}
		}
		all := func(t Tier) [3]float64 { return [3]float64{t.Sum(x), t.AbsSum(x), t.Dot(x, y)} }
		for _, tier := range tiers {
			for i, got := range all(tier) {
				if near := math.Abs(got-want[i]) <= 1e-12*want[1]; !near {
					t.Errorf("%v, length %d: got %v, want %v", tier, n, all(tier), want)
				}
			}
		}
		if all(Parallel) != all(SIMD) {
			t.Errorf("length %d: Parallel gives %v but SIMD %v", n, all(Parallel), all(SIMD))
		}
	}
}

func TestMatMul(t *testing.T) {
	withThreads(t, 3)
	r := rand.New(rand.NewPCG(3, 3))
	for _, size := range [][3]int{{0, 2, 3}, {2, 0, 3}, {2, 3, 0}, {2, 3, 4}, {301, 173, 399}} {
		m, n, k := size[0], size[1], size[2]
		// With a[i,l] = i+l and b[l,j] = l%3 - j%5, every sum is exact.
		a, b, bT, want := make([]float32, m*k), make([]float32, k*n), make([]float32, n*k), make([]float32, m*n)
		for l := range k {
			for j := range n {
				b[l*n+j], bT[j*k+l] = float32(l%3-j%5), float32(l%3-j%5)
			}
			for i := range m {
				a[i*k+l] = float32(i + l)
				for j := range n {
					want[i*n+j] += a[i*k+l] * b[l*n+j]
				}
			}
		}
		for _, tier := range tiers {
			c, cT := guard.Random(t, r, m*n), guard.Random(t, r, m*n)
			tier.MatMul(c, a, b, m, n, k)
			tier.MatMulT(cT, a, bT, m, n, k)
			guard.Same(t, fmt.Sprint(tier, ".MatMul ", size), c, want)
			guard.Same(t, fmt.Sprint(tier, ".MatMulT ", size), cT, want)
		}
	}
}

func TestBadArgumentsPanicAndWriteNothing(t *testing.T) {
	x := guard.Random(t, rand.New(rand.NewPCG(4, 4)), 30)
	before := slices.Clone(x)
	for _, tier := range tiers {
		refused := func(want string, f func()) {
			t.Helper()
			defer func() {
				t.Helper()
				err, _ := recover().(error)
				if e, ok := errors.AsType[*fault.Error](err); !ok || !strings.Contains(e.Error(), want) || !strings.Contains(e.Error(), "cpu."+tier.String()) {
					t.Errorf("%v: got %v, want a *fault.Error with %q", tier, err, want)
				}
				guard.Same(t, want, x, before)
			}()
			f()
		}
		for _, op := range elementwise {
			refused(") is 3 but len(", func() { op.call(tier, x[:3], x[10:14]) })
			refused(") is 0; pass", func() { op.call(tier, x[:3], nil) })
			refused("[3]; pass the very same slice", func() { op.call(tier, x[3:7], x[:4]) })
			refused("[-3]; pass the very same slice", func() { op.call(tier, x[:4], x[3:7]) })
		}
		refused("Dot: len(x) is 2 but len(y) is 5", func() { tier.Dot(x[:2], x[:5]) })
		refused("len(c) is 5 but a 2×3 matrix has 6", func() { tier.MatMul(x[:5], x[6:14], x[14:26], 2, 3, 4) })
		refused("len(a) is 7 but a 2×4 matrix has 8", func() { tier.MatMul(x[:6], x[6:13], x[14:26], 2, 3, 4) })
		refused("len(b) is 13 but a 4×3 matrix", func() { tier.MatMul(x[:6], x[6:14], x[14:27], 2, 3, 4) })
		refused("len(b) is 13 but a 3×4 matrix", func() { tier.MatMulT(x[:6], x[6:14], x[14:27], 2, 3, 4) })
		refused("len(c) is 0", func() { tier.MatMul(nil, nil, nil, math.MaxInt/2+1, 4, 0) })
		refused("are -1, -1, -1", func() { tier.MatMul(x[:1], x[1:2], x[2:3], -1, -1, -1) })
		refused("c overlaps", func() { tier.MatMul(x[:4], x[:4], x[4:8], 2, 2, 2) })
		refused("c overlaps", func() { tier.MatMul(x[7:11], x[:4], x[4:8], 2, 2, 2) })
		refused("n is -1", func() { tier.For(-1, func(_, _ int) {}) })
		refused("body is nil", func() { tier.For(1, nil) })
	}
}

func TestHarmlessOverlapIsAllowed(t *testing.T) {
	for _, tier := range tiers {
		x := []float32{1, 2, 3, 4, 0}
		tier.Add(x[:2], x[2:4])
		tier.Add(x[2:4], x[:2])
		tier.MatMulT(x[4:], x[:2], x[:2], 1, 1, 2)
		guard.Same(t, tier.String(), x, []float32{4, 6, 7, 10, 52})
		if got := tier.Dot(x[:2], x[1:3]); got != 66 {
			t.Errorf("%v.Dot = %v, want 66", tier, got)
		}
	}
}

func TestForCoversTheRangeOnce(t *testing.T) {
	withThreads(t, 3)
	for _, tier := range tiers {
		for _, n := range []int{0, 1, 2, 23, 24, 25, 1000, math.MaxInt} {
			var mu sync.Mutex
			ends := map[int]int{}
			calls := 0
			tier.For(n, func(lo, hi int) {
				mu.Lock()
				defer mu.Unlock()
				ends[lo] = hi
				calls++
			})
			at := 0
			for ; ends[at] > at; at = ends[at] {
				calls--
			}
			if at != n || calls != 0 {
				t.Errorf("%v.For(%d) made the calls %v", tier, n, ends)
			}
		}
	}
}

func TestForIsConcurrentAndPassesOnAPanic(t *testing.T) {
	withThreads(t, 2)
	defer func() {
		if got := recover(); got != "boom" {
			t.Errorf("recovered %v", got)
		}
	}()
	meet := make(chan struct{})
	Parallel.For(2, func(lo, _ int) {
		if lo == 0 {
			<-meet
			return
		}
		meet <- struct{}{}
		panic("boom")
	})
}

func TestNestedAndConcurrentUse(t *testing.T) {
	withThreads(t, 4)
	const size = 256
	ones := slices.Repeat([]float32{1}, size*size)
	var total atomic.Int64
	var callers sync.WaitGroup
	for range 2 {
		callers.Go(func() {
			Parallel.For(2, func(_, _ int) {
				Parallel.For(2, func(_, _ int) {
					c := make([]float32, size*size)
					Parallel.MatMul(c, ones, ones, size, size, size)
					total.Add(int64(Parallel.Sum(c)))
				})
			})
		})
	}
	callers.Wait()
	if got, want := total.Load(), int64(8*size*size*size); got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestNames(t *testing.T) {
	withThreads(t, 5)
	var got []any
	for _, tier := range append([]Tier{{}}, tiers...) {
		got = append(got, tier.String(), tier.Path(), tier.Threads())
	}
	best := kernel.Paths()[0].Name
	want := []any{"Scalar", "scalar", 1, "Scalar", "scalar", 1, "SIMD", best, 1, "Parallel", best, 5}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSmallCallsAllocateNothing(t *testing.T) {
	x := make([]float32, 100)
	if n := testing.AllocsPerRun(100, func() {
		Parallel.Add(x, x)
		Parallel.Scale(x, 2)
		Parallel.Dot(x, x)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// BenchmarkSizes shows where Parallel starts to use threads, and at what cost.
func BenchmarkSizes(b *testing.B) {
	for _, op := range elementwise {
		for n := 1 << 7; n <= 1<<23; n *= 4 {
			x, y := slices.Repeat([]float32{0.5}, n), slices.Repeat([]float32{1}, n)
			for _, tier := range tiers {
				b.Run(fmt.Sprintf("%s/n=%d/tier=%v", op.name, n, tier), func(b *testing.B) {
					for b.Loop() {
						op.call(tier, y, x)
					}
				})
			}
		}
	}
}
