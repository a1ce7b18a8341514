package gpunb_test

import (
	"embed"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gpunb/toolkit/gpu"
	"github.com/gpunb/toolkit/gpunb"
)

func goAdd(t gpu.Thread, x, y []float32) {
	for i := t.Index(); i < len(y); i += t.Stride() {
		y[i] += x[i] // goAdd's sum
	}
}

func ExampleFunc() {
	x, y := gpunb.Full[float32](1, 3), gpunb.FromSlice([]float32{1, 2, 3})
	gpunb.Func(goAdd).Launch(gpunb.PerElement(3), x, y)
	fmt.Println(y.Host())
	// Output: [2 3 4]
}

//go:embed func_test.go
var funcSource embed.FS

// lineWith names the line of this file that ends in a comment.
func lineWith(comment string) string {
	text, _ := funcSource.ReadFile("func_test.go")
	before, _, _ := strings.Cut(string(text), "// "+comment+"\n")
	return fmt.Sprint("func_test.go:", 1+strings.Count(before, "\n"))
}

// likeGo runs a kernel on the device and as plain Go, each on n zeros, and returns both results.
func likeGo[T gpunb.Elem](cfg gpunb.Config, n int, kernel func(gpu.Thread, []T)) (got, want []T) {
	out, want := gpunb.Zeros[T](n), make([]T, n)
	gpunb.Func(kernel).Launch(cfg, out)
	gpu.Run(gpu.Dim(cfg.Grid), gpu.Dim(cfg.Block), func(t gpu.Thread) { kernel(t, want) })
	return out.Host(), want
}

func TestFuncIndicesInThreeDimensions(t *testing.T) {
	cfg := gpunb.Config{Grid: gpunb.Dim{X: 2, Y: 3, Z: 2}, Block: gpunb.Dim{X: 5, Y: 4, Z: 3}}
	got, want := likeGo(cfg, 720, func(t gpu.Thread, out []int64) {
		own, block := t.ThreadIdx(), t.BlockIdx()
		i := (t.IndexZ()*t.StrideY()+t.IndexY())*t.Stride() + t.Index()
		for _, n := range [...]int{own.X, own.Y, own.Z, block.X, block.Y, block.Z, t.BlockDim().Y, t.GridDim().Z, t.StrideZ(), t.Lane()} {
			out[i] = out[i]*37 + int64(n)
		}
	})
	equal(t, "indices", got, want)
}

func atomics[T ~int32 | ~int64 | ~uint32 | ~uint64](t gpu.Thread, out []T) {
	v := T(t.Index()*7919) - 5000
	gpu.AtomicAdd(&out[0], v)
	gpu.AtomicMin(&out[1], v)
	gpu.AtomicMax(&out[2], v)
	gpu.AtomicOr(&out[3], v&0x7070)
	gpu.AtomicXor(&out[4], v)
	gpu.AtomicAnd(&out[5], v)
	gpu.AtomicAdd(&out[7], gpu.AtomicSwap(&out[6], 9))
	for old := gpu.AtomicLoad(&out[8]); gpu.AtomicCAS(&out[8], old, old+3) != old; {
		old = gpu.AtomicLoad(&out[8])
	}
	t.Fence()
}

func testAtomics[T int32 | int64 | uint32 | uint64](t *testing.T) {
	got, want := likeGo(gpunb.Grid(2, 40), 9, atomics[T])
	equal(t, fmt.Sprintf("%T", got), got, want)
}

func TestFuncAtomics(t *testing.T) {
	testAtomics[int32](t)
	testAtomics[int64](t)
	testAtomics[uint32](t)
	testAtomics[uint64](t)
	got, want := likeGo(gpunb.Grid(2, 40), 2, func(t gpu.Thread, out []float64) {
		gpu.AtomicAdd(&out[0], float64(t.Index())/4)
		gpu.AtomicSwap(&out[1], 2.5)
	})
	equal(t, "floats", got, want)
}

func sharedRow(t gpu.Thread) []float32 { return gpu.Shared[float32](t, 64) }

