package exercise

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpunb/toolkit/gpunb"
	"github.com/gpunb/toolkit/internal/engine"
	"github.com/gpunb/toolkit/internal/nvidia/cudalib"
	"github.com/gpunb/toolkit/internal/nvidia/nvrtc"
)

// squareWith returns an answer to square that has more text before the kernel, and in it.
func squareWith(before, inside string) string {
	return before + "\n__global__ void square(const float* x, float* y) {\n  int i = threadIdx.x;\n  " + inside + "\n  y[i] = x[i] * x[i];\n}\n"
}

func TestBrokenAnswers(t *testing.T) {
	for _, c := range []struct{ name, answer, failed, words string }{
		{"empty", "", "compiles", "Declare the kernel as __global__ void square(const float* x, float* y)."},
		{"typo", squareWith("", "int j = k;"), "compiles", "error, line 4: identifier \"k\" is undefined"},
		{"unclosed", "__global__ void square() {", "compiles", "error at the end: expected a \"}\""},
		{"host function", squareWith("float h();", "h();"), "compiles", "note, line 1: h is a host function"},
		{"undefined function", squareWith("__device__ void f();", "f();"), "compiles", "Unresolved extern"},
		{"too few parameters", "__global__ void square(float* y) {}", "compiles", "has 1 parameter,"},
		{"doubles", "__global__ void square(const double* x, double* y) {}", "compiles", "Parameter 1 is of type const double*"},
		{"huge", strings.Repeat(" ", 1<<20), "compiles", "64 KiB"},
		{"binary", "\x00", "compiles", "not source text"},
		{"shared array", squareWith("", "__shared__ float s[1 << 20]; s[i] = x[i]; __syncthreads(); y[i] = s[(int)x[0]];"), "compiles", "too much shared"},
		{"launch bounds", strings.Replace(squareWith("", ""), "void", "void __launch_bounds__(32)", 1), "right results, no faults", "__launch_bounds__"},
		{"writes nothing", squareWith("", "return;"), "right results", "y[0] was never written"},
		{"endless", squareWith("", "while (*(volatile float*)x > 0) {}"), "right results, no faults", "endless-loop"},
		{"long", squareWith("", "for (float s = x[i]; s != -1; s += x[i]) y[i] = s;"), "right results, no faults", "instructions"},
		{"prints", squareWith("", `printf("thread <%d>\n", i);`), "passes", "thread <7>"},
		{"tells Check's build from the other", squareWith("", "\n#ifdef __CUDACC_DEBUG__\nreturn;\n#endif"), "right results", "never written"},
		{"Windows text", "\uFEFF" + strings.ReplaceAll(squareWith("#include <stdio.h> // does not include x", ""), "\n", "\r\n"), "passes", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := Builtin("square")
			e.MaxInstructions = 100_000
			expect(t, e.Check(c.answer), c.failed, c.words)
		})
	}
}

func TestHalves(t *testing.T) {
	e := &Exercise{Name: "scale", Trials: func(*rand.Rand) []Trial {
		return []Trial{{Launch: gpunb.Grid(1, 2), Args: []Arg{
			Float("a", 3), InOut("x", gpunb.Convert[gpunb.Half]([]float32{1, 2}), gpunb.Convert[gpunb.Half]([]float32{3.002, 6})),
		}}}
	}}
	expect(t, e.Check("__global__ void scale(float a, unsigned short* x) {}"), "compiles", "scale(float a, __half* x)")
	const answer = "#include <cuda_fp16.h>\n__global__ void scale(half a, half* x) { x[threadIdx.x] *= a; }"
	expect(t, e.Check(answer), "passes", "")
	e.Tolerance = 1e-4
	expect(t, e.Check(answer), "right results", "x[0] is 3, but should be 3.002")
}

