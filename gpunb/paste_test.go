package gpunb_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gpunb/toolkit/gpunb"
)

const wholeProgram = `// A lab sheet's program, as handed out.
#include <iostream>
#include <vector>
#include <cmath>
#include "device_launch_parameters.h"
#include <helper_cuda.h>
using namespace std;
using std::vector;

#define CHECK(call) do { cudaError_t e = (call); \
    if (e != cudaSuccess) { cerr << "failed }" << endl; exit(1); } } while (0)
#define TWICE(v) \
    (2 * (v))

const int offset = 7;
const string title = "it's a {";
vector<float> data;
typedef std::vector<int> Ints;
constexpr int square(int v) { return v * v; }
struct Scale {
    float by;
    Scale(const string& s) : by{stof(s)} { cout << by; }
    __host__ __device__ Scale(float f) : by{f} {}
    __device__ float operator()(float v) const { return by * v; }
    friend ostream& operator<<(ostream& o, const Scale& s) { return o << s.by; }
};
static __device__ void spare() {} class Timer { chrono::steady_clock::time_point start; public: ~Timer() { cout << "done"; } };
template <class T> void fill(vector<T>& v) { for (auto& x : v) x = rand(); }

static __global__ void work(float* data, int vector) {
    int i = threadIdx.x;
    if (i < vector) data[i] = Scale(10)(TWICE(i) - offset) + square(3) + ('b' - 'a') + sizeof("a - b");
}

void work(Ints& v) try { v.clear(); } catch (...) {}

#ifdef _WIN32
int wmain(int argc, wchar_t** argv) {
#else
int main(int argc, char** argv) {
#endif
    float* d;
    CHECK(cudaMalloc(&d, 1'000));
    #pragma omp parallel
    work << <1, 32>> > (d, 3);
    puts(R"x(})x");
}
#if 0
this isn't code {
#endif
`

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestWholeProgramsInEveryForm(t *testing.T) {
	replace := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string {
			out, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)
			return out
		}
	}
	for name, c := range map[string]struct {
		change func(string) string
		line   int // of "int i"
	}{
		"clean":         {replace(), 31},
		"CRLF":          {replace("\n", "\r\n"), 31},
		"CR":            {replace("\n", "\r"), 31},
		"BOM":           {func(s string) string { return "\ufeff" + s }, 31},
		"UTF-16LE":      {utf16(unicode.LittleEndian), 31},
		"UTF-16BE":      {utf16(unicode.BigEndian), 31},
		"Latin-1":       {replace("handed out", "distribu\xe9", "int i", "int\xa0i"), 31},
		"odd spaces":    {replace("    ", "\u00a0\u00a0", "threadIdx", "thread\u200bIdx", "#define ", "#define\u00a0", "\\\n", "\\\u00a0\n"), 31},
		"curly quotes":  {replace(`"a - b"`, "“a - b”", "'b'", "‘b’", `"device_launch_parameters.h"`, "“device_launch_parameters.h”"), 31},
		"minus":         {replace(") - o", ") − o", "' - '", "' – '"), 31},
		"fence":         {func(s string) string { return "```cuda\n" + s + "```\nHope that's useful!" }, 32},
		"double spaced": {replace("\n", "\r\n\r\n"), 61},
	} {
		t.Run(name, func(t *testing.T) {
			dir := writeFiles(t, map[string]string{
				"good.cu": c.change(wholeProgram),
				"bad.cu":  c.change(strings.Replace(wholeProgram, "threadIdx.x;", "threadIdx.x + oops;", 1)),
			})
			data := gpunb.Zeros[float32](4)
			gpunb.File(filepath.Join(dir, "good.cu")).Kernel("work").Launch(gpunb.Grid(1, 32), data, 3)
			equal(t, "data", data.Host(), []float32{-54, -34, -14, 0})
			fails(t, func() { gpunb.File(filepath.Join(dir, "bad.cu")).Kernels() }, fmt.Sprintf("bad.cu(%d): error", c.line), "oops", "^")
		})
	}
}

func TestIgnoredAndNoWarnings(t *testing.T) {
	got := output(t, cell(t, "list", func() { fmt.Print(gpunb.Source(wholeProgram)) }))
	holds(t, got, "work(float*, int)", "(2): iostream (host header)", "helper_cuda.h (header not found)",
		"(17): data (host variable)", "(27): Timer (not used by device code)", "(38): wmain (host function)")
	if !strings.HasPrefix(got, "Kernels:") {
		t.Errorf("the compiler warned:\n%s", got)
	}
}