func TestFuncSharedMemory(t *testing.T) {
	cfg := gpunb.Grid(2, 16)
	cfg.Shared = 16 * 4
	got, want := likeGo(cfg, 128, func(t gpu.Thread, out []float32) {
		i := t.ThreadIdx().X
		a, b := gpu.Shared[float32](t, 16), gpu.Shared[float32](t, 16)
		sized := gpu.Shared[float32](t, t.BlockDim().X)
		a[i], b[i], sized[i] = float32(i), float32(t.Index()), 0.5
		row, other := sharedRow(t), sharedRow(t)
		gpu.Store4(row, 4*i, [4]float32{1, float32(i)})
		gpu.Store4(other, 4*i, [4]float32{7, 7, 7, 7})
		t.Sync()
		four := gpu.Load4(row, 60-4*i)
		//gpu:unroll
		for j := range four {
			four[j] += 100*a[(i+j)%16] + b[15-i] + sized[j]
		}
		gpu.Store4(out, 4*t.Index(), four)
	})
	equal(t, "results", got, want)
	equal(t, "a value of the first of a helper's two arrays", got[2:3], []float32{200 + 15 + 0.5})
}

func TestFuncMathIsNearGos(t *testing.T) {
	const each = 64
	got, want := likeGo(gpunb.Grid(1, 8), 8*each, func(t gpu.Thread, out []float64) {
		x := [...]float64{0.3, -0.7, 2.5, 0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN()}[t.Index()]
		whole, fraction := math.Modf(x)
		mantissa, exponent := math.Frexp(x)
		sin, cos := math.Sincos(x)
		f := float32(x)
		all := [each]float64{
			math.Acos(x), math.Acosh(x), math.Asin(x), math.Asinh(x), math.Atan(x), math.Atanh(x), math.Cbrt(x), math.Cos(x), math.Cosh(x), math.Erf(x),
			math.Erfc(x), math.Erfinv(x), math.Erfcinv(x), math.Exp(x), math.Exp2(x), math.Expm1(x), math.Log(x), math.Log10(x), math.Log1p(x), math.Log2(x),
			math.Logb(x), math.Sin(x), math.Sinh(x), math.Tan(x), math.Tanh(x), math.Atan2(x, -2), math.Hypot(x, 2), math.Nextafter(x, 1), math.Pow(x, 1.5), math.Remainder(x, 2),
			math.Gamma(x), math.RoundToEven(x), math.Ldexp(x, 3), math.Max(x, math.NaN()), math.Min(x, math.NaN()), whole, fraction, mantissa, float64(exponent), sin,
			cos, math.Float64frombits(math.Float64bits(x)), float64(math.Float32frombits(math.Float32bits(f))), min(x, 0), max(x, math.Copysign(0, -1)),
		}
		for i, b := range [...]bool{math.IsNaN(x), math.IsInf(x, 0), math.IsInf(x, -1), x == x && math.Signbit(x)} {
			if b {
				all[45+i] = 1
			}
		}
		for i, v := range [...]float32{gpu.Rsqrt(f), gpu.Exp(f), gpu.Exp2(f), gpu.Log(f), gpu.Log2(f), gpu.Sin(f), gpu.Cos(f), gpu.Tan(f), gpu.Tanh(f), gpu.Erf(f), gpu.Pow(f, 3), gpu.Atan2(f, 1)} {
			all[52+i] = float64(v)
		}
		copy(out[each*t.Index():], all[:])
	})
	for i, w := range want {
		tolerance := 1e-14
		if i%each >= 52 {
			tolerance = 1e-6
		}
		if g := got[i]; math.Float64bits(g) != math.Float64bits(w) && (!math.IsNaN(g) || !math.IsNaN(w)) && !(math.Abs(g-w) < tolerance*math.Abs(w)) {
			t.Errorf("function %d of input %d gives %v, and Go %v", i%each, i/each, g, w)
		}
	}
}

func goDescend(depth int, seen uint32) uint32 {
	if depth == 0 {
		return seen
	}
	return goDescend(depth-1, seen*31+uint32(depth))>>1 ^ seen
}

func TestFuncRecursesBeyondTheDriversStack(t *testing.T) {
	got, want := likeGo(gpunb.Grid(2, 64), 128, func(t gpu.Thread, out []uint32) { out[t.Index()] = goDescend(72+t.Index(), 1) })
	equal(t, "results", got, want)
}

func goDividesWide(t gpu.Thread, out []uint64) {
	state := uint64(t.Index())
	var v [3]uint64
	for i := range v {
		state = (state^state>>29)*0x9e3779b97f4a7c15 + 77
		v[i] = [...]uint64{state, state >> (state >> 40 & 63), ^(state >> (state >> 40 & 63)), 1<<(state>>40&63) + state>>62 - 1}[state>>33&3]
	}
	hi, lo, y := v[0], v[1], max(v[2], 1)
	small := max(uint32(y), 1)
	out = out[7*t.Index():]
	out[0], out[1] = bits.Div64(min(hi, y-1), lo, y)
	q, r := bits.Div32(uint32(hi)%small, uint32(lo), small)
	out[2], out[3], out[4], out[5] = uint64(q), uint64(r), bits.Rem64(hi, lo, y), uint64(bits.Rem32(uint32(hi), uint32(lo), small))
	out[6] = uint64(bits.Rem(uint(lo), uint(hi), uint(y)))
}