func TestAnswersReachNoFile(t *testing.T) {
	dir := t.TempDir()
	secret := filepath.Join(dir, "marks.h")
	if err := os.WriteFile(secret, []byte("#error confidential\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	lib, err := nvrtc.Locate(cudalib.Target{Arch: 90})
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		`#include "FILE"`, `#include <FILE>`, `#include "marks.h"`, `#include "./marks.h"`, `%:include "FILE"`, `??=include "FILE"`,
		"#inc\\\nlude \"FILE\"", "# /*\n*/ include \"FILE\"", "#define F \"FILE\"\n#include F", `#include_next "FILE"`, `#import "FILE"`,
		"/\\\n* \" */ #include \"FILE\"", "#line 1 \"FILE\"\nwrong;", "# 1 \"FILE\"\nwrong;",
		// An error inside a header of the toolkit's.
		"#define __half 3\n#include <cuda_fp16.h>",
	} {
		report := Builtin("square").Check(squareWith(strings.ReplaceAll(text, "FILE", secret), "wrong;"))
		for _, leak := range []string{"confidential", filepath.Dir(filepath.Dir(lib.Path))} {
			if report.Passed || strings.Contains(report.String(), leak) {
				t.Errorf("%q passed, or shows %s:\n%v", text, leak, report)
			}
		}
	}
}

func TestCheckOpensNoDevice(t *testing.T) {
	t.Setenv("GPUNB_DEVICE", "cuda:99")
	expect(t, Builtin("add").Check(solution(t, "add")), "passes", "as on the H100")
	if engine.Current() != nil {
		t.Error("the process's own device was opened")
	}
}

func TestInputsChangeWithTheAnswer(t *testing.T) {
	detail := func(answer string) string { return Builtin("square").Check(answer).Criteria[1].Detail }
	a, b := squareWith("", "return;"), squareWith("// 1.5", "return;")
	if first, again, other := detail(a), detail(a), detail(b); first != again || first == other {
		t.Errorf("one answer gave %q and %q, and another %q", first, again, other)
	}
}

func single(args ...Arg) *Exercise {
	return &Exercise{Name: "k", Trials: func(*rand.Rand) []Trial { return []Trial{{Launch: gpunb.Grid(1, 1), Args: args}} }}
}

func TestElementTypes(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		exercise              *Exercise
		answer, failed, words string
	}{
		{single(Int("n", -3), Out("y", []int16{-3})), "(long long n, short* y) { *y = n - 1; }", "right results", "y[0] is -4, but should be -3."},
		{single(Out("y", []uint64{math.MaxUint64})), "(size_t* y) { *y = 0; }", "right results", "should be 18446744073709551615."},
		{single(Float("a", 0.1), Out("y", []float64{0.1, inf, nan})), "(double a, double* y) { y[0] = a; y[1] = INFINITY; y[2] = NAN; }", "passes", ""},
		{single(Out("y", []float64{nan})), "(double* y) {}", "right results", "never written"},
		{single(Out("y", []float64{inf})), "(double* y) { *y = 1; }", "right results", "should be +Inf"},
		{single(Out("y", []float32{1})), "(float* y) { *y = 1.0001f; }", "passes", ""},
		{single(Out("y", []float32{1})), "(float* y) { *y = 1.0003f; }", "right results", "1.0003"},
		{single(In("x", []int8{}), Out("y", []int8{1})), "(const char* x, char* y) { *y = 1; }", "passes", ""},
	} {
		expect(t, c.exercise.Check("__global__ void k"+c.answer), c.failed, c.words)
	}
}

func TestWrongDefinitions(t *testing.T) {
	out := Out("y", []float32{1})
	of := func(trials ...Trial) *Exercise {
		return &Exercise{Name: "k", Trials: func(*rand.Rand) []Trial { return trials }}
	}
	one := gpunb.Grid(1, 1)
	for words, f := range map[string]func(){
		"they are square, add":    func() { Builtin("Add") },
		"Trials is nil":           func() { new(Exercise).Check("") },
		"no trials":               func() { of().Check("") },
		"must be that of a":       func() { (&Exercise{Name: "a b", Trials: of().Trials}).Check("") },
		"any answer would pass":   func() { single(Int("n", 1)).Check("") },
		"argument 1 has no name":  func() { single(Arg{}, out).Check("") },
		"2 elements before and 1": func() { single(InOut("y", []int32{1, 2}, []int32{1})).Check("") },
		"not Resident":            func() { of(Trial{Launch: gpunb.Resident(), Args: []Arg{out}}).Check("") },
		"the same Args": func() {
			of(Trial{Launch: one, Args: []Arg{out}}, Trial{Launch: one, Args: []Arg{Int("n", 1), out}}).Check("")
		},
		`"speed" makes no sense`: func() { of(Trial{Launch: one, Args: []Arg{out}, Budgets: []Budget{AtMost("speed", 1, "")}}).Check("") },
		"run the cell that":      func() { Builtin("add").CheckFile("missing.cu") },
	} {
		if err := gpunb.Try(f); !strings.Contains(fmt.Sprint(err), words) {
			t.Errorf("got %v; want an error with %q", err, words)
		}
	}
}