func TestLiteralsAreUntouched(t *testing.T) {
	const text = "“a”\u00a0−\u200b//\xe9"
	out := gpunb.Zeros[uint8](len(text))
	gpunb.Source(`__global__ void k(char* out) { out[threadIdx.x] = "`+text+`"[threadIdx.x]; }`).Kernel("").Launch(gpunb.Grid(1, len(text)), out)
	equal(t, "bytes", out.Host(), []byte(text))
}

func TestUsualHeaders(t *testing.T) {
	values := map[string]float64{
		"INFINITY": math.Inf(1), "FLT_MAX": math.MaxFloat32, "-DBL_MAX": -math.MaxFloat64, "M_PI": math.Pi, "isnan(NAN)": 1,
		"FLT_EPSILON": 0x1p-23, "INT_MIN": math.MinInt32, "UINT32_MAX": math.MaxUint32, "uint(-1)": math.MaxUint32,
		"sizeof(uint32_t) + sizeof(std::int64_t)": 12, "std::abs(-2.5)": 2.5, "std::abs(-3)": 3, "std::min(2, 1)": 1, "std::max<double>(2, 1)": 2,
		"std::sqrt(4.0f)": 2, "std::numeric_limits<float>::lowest()": -math.MaxFloat32, "std::numeric_limits<double>::infinity()": math.Inf(1),
		"std::numeric_limits<int>::min()": math.MinInt32, "std::numeric_limits<uint8_t>::max()": 255, "std::numeric_limits<char>::max()": 127,
		"std::is_same_v<int, int>": 1, "(assert(true), NULL == 0)": 1, "__half2float(__float2half(0.5f))": 0.5,
	}
	for _, extra := range []string{"", "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;\nusing namespace std;\n"} {
		var text strings.Builder
		for header := range strings.FieldsSeq("stdio.h stdlib.h math.h cmath stdint.h float.h limits assert.h cuda_runtime.h cuda_fp16.h") {
			fmt.Fprintf(&text, "#include <%s>\n", header)
		}
		text.WriteString(extra + "__global__ void k(double* out) {\n")
		var want []float64
		for expr, value := range values {
			fmt.Fprintf(&text, "*out++ = %s;\n", expr)
			want = append(want, value)
		}
		if extra != "" {
			text.WriteString("*out = min(cg::this_thread_block().size(), 9u);")
			want = append(want, 1)
		}
		out := gpunb.Zeros[float64](len(want))
		gpunb.Source(text.String()+"}").Kernel("k").Launch(gpunb.Grid(1, 1), out)
		equal(t, text.String(), out.Host(), want)
	}
}

func TestOwnDefinitionsWin(t *testing.T) {
	out := gpunb.Zeros[float32](1)
	gpunb.Source(`
		typedef unsigned long long uint64_t;
		const float M_PI = 3;
		#define FLT_MAX 10
		typedef struct { int n; } Box;
		enum { Two = 2, Three };
		struct Unnamed { static const int value = 100; };
		extern "C"__device__ void old() { register int unused[[maybe_unused]]; }
		template <class T> __global__ void k(float* out) { *out = uint64_t(M_PI) + FLT_MAX + Box{Three}.n + T::value + EXTRA; }`, gpunb.Define("EXTRA", "Two")).Kernel("k<Unnamed>").Launch(gpunb.Grid(1, 1), out)
	equal(t, "out", out.Host(), []float32{118})
}

func TestIncludes(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"src/k.cu":           "#include \"..\\common\\a.h\"\n#include <far.h>\n__constant__ int table[] = {\n#include \"table.inc\"\n};\n__global__ void k(int* x) { *x = a() + FAR + table[1]; }",
		"src/table.inc":      "1, 20,",
		"common/a.h":         "#pragma once\n#include <fstream>\n#include \"b.h\"\ninline void log(std::ofstream& f) {}\n__device__ int a() { return B; }",
		"common/b.h":         "#pragma once\n#include \"a.h\"\nconst int B = 300;",
		"elsewhere/far.h":    "#define FAR 4000",
		"cycle/k.cu":         `#include "a.h"`,
		"cycle/a.h":          `#include "b.h"`,
		"cycle/b.h":          "\n#include \"a.h\"",
		"program.bin":        "\x7fELF\x00\x01",
		"broken/k.cu":        "#include \"h.h\"\n__global__ void k() { f(); }",
		"broken/h.h":         "\n__device__ void f() { oops; }",
		"folder.cu/anything": "",
	})
	x := gpunb.Zeros[int32](1)
	gpunb.File(filepath.Join(dir, "src/k.cu"), gpunb.Include(filepath.Join(dir, "elsewhere"))).Kernel("k").Launch(gpunb.Grid(1, 1), x)
	equal(t, "x", x.Host(), []int32{4320})
	for name, parts := range map[string][]string{
		"src/k.cu":    {`"FAR" is undefined`, "k.cu(2): note: the header far.h was not found"},
		"cycle/k.cu":  {"b.h(2)", "cycle", "a.h → b.h → a.h"},
		"program.bin": {"not source text"},
		"broken/k.cu": {"h.h(2): error"},
		"folder.cu":   {"not a plain file"},
	} {
		fails(t, func() { gpunb.File(filepath.Join(dir, name)).Kernels() }, parts...)
	}
}

