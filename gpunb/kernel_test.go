package gpunb_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gpunb/toolkit/gpunb"
	"github.com/gpunb/toolkit/internal/engine"
)

var basics = gpunb.Source(`
	typedef float real;
	__global__ void add(int n, const real* x, real* y) {
		for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] += x[i];
	}
	__global__ void shape(int* out) { out[0] = gridDim.x * gridDim.y * gridDim.z; out[1] = blockDim.x * blockDim.y * blockDim.z; }
	__global__ void wide(float4* v) { v->w = v->x; }
	__global__ void __launch_bounds__(64) bounded() {}
	__global__ void reverse(int n, int* x) {
		__shared__ int first[256];
		extern __shared__ int rest[];
		first[threadIdx.x] = 1;
		for (int i = threadIdx.x; i < n; i += blockDim.x) rest[i] = x[i];
		__syncthreads();
		for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] = rest[n - 1 - i] * first[255 - threadIdx.x];
	}`)

func TestLaunchShapes(t *testing.T) {
	const n = 1000
	x, y := gpunb.Full[float32](1, n), gpunb.Zeros[float32](n)
	for _, cfg := range []gpunb.Config{gpunb.PerElement(n), gpunb.Grid(1, 33), gpunb.Resident()} {
		basics.Kernel("add").Launch(cfg, n, x, y)
	}
	equal(t, "y", y.Host(), slices.Repeat([]float32{3}, n))

	info := engine.Current().Info
	shape, out := basics.Kernel("shape"), gpunb.Zeros[int32](2)
	resident128 := gpunb.Resident()
	resident128.Block.X = 128
	suggested := shape.SuggestedBlock()
	for cfg, want := range map[gpunb.Config][2]int{
		gpunb.PerElement(257): {2, 256},
		{Grid: gpunb.Dim{X: 2, Z: 3}, Block: gpunb.Dim{X: 4, Y: 5}}: {6, 20},
		resident128:      {info.SMs * info.ThreadsPerSM / 128, 128},
		gpunb.Resident(): {info.SMs * info.ThreadsPerSM / suggested, suggested},
	} {
		shape.Launch(cfg, out)
		equal(t, "blocks and threads", out.Host(), []int32{int32(want[0]), int32(want[1])})
	}
}

func TestLargeSharedMemory(t *testing.T) {
	for _, n := range []int{48 << 8, 60 << 8} { // the first is over 48 KiB only with the static part
		want := make([]int32, n)
		for i := range want {
			want[i] = int32(i)
		}
		x := gpunb.FromSlice(want)
		cfg := gpunb.Grid(1, 256)
		cfg.Shared = 4 * n
		basics.Kernel("reverse").Launch(cfg, n, x)
		slices.Reverse(want)
		equal(t, "x", x.Host(), want)
	}
}

func TestOptions(t *testing.T) {
	const text = `__global__ void k(double* x) { x[0] = VALUE / 2; x[1] = sinf(x[1]); }`
	x := gpunb.Zeros[float64](2)
	for value, want := range map[any]float64{3: 1, 3.0: 1.5, float32(0.1): float64(float32(0.1) / 2), "(4 + 4)": 4} {
		gpunb.Source(text, gpunb.Define("VALUE", value)).Kernel("k").Launch(gpunb.Grid(1, 1), x)
		equal(t, "VALUE / 2", x.Host(), []float64{want, 0})
	}
	one := gpunb.Define("VALUE", 1)
	holds(t, gpunb.Source(text, one, gpunb.FastMath()).Kernel("k").PTX(), "sin.approx")
	holds(t, gpunb.Source(text, one, gpunb.Debug()).Kernel("k").PTX(), ", debug")
	fails(t, func() { gpunb.Source(text, gpunb.Define("A B", 1)).Kernel("k").PTX() }, `"A B"`)
}