func TestFuncDividesWideNumbers(t *testing.T) {
	got, want := likeGo(gpunb.Grid(128, 128), 7*128*128, goDividesWide)
	equal(t, "results", got, want)
}

type (
	vec3  struct{ x, y, z float32 }
	scale struct {
		on bool
		by [3]float32
		n  int8
	}
	metres float64
)

func TestFuncArguments(t *testing.T) {
	k := gpunb.Func(func(_ gpu.Thread, points []vec3, s scale, m metres, count *int, absent []bool) {
		for i := range points {
			if p := &points[i]; s.on && absent == nil {
				*p = vec3{p.x * s.by[0], p.y * s.by[1], p.z*s.by[2] + float32(m) + float32(s.n)}
			}
		}
		*count = 10*len(points) + cap(points)
	})
	points, count, s, one := gpunb.FromSlice([]float32{1, 2, 3, 4, 5, 6}), gpunb.Zeros[int64](1), scale{true, [3]float32{2, 3, 4}, -1}, gpunb.Grid(1, 1)
	k.Launch(one, points, s, 0.5, count, nil)
	equal(t, "points", points.Host(), []float32{2, 6, 11.5, 8, 15, 23.5})
	equal(t, "count", count.Host(), []int64{22})

	fails(t, func() { k.Launch(one, points) }, "kernel([]vec3, scale, metres, *int, []bool) takes 5 arguments")
	fails(t, func() { k.Launch(one, []vec3{}, s, 1, count, nil) }, "argument 1", "FromSlice")
	fails(t, func() { k.Launch(one, count, s, 1, count, nil) }, "array of int64 cannot be a []vec3", "float32")
	fails(t, func() { k.Launch(one, points.View(0, 4), s, 1, count, nil) }, "16 bytes", "12 each")
	fails(t, func() { k.Launch(one, points, vec3{}, 1, count, nil) }, "argument 2", "scale cannot be made from")
	fails(t, func() { k.Launch(one, points, s, "far", count, nil) }, "argument 3", "metres cannot be made from a string")
	fails(t, func() { k.Launch(one, points, s, 1, 7, nil) }, "*int needs a *gpunb.Array")
}

type (
	doubling struct{}
	negating struct{}
)

func (doubling) of(x int32) int32 { return 2 * x }
func (negating) of(x int32) int32 { return -x }

func onlyOneWay[Op interface{ of(int32) int32 }](t gpu.Thread, out []int32) {
	var op Op
	out[t.Index()] = op.of(int32(t.Index()))
}

func twoWays[Op interface{ of(int32) int32 }](t gpu.Thread, out []int32) {
	onlyOneWay[doubling](t, out)
	var op Op
	out[t.Index()] = op.of(out[t.Index()])
}

func TestFuncFindsTypeArguments(t *testing.T) {
	got, _ := likeGo(gpunb.Grid(1, 3), 3, onlyOneWay[doubling])
	equal(t, "the only instance", got, []int32{0, 2, 4})
	got, _ = likeGo(gpunb.Grid(1, 3), 3, func(t gpu.Thread, out []int32) { twoWays[negating](t, out) })
	equal(t, "a wrapped instance", got, []int32{0, -2, -4})
	fails(t, func() { likeGo(gpunb.Grid(1, 3), 3, twoWays[doubling]) }, "type arguments", "several")
}

func (scale) kernel(gpu.Thread) {}

func TestFuncRefusesWhatIsNoKernel(t *testing.T) {
	launch := func(f any, opts ...gpunb.Option) func() {
		return func() { gpunb.Func(f, opts...).Launch(gpunb.Grid(1, 1)) }
	}
	n := 3
	fails(t, launch(nil), "needs a function")
	fails(t, launch("goAdd"), `"goAdd"`)
	fails(t, launch(math.Sqrt), "func(float64) float64", "gpu.Thread")
	fails(t, launch(scale{}.kernel), "method value")
	fails(t, launch(goAdd, gpunb.Define("N", 1)), "Go constant")
	captures := func(gpu.Thread) { n++ } // captures n
	fails(t, launch(captures), lineWith("captures n"), "n is captured", "n++")
	fails(t, launch(goAdd, gpunb.GoSource(fstest.MapFS{})), "func_test.go", "//go:embed", "GoSource")
	fails(t, launch(goAdd, gpunb.GoSource(fstest.MapFS{"func_test.go": {Data: []byte("package p\nfunc goAdd() {}")}})), "build the program again")
}

