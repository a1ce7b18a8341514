package compile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpunb/toolkit/internal/compile/source"
	"github.com/gpunb/toolkit/internal/nvidia/cudalib"
	"github.com/gpunb/toolkit/internal/nvidia/nvrtc"
)

func request(text string, kernels ...string) Request {
	return Request{Unit: source.Unit{Name: "k.cu", Text: text}, Arch: 90, Kernels: kernels}
}

func mustCompile(t *testing.T, r Request) *Program {
	t.Helper()
	p, err := Compile(r)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func describe(t Type) string {
	s := fmt.Sprintf("%s %c%d", t.Name, t.Class, t.Size)
	if t.Elem != nil {
		s += " of " + describe(*t.Elem)
	}
	return s
}

func TestSignatures(t *testing.T) {
	p := mustCompile(t, request(`
		#define T 1
		#define size 2
		typedef double real;
		enum class Mode : short { A };
		struct Opaque;
		struct P { char c; double d; };
		extern "C" __global__ void plain(char c, const real* __restrict__ x, size_t n, Mode m, P p, bool b) {}
		namespace ns { template <class E, int N> __global__ void sum(E* out, const E (*rows)[N], float4 v) {} }
		static __global__ void odd(void* a, Opaque* b, volatile unsigned* c, float** d) {}
		__global__ void none() {}`,
		"plain", "ns::sum<float, 256>", "odd", "none"))
	for name, want := range map[string][]string{
		"plain":               {"0: char c1", "8: const double* p8 of double f8", "16: unsigned long u8", "24: Mode i2", "32: P s16", "48: bool b1"},
		"ns::sum<float, 256>": {"0: float* p8 of float f4", "8: const float (*) [256] p8 of float f4", "16: float4 s16"},
		"odd":                 {"0: void* p8 of void v0", "8: Opaque* p8 of Opaque s0", "16: volatile unsigned int* p8 of unsigned int u4", "24: float** p8 of float* p8"},
		"none":                nil,
	} {
		var got []string
		for _, param := range p.Kernels[name].Params {
			got = append(got, fmt.Sprintf("%d: %s", param.Offset, describe(param.Type)))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, want)
		}
	}
	if got, want := p.KernelNames(), []string{"none", "ns::sum<float, 256>", "odd", "plain"}; !slices.Equal(got, want) {
		t.Errorf("kernels: got %q, want %q", got, want)
	}
}

func TestVariables(t *testing.T) {
	r := request(`namespace ns { __constant__ float table[2][3]; } __device__ volatile int count; __device__ const short fixed[2] = {1, 2};`)
	r.Variables = []string{"ns::table", "count", "fixed"}
	p := mustCompile(t, r)
	for name, want := range map[string]string{
		"ns::table": "float [2][3] a24 of float f4", "count": "int i4", "fixed": "const short [2] a4 of short i2",
	} {
		v := p.Variables[name]
		if got := describe(v.Type); got != want || !strings.Contains(p.PTX, v.Symbol) {
			t.Errorf("%s: got %q as %s, want %q", name, got, v.Symbol, want)
		}
	}
}

func TestResources(t *testing.T) {
	p := mustCompile(t, request(`
		__global__ void bare(float* x) { x[0] = 1; }
		__global__ void __launch_bounds__(128) k(float* x, int i) {
			__shared__ float tile[300];
			volatile float local[50];
			tile[threadIdx.x] = local[i] = x[i];
			__syncthreads();
			x[0] = tile[i] + local[i + 1];
		}`, "k", "bare"))
	r := p.Resources[p.Kernels["k"].Entry]
	if r.StaticShared != 1200 || r.Stack != 200 || r.MaxThreads != 128 || r.Registers < 4 {
		t.Errorf("k: got %+v", r)
	}
	if r := p.Resources[p.Kernels["bare"].Entry]; r.MaxThreads != 0 || r.StaticShared != 0 {
		t.Errorf("bare: got %+v", r)
	}
	if p.Warnings != "" || strings.Contains(p.PTX, `"/`) {
		t.Errorf("warnings %q, or a path in the PTX:\n%s", p.Warnings, p.PTX)
	}
}