func TestResourcesAndOccupancy(t *testing.T) {
	k := gpunb.Source(`__global__ void __launch_bounds__(1024) k(float* x) {
		float v[100];
		#pragma unroll
		for (int i = 0; i < 100; i++) v[i] = ((volatile float*)x)[i];
		#pragma unroll
		for (int i = 0; i < 100; i++) ((volatile float*)x)[i] = v[99 - i];
	}`).Kernel("k")
	if r := k.Resources(); r.Registers > 64 || r.Registers < 32 || r.SpillBytes == 0 || r.LocalBytes == 0 || r.MaxThreads != 1024 {
		t.Errorf("a kernel that spills: got %+v", r)
	}
	reverse, cfg := basics.Kernel("reverse"), gpunb.Grid(1, 256)
	cfg.Shared = engine.Current().Info.SharedPerBlock - reverse.Resources().SharedBytes
	if o := reverse.Occupancy(cfg); o.Blocks != 1 || o.Limiter != "shared memory" {
		t.Errorf("all the shared memory: got %+v", o)
	}
}

func TestStructArguments(t *testing.T) {
	k := gpunb.Source(`
		struct Affine { char tag; double scale; float shift[3]; float* out; };
		__global__ void k(short pad, Affine a, float4 v) { a.out[threadIdx.x] = a.scale * a.shift[threadIdx.x] + a.tag + v.w + pad; }`).Kernel("k")
	type affine struct {
		tag   byte
		scale float64
		shift [3]float32
		out   *gpunb.Array[float32]
	}
	out, one, v := gpunb.Zeros[float32](3), gpunb.Grid(1, 3), [4]float32{3: 100}
	k.Launch(one, 1000, affine{10, 2, [3]float32{1, 2, 3}, out}, v)
	equal(t, "out", out.Host(), []float32{1112, 1114, 1116})

	type swapped struct {
		Tag   byte
		Scale int64
		Shift [3]float32
		Out   *gpunb.Array[float32]
	}
	fails(t, func() { k.Launch(one, 0, swapped{}, v) }, "argument 2", ".Scale is a int64")
	fails(t, func() { k.Launch(one, 0, struct{ A int }{}, v) }, "40 bytes", "has 8")
	fails(t, func() { k.Launch(one, 0, struct{ S []int }{}, v) }, ".S", "[]int")
	fails(t, func() { k.Launch(one, 0, 1, v) }, "needs a Go struct")
	out.Free()
	fails(t, func() { k.Launch(one, 0, affine{out: out}, v) }, ".out", "freed")
}

func TestVariables(t *testing.T) {
	m := gpunb.Source(`
		struct Pair { int a; float b; };
		namespace ns { __constant__ float weights[2][2]; }
		__device__ unsigned calls = 5;
		__device__ Pair pair;
		__device__ float* target;
		template <int I> __global__ void k() { calls++; pair.b += target[0] = ns::weights[1][I]; }`)
	type pair struct {
		A int32
		B float32
	}
	target := gpunb.Zeros[float32](1)
	m.Set("ns::weights", []float64{1, 2, 3, 4})
	m.Set("pair", pair{7, 0.5})
	m.Set("target", target)
	first := m.Kernel("k<0>")
	first.Launch(gpunb.Grid(1, 1))
	m.Kernel("k<1>").Launch(gpunb.Grid(1, 1)) // a new instantiation, with the same variables
	first.Launch(gpunb.Grid(1, 1))

	var calls uint32
	var p pair
	weights := make([]float32, 3)
	m.Get("calls", &calls)
	m.Get("pair", &p)
	m.Get("ns::weights", weights)
	if calls != 8 || p != (pair{7, 10.5}) {
		t.Errorf("got %d calls and %v", calls, p)
	}
	equal(t, "weights", weights, []float32{1, 2, 3})
	equal(t, "target", target.Host(), []float32{3})

	fails(t, func() { m.Set("missing", 1) }, `variable "missing"`)
	fails(t, func() { m.Set("calls", -1) }, "-1 does not fit")
	fails(t, func() { m.Set("ns::weights", make([]float32, 5)) }, "holds 4 elements, not 5")
	fails(t, func() { m.Get("calls", new(float32)) }, "cannot be read as float32")
	fails(t, func() { m.Get("calls", calls) }, "pass a pointer")
}