func TestNamingKernels(t *testing.T) {
	m := gpunb.Source(`
		#define MAKE(name) __global__ void name(int* x) { *x = 5; }
		__global__ void put(int* x) { *x = 1; }
		__global__ void put(int* x, int v) { *x = v; }
		__global__ void norm(int* x) { *x = 3; } // CUDA has a norm too
		namespace { extern "C" __global__ void plain(int* x) { *x = 4; } }
		MAKE(made)
		int helper() { return 0; }
		namespace { __global__ void hidden(int* x) { *x = 6; } }
		template <typename T, int N>
		__global__ void tile(T* x) { *x = N; }`)
	equal(t, "kernels", m.Kernels(), []string{"hidden(int*)", "made(int*)", "norm(int*)", "plain(int*)", "put(int*)", "put(int*, int)",
		"template <typename T, int N> __global__ void tile(T* x)"})
	x, one := gpunb.Zeros[int32](1), gpunb.Grid(1, 1)
	for name, want := range map[string]int32{"put(int *)": 1, "norm": 3, "plain": 4, "made": 5, "hidden": 6, "tile<int, (3 + 4)>": 7} {
		m.Kernel(name).Launch(one, x)
		equal(t, name, x.Host(), []int32{want})
	}
	fails(t, func() { m.Kernel("put").Launch(one, x) }, "overloaded", `"put(int*)" "put(int*, int)"`)
	fails(t, func() { m.Kernel("tile").Launch(one, x) }, `Kernel("tile<float, 256>")`)
	fails(t, func() { m.Kernel("").Launch(one, x) }, "no single kernel", "made, norm", "tile<…>")
	fails(t, func() { m.Kernel("helper").Launch(one) }, "line 8 lacks __global__")
}

func TestSourceErrors(t *testing.T) {
	for text, parts := range map[string][]string{
		"float sq(float x) { return x * x; }\n__global__ void k(float* x) { *x = sq(*x); }": {"source.cu(2): error", "(1): note: sq is a host function", "__device__"},
		"int n = 5;\n__global__ void k(int* x) { *x = n; }":                                 {"n is a host variable"},
		"__global__ void k(int* x) {\n  if (*x) { *x = 1;\n}\nint main() {}":                {"source.cu(", "error"},
		"__global__ void k(int* x) {\n  *x = 1\n}":                                          {"source.cu(3): error", `expected a ";"`},
		"__global__ void k(int* x) { __shared__ volatile int s[20000]; *x = s[*x]; }":       {"limit of 49152 bytes", "extern __shared__"},
		"int main() {}":                        {"no __global__ function"},
		strings.Repeat("// filler\n", 300_000): {"limit of 2 MiB"},
		strings.Repeat("(", 100_000):           {"nested more than 200"},
	} {
		fails(t, func() { gpunb.Source(text).Kernel("k").PTX() }, parts...)
	}
}

func TestCellErrorsHaveNoStackTrace(t *testing.T) {
	cmd := cell(t, "broken", func() {
		fmt.Println("caught:", gpunb.Try(func() { gpunb.Zeros[int8]() }))
		done := make(chan bool)
		go func() { gpunb.Source("__global__ void k() { oops; }").Kernel("k").PTX() }() // out of the test runner's reach
		<-done
	}, "GONB_PIPE=unused", "GOTRACEBACK=")
	out, err := cmd.CombinedOutput()
	holds(t, string(out), "caught: gpunb: Zeros", "gpunb: source.cu does not compile", "^")
	if err == nil || strings.Contains(string(out), "goroutine") {
		t.Errorf("got %v and\n%s", err, out)
	}
}
