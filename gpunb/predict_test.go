package gpunb_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpunb/toolkit/gpunb"
	"github.com/gpunb/toolkit/internal/card"
	"github.com/gpunb/toolkit/internal/jupyter/diff"
)

var foreseen = gpunb.Source(`
#define I (blockIdx.x * blockDim.x + threadIdx.x)
__device__ int calls;
__global__ void bump(float* x) { x[I] += 1; if (I == 0) calls++; }
__global__ void spread(int* at, int step, int n, int rounds) {
    unsigned v = I * step;
    for (int j = 0; j < rounds; j++) v = v * (j + 1) / (j + 1);
    at[I] = v % n;
    if (I == 0) calls++;
}
__global__ void gather(const int* at, const float* x, float* y) { y[I] = x[at[I]]; }
__global__ void loud(float* x) { x[I] = 1; if (I == 0) printf("ran\n"); }
__global__ void halve(float* x) { x[I] /= 2; }
__global__ void busy(float* x, int rounds) { float v = x[I]; for (int j = 0; j < rounds; j++) v = v * v + 0.25f; x[I] = v; }
__global__ void stray(float* x) { x[I + (1 << 28)] = 1; }
__global__ void naive(int n, const float* in, float* out) {
    int x = blockIdx.x * 32 + threadIdx.x;
    for (int y = blockIdx.y * 32 + threadIdx.y; y < blockIdx.y * 32 + 32; y += 8) out[x * n + y] = in[y * n + x];
}
template <int PAD> __global__ void tiled(int n, const float* in, float* out) {
    __shared__ float tile[32][32 + PAD];
    int x = threadIdx.x, x0 = blockIdx.x * 32, y0 = blockIdx.y * 32;
    for (int y = threadIdx.y; y < 32; y += 8) tile[y][x] = in[(y0 + y) * n + x0 + x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8) out[(x0 + y) * n + y0 + x] = tile[x][y];
}`)

var onH100 = gpunb.AssumeCard("H100")

func each(kernel string, n int, args ...any) func() {
	return func() { foreseen.Kernel(kernel).Launch(gpunb.PerElement(n), args...) }
}

func transposing(kernel string, n int, in, out *gpunb.Array[float32]) func() {
	squares := gpunb.Config{Grid: gpunb.Dim{X: n / 32, Y: n / 32}, Block: gpunb.Dim{X: 32, Y: 8}}
	return func() { foreseen.Kernel(kernel).Launch(squares, n, in, out) }
}

func callsSoFar() (n int32) {
	foreseen.Get("calls", &n)
	return n
}

func TestPredictChangesNothing(t *testing.T) {
	const n = 1024
	x, y, before := gpunb.Full[float32](3, n), gpunb.Full[float32](4, n), callsSoFar()
	var sums [2]float64
	p := gpunb.Predict(func() {
		each("bump", n, x)()
		own := x.Clone()
		y.Upload(slices.Repeat([]float32{7}, n))
		gpunb.Map("x = own + y", gpunb.Vars{"x": x, "y": y, "own": own})
		own.Free()
		sums[0] = gpunb.Sum(x)
		y.Fill(0)
		sums[1] = gpunb.Sum(y)
	})
	if sums != [2]float64{11 * n, 0} || len(p.Warnings()) > 0 {
		t.Errorf("the function saw %v:\n%v", sums, p)
	}
	if got := [3]float64{gpunb.Sum(x), gpunb.Sum(y), float64(callsSoFar() - before)}; got != [3]float64{3 * n, 4 * n, 0} {
		t.Errorf("afterwards, the sums and the count of calls are %v", got)
	}
}

func TestPredictRunsOnlyWhatSteers(t *testing.T) {
	const n = 1 << 20
	at, x, y, before := gpunb.Zeros[int32](n), gpunb.Zeros[float32](n), gpunb.Zeros[float32](n), callsSoFar()
	gathering := func(step, rounds int) *gpunb.Prediction {
		return gpunb.Predict(func() {
			each("spread", n, at, step, n, rounds)()
			each("gather", n, at, x, y)()
		}, onH100)
	}
	near, far := gathering(1, 0), gathering(7919, 0)
	if a, b := near.Steps()[1], far.Steps()[1]; b.Hot.Value < 2*a.Hot.Value || b.Bound != "L2" || len(far.Warnings()) > 0 {
		t.Errorf("in order:\n%v\nscattered:\n%v", near, far)
	}
	if long := gathering(7919, 100_000); !warned(long, "stale-input") {
		t.Errorf("no word that the indices were not computed:\n%v", long)
	}
	if gpunb.Max(at) != 0 || callsSoFar() != before {
		t.Error("what was run was not undone")
	}
	printed := output(t, cell(t, "quiet", func() {
		x := gpunb.Zeros[float32](256)
		gpunb.Predict(func() { each("loud", 256, x)(); each("halve", 256, x)() }).Show()
	}))
	if holds(t, printed, "not measured"); strings.Contains(printed, "ran\n") {
		t.Errorf("a launch ran that only gives another its numbers:\n%s", printed)
	}
}

