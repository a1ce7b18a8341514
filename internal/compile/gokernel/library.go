package gokernel

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"strings"
	"sync"
)

const gpuPath = "github.com/gpunb/toolkit/gpu"

// A routine is a function or method of another package that a kernel may call.
type routine struct {
	signature string // in Go, after the name
	// text is the C++. $0, $1 and $2 stand for the arguments, without a receiver, and $T for the type argument.
	// A routine without one has code of its own in call.go.
	text    string
	effects bool // it writes memory, or waits for other threads
}

// library is what a kernel knows of a package.
type library struct {
	declarations string // of types and constants
	routines     map[string]routine
}

var known = sync.OnceValue(func() map[string]library {
	return map[string]library{gpuPath: gpuLibrary(), "math": mathLibrary(), "math/bits": bitsLibrary(), "cmp": {declarations: ordered}}
})

const ordered = `type Ordered interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr | ~float32 | ~float64 | ~string
}`

func gpuLibrary() library {
	r := map[string]routine{
		"Thread.Lane":     {"() int", "go::lane()", false},
		"Thread.Sync":     {"()", "__syncthreads()", true},
		"Thread.SyncWarp": {"()", "__syncwarp()", true},
		"Thread.Fence":    {"()", "__threadfence()", true},
		"Thread.Ballot":   {"(bool) uint32", "__ballot_sync(0xffffffff, $0)", true},
		"Thread.Any":      {"(bool) bool", "bool(__any_sync(0xffffffff, $0))", true},
		"Thread.All":      {"(bool) bool", "bool(__all_sync(0xffffffff, $0))", true},
		"Shared":          {"[T any](Thread, int) []T", "", false},
		"Printf":          {"(string, ...any)", "", true},
		"Load4":           {"[T ~float32 | ~int32 | ~uint32]([]T, int) [4]T", "go::load4<$T>($0, $1)", false},
		"Store4":          {"[T ~float32 | ~int32 | ~uint32]([]T, int, [4]T)", "go::store4<$T>($0, $1, $2)", true},
		"AtomicAdd":       {"[T Number](*T, T) T", "go::atomic_add<$T>($0, $1)", true},
		"AtomicSwap":      {"[T Number](*T, T) T", "go::atomic_swap<$T>($0, $1)", true},
		"AtomicLoad":      {"[T Number](*T) T", "go::atomic_load<$T>($0)", true},
		"AtomicCAS":       {"[T Integer](*T, T, T) T", "go::atomic_cas<$T>($0, $1, $2)", true},
		"AtomicMin":       {"[T Integer](*T, T) T", "atomicMin($0, $T($1))", true},
		"AtomicMax":       {"[T Integer](*T, T) T", "atomicMax($0, $T($1))", true},
		"Pow":             {"(float32, float32) float32", "powf($0, $1)", false},
		"Atan2":           {"(float32, float32) float32", "atan2f($0, $1)", false},
		"FMA":             {"(float32, float32, float32) float32", "fmaf($0, $1, $2)", false},
		"Abs":             {"(float32) float32", "fabsf($0)", false},
	}
	for _, name := range strings.Fields("Ceil Floor Round Trunc Sqrt Rsqrt Exp Exp2 Log Log2 Sin Cos Tan Tanh Erf") {
		r[name] = routine{"(float32) float32", strings.ToLower(name) + "f($0)", false}
	}
	for _, name := range strings.Fields("And Or Xor") {
		r["Atomic"+name] = routine{"[T Integer](*T, T) T", "go::atomic_" + strings.ToLower(name) + "<$T>($0, $1)", true}
	}
	for name, c := range map[string]string{"": "", "Down": "_down", "Up": "_up", "Xor": "_xor"} {
		r["Shuffle"+name] = routine{"[T Number](Thread, T, int) T", "__shfl" + c + "_sync(0xffffffff, $T($1), int32($2) & 31)", true}
	}
	for name, variable := range dimensions {
		r["Thread."+name] = routine{"() Dim", fmt.Sprintf("$R{%[1]s.x, %[1]s.y, %[1]s.z}", variable), false}
	}
	for suffix, axis := range map[string]string{"": "x", "Y": "y", "Z": "z"} {
		r["Thread.Index"+suffix] = routine{"() int", fmt.Sprintf("(int64(blockIdx.%[1]s) * blockDim.%[1]s + threadIdx.%[1]s)", axis), false}
		r["Thread.Stride"+suffix] = routine{"() int", fmt.Sprintf("(int64(gridDim.%[1]s) * blockDim.%[1]s)", axis), false}
	}
	return library{`
		const WarpSize = 32
		type Thread struct{ state *int }
		type Dim struct{ X, Y, Z int }
		type Integer interface{ ~int | ~int32 | ~int64 | ~uint | ~uint32 | ~uint64 }
		type Number interface{ Integer | ~float32 | ~float64 }`, r}
}