func TestFuncFromEmbeddedSource(t *testing.T) {
	y := gpunb.Full[float32](2, 2)
	k := gpunb.Func(goAdd, gpunb.GoSource(funcSource))
	k.Launch(gpunb.PerElement(2), y, y)
	equal(t, "y", y.Host(), []float32{4, 4})
	holds(t, k.CUDA(), "__global__ void goAdd(go::slice<float> x, go::slice<float> y) {\n", "\n        y[i] += x[i];\n")
	if gpunb.Func(goAdd, gpunb.GoSource(funcSource)) != k || gpunb.Func(goAdd, gpunb.GoSource(funcSource), gpunb.Unchecked()) == k {
		t.Error("a function and its options should make one kernel")
	}
}

func goMistakes(t gpu.Thread, x []int32, mistake int) {
	if t.BlockIdx().X != 1 || t.ThreadIdx().X != 33 {
		return
	}
	var p *int32
	switch mistake {
	case 0:
		x[t.Index()] = 1 // mistake 0
	case 1:
		x[0] = 1 / x[1] // mistake 1
	case 2:
		x[2:][:9][0] = 1 // mistake 2
	case 3:
		x[0] <<= x[1] - 2 // mistake 3
	case 4:
		*p = 1 // mistake 4
	case 5:
		gpu.Store4(x, 2, [4]int32{}) // mistake 5
	case 6:
		panic("100% wrong") // mistake 6
	case 7:
		_, _ = bits.Div32(5, 0, uint32(x[0]+5)) // mistake 7
	}
}

// A GPU survives no panic, so each has a process.
func TestFuncPanicsNameTheLineAndTheThread(t *testing.T) {
	for i, want := range []string{
		"index out of range [97] with length 10", "integer divide by zero", "slice bounds out of range [:9] with capacity 8",
		"negative shift amount", "nil pointer dereference", "the four elements from index 2", "100% wrong", "integer overflow",
	} {
		where := lineWith(fmt.Sprint("mistake ", i)) + ", block 1, thread 33: "
		cmd := cell(t, fmt.Sprint(i), func() {
			fmt.Println(gpunb.Try(func() { gpunb.Func(goMistakes).Launch(gpunb.Grid(2, 64), gpunb.Zeros[int32](10), i) }))
		})
		if os.Getenv("GPUNB_TEST_CELL") == "" {
			holds(t, output(t, cmd), "kernel goMistakes panicked at "+where+want)
		}
		fails(t, func() {
			gpu.Run(gpu.Dim{X: 2}, gpu.Dim{X: 64}, func(t gpu.Thread) { goMistakes(t, make([]int32, 10), i) })
		}, "block 1, thread 33: ", want, lineWith(fmt.Sprint("mistake ", i)))
	}
	err := gpunb.Try(func() { gpu.Run(gpu.Dim{X: 1}, gpu.Dim{X: 1}, func(t gpu.Thread) { goAdd(t, nil, []float32{1}) }) })
	if !errors.As(err, new(runtime.Error)) {
		t.Errorf("%v does not wrap Go's own error", err)
	}
}

func TestFuncPanicOfManyThreadsIsReportedWhole(t *testing.T) {
	cmd := cell(t, "many", func() {
		fmt.Println(gpunb.Try(func() {
			gpunb.Func(goAdd).Launch(gpunb.PerElement(1<<20), gpunb.Zeros[float32](5), gpunb.Zeros[float32](1<<20))
		}))
	})
	holds(t, output(t, cmd), "kernel goAdd panicked at "+lineWith("goAdd's sum"), "with length 5")
}

func TestFuncFaultsAreInGo(t *testing.T) {
	holds(t, emulated(t, func() {
		fmt.Println(gpunb.Try(func() {
			gpunb.Func(func(t gpu.Thread) {
				if t.Lane() < 16 {
					gpu.Shuffle(t, 1, 0)
				}
				t.Sync()
			}, gpunb.Debug()).Launch(gpunb.Grid(1, 32))
		}))
		fmt.Println(gpunb.Try(func() {
			gpunb.Func(func(_ gpu.Thread, out []uint32) { out[0] = goDescend(5000, 1) }).Launch(gpunb.Grid(1, 1), gpunb.Zeros[uint32](1))
		}))
	}), "all that have not returned must make the call", "calls deep in goDescend")
}