func TestPredictFollowsHostLoops(t *testing.T) {
	x := gpunb.Full[float32](1, 256)
	converge := func() {
		for gpunb.Sum(x) > 1 {
			each("halve", 256, x)()
		}
	}
	if steps := gpunb.Predict(converge).Steps(); steps[len(steps)-1].Name != "halve" || steps[len(steps)-1].Calls != 8 {
		t.Errorf("got %+v; 256 halves to 1 in 8 steps", steps)
	}
	y := gpunb.Full[float32](1, 1<<16)
	fails(t, func() {
		gpunb.Predict(func() {
			for first := y.View(0, 1); first.Host()[0] != 0; {
				each("busy", 1<<16, y, 1<<24)()
			}
		})
	}, "waiting for them to change")
	equal(t, "x", x.Host()[:1], []float32{1})
}

func TestPredictIsRepeatable(t *testing.T) {
	in, out := gpunb.Zeros[float32](1024, 1024), gpunb.Zeros[float32](1024, 1024)
	first := gpunb.Predict(transposing("naive", 1024, in, out), onH100)
	in, out = gpunb.Zeros[float32](1024, 1024), gpunb.Zeros[float32](1024, 1024)
	if again := gpunb.Predict(transposing("naive", 1024, in, out), onH100); again.String() != first.String() {
		t.Errorf("first:\n%v\nthen:\n%v", first, again)
	}
	if cold, hot := first.Cold(), first.Hot(); hot.Value >= cold.Value || cold.Low >= cold.Value || cold.High <= cold.Value {
		t.Errorf("cold %v, hot %v", cold, hot)
	}
}

func TestPredictOverlapsStreams(t *testing.T) {
	x, y, s := gpunb.Zeros[float32](256), gpunb.Zeros[float32](256), [2]*gpunb.Stream{gpunb.NewStream(), gpunb.NewStream()}
	both := func(second *gpunb.Stream, ordered bool) float64 {
		return gpunb.Predict(func() {
			foreseen.Kernel("busy").Launch(gpunb.Grid(1, 256).On(s[0]), x, 100_000)
			if ordered {
				second.Wait(s[0].Record())
			}
			foreseen.Kernel("busy").Launch(gpunb.Grid(1, 256).On(second), y, 100_000)
		}).Hot().Value
	}
	one := both(s[0], false)
	for name, c := range map[string][2]float64{"two streams": {both(s[1], false), 0.5}, "ordered by an event": {both(s[1], true), 1}, "the default stream": {both(nil, false), 1}} {
		if got := c[0] / one; got < c[1]-0.03 || got > c[1]+0.03 {
			t.Errorf("%s: %.2f of the time on one stream, not %v", name, got, c[1])
		}
	}
}

func TestPredictForSeveralCards(t *testing.T) {
	slower := *card.Default()
	slower.Name = "Room 12's card"
	slower.Timing.Memory.Read, slower.Timing.Memory.Write, slower.Timing.Memory.Copy = 300e9, 300e9, 300e9
	path := filepath.Join(t.TempDir(), "room.json")
	if err := card.Write(path, &slower, nil); err != nil {
		t.Fatal(err)
	}
	const n = 1 << 24
	p := gpunb.Predict(each("halve", n, gpunb.Zeros[float32](n)), onH100, gpunb.AssumeCard("t4"), gpunb.AssumeCard(path))
	holds(t, p.String(), "Predicted for an H100, a T4 and a Room 12's card, not measured", "derived")
	h100, t4, own := p.Cold(), p.For("T4").Cold(), p.For(path).Cold()
	if t4.Value < 5*h100.Value || t4.High/t4.Value <= h100.High/h100.Value || own.Value < 8*n/300e9 || own.Value > 1.1*8*n/300e9 {
		t.Errorf("got\n%v", p)
	}
	fails(t, func() { p.For("V100") }, `"V100"`, `"T4"`)
}

func TestPredictMistakes(t *testing.T) {
	x := gpunb.Zeros[float32](256)
	fails(t, func() { gpunb.Predict(nil) }, "nil")
	fails(t, func() { gpunb.Predict(func() {}) }, "no work")
	fails(t, func() { gpunb.Predict(each("stray", 256, x)) }, "Check says more")
	fails(t, func() { gpunb.Predict(each("halve", 256, x), gpunb.AssumeCard("none.json")) }, "none.json")
	each("bump", 256, x)()
	equal(t, "x, once the gate has gone", x.Host()[:1], []float32{1})
}