// dimensions gives CUDA's variable for each method of Thread that returns a Dim.
var dimensions = map[string]string{"ThreadIdx": "threadIdx", "BlockIdx": "blockIdx", "BlockDim": "blockDim", "GridDim": "gridDim"}

func mathLibrary() library {
	const one, two = "(float64) float64", "(float64, float64) float64"
	r := map[string]routine{}
	for _, name := range strings.Fields("Acos Acosh Asin Asinh Atan Atanh Cbrt Ceil Cos Cosh Erf Erfc Erfinv Erfcinv Exp Exp2 Expm1 Floor Log Log10 Log1p Log2 Logb Round Sin Sinh Sqrt Tan Tanh Trunc") {
		r[name] = routine{signature: one, text: strings.ToLower(name) + "($0)"}
	}
	for _, name := range strings.Fields("Atan2 Copysign Hypot Pow Remainder") {
		r[name] = routine{signature: two, text: strings.ToLower(name) + "($0, $1)"}
	}
	for name, f := range map[string][2]string{
		"Abs": {one, "fabs($0)"}, "Gamma": {one, "tgamma($0)"}, "RoundToEven": {one, "rint($0)"},
		"Mod": {two, "fmod($0, $1)"}, "Dim": {two, "go::dim($0, $1)"}, "Min": {two, "go::math_min($0, $1)"}, "Max": {two, "go::math_max($0, $1)"},
		"Nextafter":       {two, "go::next_after($0, $1)"},
		"FMA":             {"(float64, float64, float64) float64", "fma($0, $1, $2)"},
		"Inf":             {"(int) float64", "go::inf($0)"},
		"NaN":             {"() float64", "__longlong_as_double(0x7ff8000000000001)"},
		"IsInf":           {"(float64, int) bool", "go::is_inf($0, $1)"},
		"IsNaN":           {"(float64) bool", "bool(isnan($0))"},
		"Signbit":         {"(float64) bool", "bool(signbit($0))"},
		"Ldexp":           {"(float64, int) float64", "go::ldexp($0, $1)"},
		"Frexp":           {"(float64) (float64, int)", "go::frexp($0)"},
		"Modf":            {"(float64) (float64, float64)", "go::modf($0)"},
		"Sincos":          {"(float64) (float64, float64)", "go::sincos($0)"},
		"Float32bits":     {"(float32) uint32", "__float_as_uint($0)"},
		"Float32frombits": {"(uint32) float32", "__uint_as_float($0)"},
		"Float64bits":     {"(float64) uint64", "uint64(__double_as_longlong($0))"},
		"Float64frombits": {"(uint64) float64", "__longlong_as_double($0)"},
	} {
		r[name] = routine{signature: f[0], text: f[1]}
	}
	constants := `const (
		E = 2.71828182845904523536028747135266249775724709369995957496696763
		Pi = 3.14159265358979323846264338327950288419716939937510582097494459
		Phi = 1.61803398874989484820458683436563811772030917980576286213544862
		Sqrt2 = 1.41421356237309504880168872420969807856967187537694807317667974
		SqrtE = 1.64872127070012814684865078781416357165377610071014801157507931
		SqrtPi = 1.77245385090551602729816748334114518279754945612238712821380779
		SqrtPhi = 1.27201964951406896425242246173749149171560804184009624861664038
		Ln2 = 0.693147180559945309417232121458176568075500134360255254120680009
		Ln10 = 2.30258509299404568401799145468436420760110148862877297603332790
		Log2E, Log10E = 1 / Ln2, 1 / Ln10
		MaxFloat32, SmallestNonzeroFloat32 = 0x1.fffffep127, 0x1p-149
		MaxFloat64, SmallestNonzeroFloat64 = 0x1.fffffffffffffp1023, 0x1p-1074
	`
	for suffix, bits := range widths {
		constants += fmt.Sprintf("MaxInt%[1]s, MinInt%[1]s, MaxUint%[1]s = 1<<%[2]d - 1, -1<<%[2]d, 1<<%[3]d - 1\n", suffix, bits-1, bits)
	}
	return library{constants + ")", r}
}