func goPrints(t gpu.Thread) {
	gpu.Printf("%d%% %3v|%-4x|%06.2f %v %t %s %c \"é\"\n", t.Index()-1, int8(-5), uint8(255), float32(1.5), 0.25, t.Lane() == 0, "ok", 'x')
}

func TestFuncPrints(t *testing.T) {
	const want = "-1%  -5|ff  |001.50 0.25 true ok x \"é\"\n"
	holds(t, output(t, cell(t, "both", func() {
		gpunb.Func(goPrints).Launch(gpunb.Grid(1, 1))
		gpunb.Sync()
		gpu.Run(gpu.Dim{X: 1}, gpu.Dim{X: 1}, goPrints)
	})), want+want)
}

func goReverses(t gpu.Thread, x []float32) {
	tile, i := gpu.Shared[float32](t, 64), t.Index()
	tile[i] = x[i] // the race
	x[i] = tile[63-i]
}

func goTransposes(t gpu.Thread, x []float32) {
	tile, at := gpu.Shared[[32]float32](t, 32), t.ThreadIdx()
	i := t.BlockIdx().X*1024 + at.Y*32 + at.X
	tile[at.Y][at.X] = x[i]
	t.Sync()
	x[i] = tile[at.X][at.Y] // the conflict
}

func TestFindingsAreInGo(t *testing.T) {
	x := gpunb.Zeros[float32](1 << 21)
	first := func(d *gpunb.Diagnosis, rule, line string, parts ...string) {
		t.Helper()
		if len(d.Findings) == 0 || d.Findings[0].Rule != rule {
			t.Fatalf("want %s first in:\n%v", rule, d)
		}
		holds(t, d.String(), append(parts, lineWith(line), "// "+line)...)
		if text := d.String(); strings.Contains(text, "__") || strings.Contains(text, ".ptr") {
			t.Errorf("there is CUDA C in:\n%s", text)
		}
	}
	first(gpunb.Check(func() { gpunb.Func(goReverses).Launch(gpunb.Grid(1, 64), x) }), "shared-race", "the race", "Put t.Sync() between", "writes tile[")
	first(gpunb.Check(func() { gpunb.Func(goAdd, gpunb.Unchecked()).Launch(gpunb.Grid(1, 64), x.View(0, 9), x.View(64, 74)) }),
		"out-of-bounds", "goAdd's sum", "index out of range [9] with length 9", "if i < len(x)")
	first(gpunb.Check(func() { gpunb.Func(goMistakes).Launch(gpunb.Grid(2, 64), gpunb.Zeros[int32](10), 1) }), "division-by-zero", "mistake 1", "Thread 33 of block 1")
	first(gpunb.Check(func() { gpunb.Func(goAdd).Launch(gpunb.Grid(1, 64), x.View(1, 65), x.View(0, 64)) }), "global-race", "goAdd's sum", "writes y[")
	first(gpunb.Explain(func() {
		gpunb.Func(goTransposes).Launch(gpunb.Config{Grid: gpunb.Dim{X: 2048}, Block: gpunb.Dim{X: 32, Y: 32}}, x)
	}), "bank-conflict", "the conflict", "[33] in place of [32]")
	first(gpunb.Check(func() { gpunb.Func(goReadsUnset).Launch(gpunb.Grid(1, 1), x) }), "uninitialized", "the unset one", "rows[2][3]")
	first(gpunb.Explain(func() { gpunb.Func(goFewWork).Launch(gpunb.PerElement(1<<20), x, 1) }), "small-grid", "the lone loop", "One thread does all the work")
}

func goReadsUnset(t gpu.Thread, x []float32) {
	rows := gpu.Shared[[5]struct{ a, b float32 }](t, 4)
	x[0] = rows[2][3].b // the unset one
}

func goFewWork(t gpu.Thread, x []float32, workers int) {
	if t.Index() < workers {
		for i := t.Index(); i < 20000*workers && i < len(x); i += workers {
			x[i] *= 2 // the lone loop
		}
	}
}

func TestEmptyBlocksAreNotBlamedForALongOne(t *testing.T) {
	x := gpunb.Zeros[float32](1 << 20)
	launch := func(blocks int) func() {
		return func() { gpunb.Func(goFewWork).Launch(gpunb.Grid(blocks, 256), x, 256) }
	}
	actual := gpunb.Predict(launch(4096)).Cold().Value / gpunb.Predict(launch(1)).Cold().Value
	d := gpunb.Explain(launch(4096))
	if actual > 1.1 || strings.Contains(d.String(), "end at once") || !strings.Contains(d.String(), "The longest block") {
		t.Errorf("fewer blocks gain %.2f×, and the one that works is the cause, but:\n%v", actual, d)
	}
}