func TestPredictCuBLAS(t *testing.T) {
	a, c := gpunb.Zeros[float32](2048, 2048), gpunb.Zeros[float32](2048, 2048)
	p := gpunb.Predict(func() { gpunb.MatMul(c, a, a, gpunb.CuBLAS()) }, onH100)
	if s := p.Steps()[0]; s.Name != "MatMul (cuBLAS)" || s.Bound != "FP32 pipe" {
		t.Errorf("got\n%v", p)
	}
}

// emulated runs a test's function in a process whose device is the emulator, and returns what it printed.
func emulated(t *testing.T, f func()) string {
	return output(t, cell(t, "emulated", f, "GPUNB_DEVICE=emu"))
}

func TestHelpersGoByPredictions(t *testing.T) {
	emulated(t, func() {
		const n = 2048
		in, out := gpunb.Arange[float32](n, n), gpunb.Zeros[float32](n, n)
		padded := transposing("tiled<1>", n, in, out)
		c := gpunb.Compare(
			gpunb.Case("naive", transposing("naive", n, in, out)), gpunb.Case("tiled", padded), gpunb.Case("again", padded), gpunb.Output(out), briefly,
		)
		if !c.Faster("tiled", "naive") || c.Speedup("tiled", "naive").Value < 3 || c.Faster("tiled", "again") || c.Timing("tiled").Wall().Value < 1e-3 {
			panic(c.String())
		}
		tuning := gpunb.Tune("tiled", gpunb.Space{"pad": {0, 1, 3}}, func(s gpunb.Setting) func() {
			return transposing([]string{"tiled<0>", "tiled<1>", "", "tiled<3>"}[s["pad"]], n, in, out)
		}, briefly)
		if text := tuning.String(); tuning.Best()["pad"] == 0 || !strings.Contains(text, "too close to call") {
			panic(text)
		}
		host := make([]float32, 1<<22)
		sweep := gpunb.Sweep("n", []int{16, 256, 1 << 18, 1 << 22}, func(n int) []gpunb.Entry {
			return []gpunb.Entry{
				gpunb.Case("GPU", func() { foreseen.Kernel("halve").Launch(gpunb.Grid(n/16, 16), out) }),
				gpunb.Case("CPU", func() {
					for i := range host[:n] {
						host[i] = host[i]/3 + 1
					}
				}),
			}
		}, briefly)
		if _, ok := sweep.BreakEven("GPU", "CPU"); !ok {
			panic(sweep.String())
		}

		dir := t.TempDir()
		trace := gpunb.Profile(func() { gpunb.Range("both", func() { padded(); out.Host() }) })
		for _, r := range []gpunb.Result{c, c.Timing("tiled"), tuning, sweep, trace, gpunb.Roofline(gpunb.Predict(each("halve", n, out)))} {
			for _, extension := range []string{".csv", ".md", ".html", ".svg", ".txt", ".trace"} {
				path := filepath.Join(dir, "result"+extension)
				if gpunb.Try(func() { r.Save(path) }) != nil {
					continue
				}
				if text, _ := os.ReadFile(path); !strings.Contains(string(text), "Predicted for an H100, not measured") || strings.Contains(string(text), "mulator time") {
					panic(extension + " of\n" + r.String())
				}
			}
		}
	})
}

func TestLongWorkIsPredictedButNotRun(t *testing.T) {
	holds(t, emulated(t, func() {
		const n = 1 << 20
		x := gpunb.Full[float32](2, n)
		long := each("busy", n, x, 1<<20)
		timing := gpunb.Bench("long", long, gpunb.Restore(x), gpunb.Output(x))
		if timing.Show(); x.Host()[0] != 2 || timing.Median() < time.Minute || timing.Prediction().Cold().Value > 1 {
			panic(timing.Median())
		}
		gpunb.Profile(long).Show()
	}), "The output was not verified", "predicted but not done")
}

func TestClaimsAndDiffsOfPredictions(t *testing.T) {
	const n = 2048
	in, out, dir := gpunb.Zeros[float32](n, n), gpunb.Zeros[float32](n, n), t.TempDir()
	saved := func(kernel, card string) string {
		path := filepath.Join(dir, kernel[:5]+card+".json")
		gpunb.Record(kernel[:5], gpunb.Predict(transposing(kernel, n, in, out), gpunb.AssumeCard(card))).Save(path)
		return path
	}
	other, quick, slow := saved("naive", "T4"), saved("tiled<1>", "H100"), saved("naive", "H100")
	for _, c := range [][3]string{{quick, slow, "regressed"}, {slow, quick, ""}, {quick, quick, ""}, {slow, other, "for one card"}} {
		d, err := diff.Files(c[0], c[1], 0.05)
		if err == nil {
			err = d.Outcome()
		}
		if (err == nil) != (c[2] == "") || err != nil && !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%v: got %v", c, err)
		}
	}
	gain := gpunb.Measured("naive").Over(gpunb.Measured("tiled"))
	v := gpunb.Claims(gpunb.Claim("gains", "", gain).AtLeast(2), gpunb.Claim("loses", "", gain).AtMost(1))
	if v.Of("gains") != "holds (predicted)" || v.Of("loses") != "does not hold (predicted)" {
		t.Errorf("got\n%v", v)
	}
}

