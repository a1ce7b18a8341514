package gpunb_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpunb/toolkit/gpunb"
)

var explained = gpunb.Source(`
__global__ void scale(int n, int stride, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] += 2.5f * x[i * stride]; // <b>
}

__global__ void smooth(int n, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n - 2) y[i] = x[i] + x[i + 1] + x[i + 2];
}

__global__ void tiles(float* y) {
    __shared__ float tile[6000];
    tile[32 * threadIdx.x] = y[threadIdx.x];
    __syncthreads();
    atomicAdd(y + 64, tile[threadIdx.x / 16 * 32] * 0.1);
}`)

func ExampleExplain() {
	column := gpunb.Source(`
__global__ void column(int n, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = x[i * n];
}`).Kernel("column")
	x, y := gpunb.Zeros[float32](256, 256), gpunb.Zeros[float32](256)

	d := gpunb.Explain(func() { column.Launch(gpunb.PerElement(256), 256, x, y) })
	fmt.Println(d.Findings[0].Rule, "in line", d.Findings[0].Line)
	fmt.Println(d.Findings[0].Message)
	fmt.Println(d.Counters.GlobalLoadSectors, "sectors in", d.Counters.GlobalLoadRequests, "requests")
	// Output:
	// uncoalesced in line 4
	// A warp's load from x touches 32 sectors of 32 bytes where 4 would do. Neighbouring threads are 1024 bytes apart.
	// 256 sectors in 8 requests
}

func TestExplainSumsLaunchesAndLeavesTheirResults(t *testing.T) {
	const n = 1024
	x, y := gpunb.Full[float32](2, 8*n), gpunb.Zeros[float32](n)
	d := gpunb.Explain(func() {
		for _, stride := range []int{1, 8, 8} {
			explained.Kernel("scale").Launch(gpunb.PerElement(n), n, stride, x, y)
		}
	})
	equal(t, "y", y.Host(), slices.Repeat([]float32{15}, n))
	got := d.Counters
	want := gpunb.Counters{
		GlobalLoadRequests: 3 * 64, GlobalLoadSectors: 4*128 + 2*1024, GlobalStoreRequests: 3 * 32, GlobalStoreSectors: 3 * 128,
		Instructions: got.Instructions, ThreadInstructions: 32 * got.Instructions, Flops: 3 * 2 * n, BytesRead: 3 * 8 * n, BytesWritten: 3 * 4 * n,
	}
	if got != want || !d.Exact || len(d.Findings) != 1 {
		t.Errorf("got %+v, want %+v and one finding:\n%v", got, want, d)
	}
	holds(t, d.String(), "uncoalesced in scale, source.cu:5", "Counted by the emulator", "sect./ld", "█████", "y[i] += 2.5f",
		"100%", "24 KiB", "One warp's load from x, line 5", "32 sectors, where 4 would do")
}

func TestExplainCountsSharedMemoryAndAtomicsApart(t *testing.T) {
	y := gpunb.Zeros[float32](65)
	run := func() { explained.Kernel("tiles").Launch(gpunb.Grid(1, 32), y) }
	d := gpunb.Explain(run, gpunb.AssumeCard("T4"))
	got := d.Counters
	want := gpunb.Counters{
		GlobalLoadRequests: 1, GlobalLoadSectors: 4, GlobalAtomicRequests: 1, GlobalAtomicSectors: 1, SharedRequests: 2, SharedConflicts: 31 + 1,
		Instructions: got.Instructions, ThreadInstructions: 32 * got.Instructions, Flops: 64, DoubleFlops: 32, BytesRead: 132, BytesWritten: 4,
	}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	holds(t, d.String(), "as on the T4", "32 times slower", "6.2%", "shared memory", "store to the shared array tile", "32 wavefronts, where 1 would do")
}

func TestExplainSavesAndLoads(t *testing.T) {
	x, y := gpunb.Zeros[float32](8*256), gpunb.Zeros[float32](256)
	d := gpunb.Explain(func() { explained.Kernel("scale").Launch(gpunb.Grid(1, 256), 256, 8, x, y) })
	saved := func(name string) string {
		path := filepath.Join(t.TempDir(), name)
		d.Save(path)
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if name == "d.json" {
			loaded := gpunb.Load(path).(*gpunb.Diagnosis)
			if _, body, _ := strings.Cut(d.String(), "\n\n"); loaded.Counters != d.Counters || !strings.HasSuffix(loaded.String(), body) {
				t.Errorf("loaded:\n%v\nsaved:\n%v", loaded, d)
			}
			holds(t, loaded.String(), "recorded")
		}
		return string(data)
	}
	holds(t, saved("d.json"), "globalLoadSectors")
	holds(t, saved("d.html"), "// &lt;b&gt;", "image/png")
	holds(t, saved("d.md"), "uncoalesced")
	holds(t, saved("d.svg"), "fetched in vain")
	rows, err := csv.NewReader(strings.NewReader(saved("d.csv"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(rows, func(row []string) bool { return slices.Contains(row, "uncoalesced") })
	if i < 0 || rows[i][slices.Index(rows[0], "global_load_sectors")] != "288" {
		t.Errorf("the CSV is %q", rows)
	}
}

func TestExplainRefusesAFaultyKernel(t *testing.T) {
	x, y := gpunb.Zeros[float32](256), gpunb.Zeros[float32](256)
	fails(t, func() {
		gpunb.Explain(func() { explained.Kernel("scale").Launch(gpunb.Grid(1, 256), 256, 1<<20, x, y) })
	}, "out of bounds", "source.cu:5", "Check")
	fails(t, func() { gpunb.Explain(nil) }, "Explain", "nil")
	holds(t, gpunb.Explain(func() {}).String(), "Nothing to explain")
}

func TestBenchCountsTheBytesThatMustMove(t *testing.T) {
	const n = 1 << 19 // enough to be sampled
	x, y := gpunb.Zeros[float32](n), gpunb.Zeros[float32](n)
	smooth := func() { explained.Kernel("smooth").Launch(gpunb.PerElement(n), n, x, y) }
	quick := gpunb.Budget(10 * time.Millisecond)
	timing := gpunb.Bench("smooth", smooth, quick)
	holds(t, timing.String(), "4.00 MiB and 1,048,572 operations (counted)")
	if onGPU(t) != (timing.Bandwidth().Value > 0) {
		t.Errorf("the bandwidth is %v", timing.Bandwidth())
	}
	both := func() { smooth(); gpunb.Map("y = 0", gpunb.Vars{"y": y}) }
	holds(t, gpunb.Bench("both", both, quick).String(), "6.00 MiB", "(counted)")
	holds(t, gpunb.Bench("stated", smooth, quick, gpunb.Bytes(1024)).String(), "1 KiB (stated)")
}

func TestExplainWarnsOfADebugBuild(t *testing.T) {
	y := gpunb.Zeros[float32](32)
	warned := func(opts ...gpunb.Option) bool {
		k := gpunb.Source(`__global__ void k(float* y) { y[threadIdx.x] += 1; }`, opts...).Kernel("k")
		d := gpunb.Explain(func() { k.Launch(gpunb.Grid(1, 32), y) })
		return slices.ContainsFunc(d.Warnings(), func(w gpunb.Warning) bool { return w.Rule == "debug-build" })
	}
	if debug, release := warned(gpunb.Debug()), warned(); !debug || release {
		t.Errorf("warned of a debug build: %v; of an optimised one: %v", debug, release)
	}
}