func TestErrors(t *testing.T) {
	const good = "__global__ void add() {}\n__device__ int v;\n__device__ void helper() {}\n" +
		"template <class T> __global__ void tpl(T* x) {\n x->missing = 1; }"
	for _, c := range []struct {
		text, kernel, want string
		inSource           bool
	}{
		{"\n__global__ void k() {\n  oops = 1;\n}", "k", `k.cu(3): error: identifier "oops" is undefined`, true},
		{good, "tpl<int>", "k.cu(5): error", true},
		{good, "sub", `no kernel "sub": its kernels are add`, false},
		{good, "helper", `no kernel "helper"`, false},
		{good, "v", `no kernel "v"`, false},
		{good, "tpl", `as in Kernel("tpl<float>")`, false},
		{good, "add\n#include <x>", "its kernels are add", false},
	} {
		_, err := Compile(request(c.text, c.kernel))
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.As(err, new(*Error)) != c.inSource {
			t.Errorf("%q: got %T %v, want %q", c.kernel, err, err, c.want)
		}
	}
}

func TestWrongField(t *testing.T) {
	r := request(`struct In { float v[2]; char c; }; struct P { int n; In in; const float* p; };
		class Hidden { double d; public: __device__ Hidden(float f) : d(f) {} };`)
	i32, f32, u8, ptr := Scalar{Signed, 4}, Scalar{Float, 4}, Scalar{Unsigned, 1}, Scalar{Pointer, 8}
	for _, c := range []struct {
		name   string
		fields []Scalar
		want   int
	}{
		{"P", []Scalar{i32, f32, f32, u8, ptr}, -1},
		{"P", []Scalar{f32, i32, f32, u8, ptr}, 0},
		{"P", []Scalar{i32, f32, i32, u8, ptr}, 2},
		{"P", []Scalar{i32, f32, f32, u8, {Float, 8}}, 4},
		{"Hidden", []Scalar{{Float, 8}}, -1},
		{"float2", []Scalar{f32, i32}, 1},
	} {
		if got, err := WrongField(r, &Type{Name: c.name}, c.fields); got != c.want || err != nil {
			t.Errorf("%s %v: got %d, %v; want %d", c.name, c.fields, got, err, c.want)
		}
	}
}

func TestCache(t *testing.T) {
	if _, err := nvrtc.Locate(cudalib.Target{Arch: 90}); err != nil { // before the cache folder moves
		t.Fatal(err)
	}
	dir := t.TempDir()
	t.Setenv("GPUNB_CACHE", dir)
	r := request("#include \"n.h\"\n__global__ void k(int* x) { *x = N + M; }", "k")
	r.Unit.Headers = map[string]string{"n.h": "#define N 1000"}
	r.Options.Defines = map[string]string{"M": "1"}
	expect := func(value string, cached bool) {
		t.Helper()
		if p := mustCompile(t, r); p.Cached != cached || !strings.Contains(p.PTX, value) {
			t.Fatalf("cached %v, want %v with %s in\n%s", p.Cached, cached, value, p.PTX)
		}
	}

	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if _, err := Compile(r); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	expect("1001", true)

	entries, _ := filepath.Glob(filepath.Join(dir, "compiled", "*"))
	if len(entries) != 1 {
		t.Fatalf("cache holds %q, want one entry", entries)
	}
	data, _ := os.ReadFile(entries[0])
	data[len(data)/2] ^= 1
	if err := os.WriteFile(entries[0], data, 0o600); err != nil {
		t.Fatal(err)
	}
	expect("1001", false)

	r.Unit.Headers["n.h"] = "#define N 2000"
	expect("2001", false)
	r.Options.Defines["M"] = "2"
	expect("2002", false)
}

func TestPrints(t *testing.T) {
	for _, debug := range []bool{false, true} {
		r := request(`
			__device__ __noinline__ int deep(int n) { return n ? deep(n - 1) + deep(n / 2) : printf("x"); }
			__global__ void direct() { printf("y"); }
			__global__ void through(int* n) { *n = deep(*n); }
			__global__ void quiet(float* x) { *x = cosf(*x); }`, "direct", "through", "quiet")
		r.Options.Debug = debug
		p := mustCompile(t, r)
		for name, want := range map[string]bool{"direct": true, "through": true, "quiet": false} {
			if got := !p.Silent[p.Kernels[name].Entry]; got != want {
				t.Errorf("%s, debug %v: got %v", name, debug, got)
			}
		}
	}
}

func TestOfSeveralNamesTheMissingOneIsBlamed(t *testing.T) {
	for want, names := range map[string][2][]string{`no kernel "sub"`: {{"sub", "add"}, {"v"}}, `variable "w"`: {{"add"}, {"w", "v"}}} {
		r := request("__constant__ int v; __global__ void add() {}", names[0]...)
		r.Variables = names[1]
		if _, err := Compile(r); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