func TestBenchWarnsOfChangesInPlace(t *testing.T) {
	x, y := gpunb.Zeros[float32](256), gpunb.Zeros[float32](256)
	bump := each("bump", 256, x)
	for name, c := range map[string]struct {
		timing *gpunb.Timing
		want   bool
	}{
		"in place":     {gpunb.Bench("", bump, briefly), true},
		"restored":     {gpunb.Bench("", bump, briefly, gpunb.Restore(x)), false},
		"set first":    {gpunb.Bench("", func() { x.Upload(make([]float32, 256)); bump() }, briefly), false},
		"out of place": {gpunb.Bench("", func() { gpunb.Map("y = x + 1", gpunb.Vars{"x": x, "y": y}) }, briefly), false},
	} {
		if warned(c.timing, "in-place") != c.want {
			t.Errorf("%s: got %v", name, c.timing.Warnings())
		}
	}
}

func TestATimeThatIsOnlyALowerBoundDecidesNothing(t *testing.T) {
	m := gpunb.Source(`
#define I (blockIdx.x * blockDim.x + threadIdx.x)
__global__ void counted(float* y) { float v = I; for (int k = 0; k < 200000; k++) v = v * 0.9f + 1; y[I] = v; }
__global__ void timed(float* y) { float v = I; for (float t = 0; t < 1e6f; t++) v = v * 0.9f + 1; y[I] = v; }
__global__ void locks(float* y) {
    if (threadIdx.x) return;
    while (atomicCAS((int*)y, 0, 1)) {}
    y[1]++, __threadfence(), atomicExch((int*)y, 0);
}
__global__ void spins(float* y) { for (long long t = clock64(); clock64() - t < 20000;) {} y[I] = 0; }`)
	y := gpunb.Zeros[float32](528 * 64)
	run := func(name string) func() { return func() { m.Kernel(name).Launch(gpunb.Grid(528, 64), y) } }
	for name, rule := range map[string]string{"timed": "cut-short", "locks": "not-modelled", "spins": "not-modelled"} {
		p := gpunb.Predict(run(name))
		if w := p.Warnings(); len(w) != 1 || w[0].Rule != rule || p.Cold().High < 1 {
			t.Errorf("want the warning %s and no upper bound; got:\n%v", rule, p)
		}
		if holds(t, p.String(), "or any more"); name == "spins" && gpunb.Predict(run(name)).Cold() != p.Cold() {
			t.Error("the clock changes the prediction")
		}
	}
	if c := gpunb.Compare(gpunb.Case("timed", run("timed")), gpunb.Case("counted", run("counted"))); !onGPU(t) && c.Faster("timed", "counted") {
		t.Errorf("the longer loop is called faster:\n%v", c)
	}
}

func TestPredictedRacesWarnAsMeasuredOnesDo(t *testing.T) {
	const text, n = `__global__ void k(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 1; }`, 1 << 20
	holds(t, emulated(t, func() {
		x := gpunb.Zeros[float32](n)
		launch := func(opts ...gpunb.Option) func() {
			k := gpunb.Source(text, opts...).Kernel("k")
			return func() { k.Launch(gpunb.PerElement(n), x) }
		}
		gpunb.Compare(briefly, gpunb.Case("plain", launch()), gpunb.Case("again", launch()),
			gpunb.Case("debug", launch(gpunb.Debug())), gpunb.Case("overbilled", launch(), gpunb.Bytes(100*n))).Show()
	}), "Quickest of 4: plain; again; overbilled\n", "≥ ", "at most 1.", "only a lower bound", "overbilled: The cold time implies")
}

func TestPredictedProfileCountsTheWaitBeforeACopyAsWaiting(t *testing.T) {
	k := gpunb.Source(`__global__ void k(float* y) { float v = 1; for (int k = 0; k < 400000; k++) v = v * 0.9f + y[1]; y[0] = v; }`).Kernel("k")
	y := gpunb.Zeros[float32](2)
	k.Launch(gpunb.Grid(1, 1), y)
	text := gpunb.Profile(func() { k.Launch(gpunb.Grid(1, 1), y); y.Host() }).String()
	if !regexp.MustCompile(`(?m)^waiting .* [5-9]\d(\.\d)?%`).MatchString(text) {
		t.Errorf("most of the time is not waiting:\n%s", text)
	}
}