// widths gives the bits of int and uint with each suffix.
var widths = map[string]int{"": 64, "8": 8, "16": 16, "32": 32, "64": 64}

func bitsLibrary() library {
	r := map[string]routine{}
	for suffix, bits := range widths {
		add := func(name, signature, c, args string) {
			r[name+suffix] = routine{signature: strings.ReplaceAll(signature, "U", "uint"+suffix), text: fmt.Sprintf("go::%s<uint%d>(%s)", c, bits, args)}
		}
		add("Len", "(U) int", "bit_len", "$0")
		add("LeadingZeros", "(U) int", "leading_zeros", "$0")
		add("TrailingZeros", "(U) int", "trailing_zeros", "$0")
		add("OnesCount", "(U) int", "ones_count", "$0")
		add("Reverse", "(U) U", "reverse", "$0")
		add("RotateLeft", "(U, int) U", "rotate_left", "$0, $1")
		if bits >= 16 {
			add("ReverseBytes", "(U) U", "reverse_bytes", "$0")
		}
		if bits >= 32 {
			add("Add", "(U, U, U) (U, U)", "add_carry", "$0, $1, $2")
			add("Sub", "(U, U, U) (U, U)", "sub_borrow", "$0, $1, $2")
			add("Mul", "(U, U) (U, U)", "mul_wide", "$0, $1")
			add("Div", "(U, U, U) (U, U)", "div_wide", "$0, $1, $2")
			add("Rem", "(U, U, U) U", "rem_wide", "$0, $1, $2")
		}
	}
	return library{"const UintSize = 64", r}
}

// libraries imports the known packages.
type libraries struct{}

func (libraries) Import(name string) (*types.Package, error) {
	lib, ok := known()[name]
	if !ok {
		return nil, errors.New("a kernel cannot use it")
	}
	text := "package " + path.Base(name) + "\n" + lib.declarations + "\n"
	for name, r := range lib.routines {
		if receiver, method, ok := strings.Cut(name, "."); ok {
			name = "(" + receiver + ") " + method
		}
		text += "func " + name + r.signature + " { panic(0) }\n"
	}
	fset := token.NewFileSet()
	f, err := parser.ParseFile(fset, name, text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	return (&types.Config{IgnoreFuncBodies: true}).Check(name, fset, []*ast.File{f}, nil)
}

// routineOf returns the routine that fn is, if it is one.
func (p *pkg) routineOf(fn *types.Func) (routine, bool) {
	if fn.Pkg() == nil || fn.Pkg() == p.types {
		return routine{}, false
	}
	name := fn.Name()
	if fn.Signature().Recv() != nil {
		name = "Thread." + name
	}
	r, ok := known()[fn.Pkg().Path()].routines[name]
	return r, ok
}

func isThread(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == "Thread" && named.Obj().Pkg().Path() == gpuPath
}