func TestNumbersMustFit(t *testing.T) {
	m := gpunb.Source(`template <class T> __global__ void put(T v, double* out) { *out = v; }`)
	out := gpunb.Zeros[float64](1)
	type celsius float64
	for cType, c := range map[string]struct {
		good map[any]float64
		bad  []any
	}{
		"int":           {map[any]float64{-1 << 31: -1 << 31, uint8(3): 3, 1e6: 1e6}, []any{1 << 31, -1<<31 - 1, 2.5, math.NaN(), true, "1", nil, out}},
		"unsigned char": {map[any]float64{255: 255}, []any{256, -1}},
		"size_t":        {map[any]float64{uint64(1 << 63): 1 << 63}, []any{-1, 0x1p64, math.Inf(1)}},
		"long long":     {map[any]float64{math.MinInt64: math.MinInt64}, []any{uint64(1 << 63), 0x1p63}},
		"float":         {map[any]float64{0.1: float64(float32(0.1)), -1 << 24: -1 << 24, celsius(2): 2, math.Inf(-1): math.Inf(-1)}, []any{1e39, 1e-60, 1<<24 + 1}},
		"double":        {map[any]float64{float32(0.5): 0.5}, []any{1<<53 + 1, uint64(math.MaxUint64)}},
		"bool":          {map[any]float64{true: 1}, []any{1}},
	} {
		put := m.Kernel("put<" + cType + ">")
		for value, want := range c.good {
			put.Launch(gpunb.Grid(1, 1), value, out)
			equal(t, cType, out.Host(), []float64{want})
		}
		for _, value := range c.bad {
			fails(t, func() { put.Launch(gpunb.Grid(1, 1), value, out) }, "argument 1 of put<"+cType+">")
		}
	}
}

func TestLaunchErrors(t *testing.T) {
	add, one := basics.Kernel("add"), gpunb.Grid(1, 1)
	x, freed := gpunb.Zeros[float32](8), gpunb.Zeros[float32](8)
	freed.Free()
	fails(t, func() { basics.Kernel("sub").Launch(one) }, `no kernel "sub"`, "add, bounded, reverse, shape, wide")
	fails(t, func() { add.Launch(one, 1, x) }, "add(int, const float*, float*) takes 3 arguments, but 2")
	fails(t, func() { add.Launch(one, 1, gpunb.Zeros[int32](8), x) }, "argument 2", "int32", "use an array of float32")
	fails(t, func() { add.Launch(one, 1, x.Host(), x) }, "FromSlice")
	fails(t, func() { add.Launch(one, 1, 7, x) }, "needs a *gpunb.Array")
	fails(t, func() { add.Launch(one, 1, x, freed) }, "argument 3", "freed")
	fails(t, func() { add.Launch(gpunb.PerElement(0), 0, x, x) }, "Grid.X is 0")
	fails(t, func() { add.Launch(gpunb.Grid(1<<31, 1), 0, x, x) }, "2147483647")
	fails(t, func() { add.Launch(gpunb.Grid(1, 2048), 0, x, x) }, "2048", "limit of 1024")
	fails(t, func() { add.Launch(gpunb.Config{Grid: one.Grid, Block: gpunb.Dim{X: 64, Y: 64}}, 0, x, x) }, "4096", "limit of 1024")
	fails(t, func() { add.Launch(gpunb.Config{Grid: one.Grid, Block: one.Block, Shared: 1 << 20}, 0, x, x) }, "1048576", "limit of")
	fails(t, func() { basics.Kernel("bounded").Launch(gpunb.Grid(1, 65)) }, "limit of 64", "__launch_bounds__")
	fails(t, func() { basics.Kernel("wide").Launch(one, x.View(1, 8)) }, "aligned to 16", "multiple of 4")

	add.Launch(one, 0, nil, nil)
	x.Upload([]float32{4: 9, 7: 0})
	basics.Kernel("wide").Launch(one, x.View(4, 8))
	equal(t, "after the errors", x.Host(), []float32{4: 9, 7: 9})
}

func TestFileIsReadAgainAfterAnError(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mine.cu")
	m := gpunb.File(path)
	m.Kernel("wrong") // must not spoil the other
	k, x := m.Kernel("k"), gpunb.Zeros[int32](1)
	launch := func() { k.Launch(gpunb.Grid(1, 1), x) }
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	fails(t, launch, "mine.cu", "no such file")
	write("__global__ void k(int* x) {\n  *x = y;\n}")
	fails(t, launch, "mine.cu(2)", `"y" is undefined`)
	write("__global__ void k(int* x) { *x = 4; }")
	launch()
	equal(t, "x", x.Host(), []int32{4})
}
