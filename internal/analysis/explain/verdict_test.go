package explain_test

import (
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/toolkit/gpunb"
)

func TestEveryKernelGetsAVerdict(t *testing.T) {
	const n = 1 << 22
	m := gpunb.Source(`
__global__ void copy(const float4* x, float4* y) { int i = blockIdx.x * blockDim.x + threadIdx.x; y[i] = x[i]; }
__global__ void mix(const float4* x, unsigned* y) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, h = i;
    for (int k = 0; k < 200; k++) h = (h ^ h >> 13) + (h << 7 | h >> 25);
    y[i] = h;
}`)
	x, y, z := gpunb.Zeros[float32](n), gpunb.Zeros[float32](n), gpunb.Zeros[uint32](n)
	defer y.Free()
	defer z.Free()
	copying := func() { m.Kernel("copy").Launch(gpunb.PerElement(n/4), x, y) }
	near, far := gpunb.Explain(copying, gpunb.AssumeCard("H100")), gpunb.Explain(func() { m.Kernel("mix").Launch(gpunb.PerElement(n), x, z) }, gpunb.AssumeCard("H100"))
	for d, words := range map[*gpunb.Diagnosis][]string{
		near: {"bound by DRAM", "little to gain", "predicted, not measured", "DRAM      32 MiB"},
		far:  {"bound by integer pipe", "next step is at line 5", "Do less integer work"},
	} {
		for _, want := range words {
			if text := strings.Join(strings.Fields(d.String()), " "); len(d.Findings) > 0 || !strings.Contains(text, strings.Join(strings.Fields(want), " ")) || strings.Contains(text, "Worst access") {
				t.Errorf("want %q, and no finding or worst access; got:\n%v", want, d)
			}
		}
	}
	if got, want := near.Prediction().Cold().Value, gpunb.Predict(copying, gpunb.AssumeCard("H100")).Cold().Value; math.Abs(got/want-1) > 0.02 {
		t.Errorf("Explain predicts %g, and Predict %g", got, want)
	}
}

func TestTilingShowsInTheTrafficAndSideBySide(t *testing.T) {
	all := lessons(t)
	l := all[slices.IndexFunc(all, func(l lesson) bool { return l.name == "product" })]
	before, after := gpunb.Explain(l.slow, gpunb.AssumeCard("H100")), gpunb.Explain(l.mended, gpunb.AssumeCard("H100"))
	path := filepath.Join(t.TempDir(), "change.json")
	after.Since(before).Save(path)
	text := gpunb.Load(path).String()
	for _, want := range []string{`kernel +product +product_tiled`, `bound by .* shared memory`, `bytes of L1 .* \d\d× less`, `(?m)^L1 .*% +\d\.\d\d$`, "Tile it in registers"} {
		if !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("nothing is like %q in:\n%s", want, text)
		}
	}
	if roof := gpunb.Roofline(before, after).String(); !strings.Contains(roof, "product_tiled") || !strings.Contains(roof, "Predicted for an H100") {
		t.Errorf("the roofline is:\n%s", roof)
	}
}

func TestWorkIsChargedToItsLineAndItsCall(t *testing.T) {
	const n = 1 << 18
	k := gpunb.Source(`__device__ float get(const float* x, long long i) { return x[i]; }
__global__ void k(long long n, long long a, long long b, const float* x, float* y) {
    long long i = blockIdx.x * (long long)blockDim.x + threadIdx.x;
    if (i >= n) return;
    long long row = i % a, column = i / a % b, plane = i / a / b % a;
    float near = get(x, i);
    y[i] = near + get(x, 32 * ((row + column + plane) % b));
}`).Kernel("k")
	text := gpunb.Explain(func() { k.Launch(gpunb.PerElement(n), n, 96, 50, gpunb.Zeros[float32](n), gpunb.Zeros[float32](n)) }).String()
	for _, want := range []string{`(?m)^ +4 +\d\d,\d\d\d `, `(?m)^ +5 +\d\d\d,\d\d\d `, `(?m)^ +1 .* 4\.0 +line 6 `, `(?m)^ +1 .* 3\d\.\d +line 7 `} {
		if !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("nothing is like %q in:\n%s", want, text)
		}
	}
}

func TestAnArrayInRegistersMakesNoLocalRequests(t *testing.T) {
	y := gpunb.Zeros[float32](4096)
	for _, size := range []int{4, 100} {
		k := gpunb.Source(`__global__ void k(float* y, int at) {
    float a[SIZE];
    for (int j = 0; j < SIZE; j++) a[j] = y[threadIdx.x + 32 * j];
    y[threadIdx.x] = a[at];
}`, gpunb.Define("SIZE", size)).Kernel("k")
		d := gpunb.Explain(func() { k.Launch(gpunb.Grid(1, 32), y, 1) })
		if inMemory := k.Resources().LocalBytes > 0; inMemory != (d.Counters.LocalRequests > 0) || inMemory != strings.Contains(d.String(), "  local  ") {
			t.Errorf("%d elements take %d bytes of local memory, and %d requests:\n%v", size, k.Resources().LocalBytes, d.Counters.LocalRequests, d)
		}
	}
}
