package gokernel

import (
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/go/packages"

	"github.com/gpunb/toolkit/gpu"
	"github.com/gpunb/toolkit/internal/compile"
	"github.com/gpunb/toolkit/internal/compile/source"
)

const prologue = `package p
import ("fmt"; "math"; "strings"; "time"; "github.com/gpunb/toolkit/gpu")
var total int
const long = time.Second
type list struct { next *list; rest []int; cells [2]int }
func (l *list) all() []int { return l.cells[:] }
func same(p *int) *int { return p }
func sum(all ...int) int { return 0 }
`

// translated returns the unit for a kernel with the given body, on line 10, and further declarations.
func translated(t *testing.T, body, declarations string, opts Options) (source.Unit, error) {
	t.Helper()
	text := prologue + "func k(t gpu.Thread, x []int) {\n" + body + "\n}\n" + declarations
	p, err := load(fstest.MapFS{"k.go": {Data: []byte(text)}}, "k.go", "/cells/k.go")
	if err != nil {
		t.Fatal(err)
	}
	root := p.decls[p.types.Scope().Lookup("k").(*types.Func)]
	return p.translate(root, reflect.TypeFor[func(gpu.Thread, []int)](), opts)
}

func TestRefusalsGiveTheLineAndWhatToWrite(t *testing.T) {
	for body, want := range map[string]string{
		`m := map[int]int{}; x[0] = m[1]`:       "no maps. Index a slice",
		`s := "a"; x[0] = len(s)`:               "no strings",
		`for range "ab" {}`:                     "no strings",
		`x = make([]int, 3)`:                    "make allocates",
		`x = append(x, 3)`:                      "append allocates",
		`x = []int{1}`:                          "Write an array",
		`p := new(int); x[0] = *p`:              "new allocates",
		`p := &list{}; x = p.rest`:              "address of a literal",
		`go t.Sync()`:                           "goroutine",
		`defer t.Sync()`:                        "no defer",
		`var c chan int; x[0] = <-c`:            "no channels",
		`var v any = 1; _ = v`:                  "no interface values",
		`c := complex(1, float64(x[0])); _ = c`: "no complex",
		`func() {}()`:                           "no closures",
		`f := same; f(nil)`:                     "no function values",
		`f := t.Sync; f()`:                      "no function values",
		`total++`:                               "total is a variable of the package",
		`fmt.Println(1)`:                        "gpu.Printf",
		`println(1)`:                            "gpu.Printf",
		`x[0] = strings.Count("", "")`:          "cannot use strings.Count",
		`x[0] = int(long)`:                      "package other than",
		`_ = math.J0(1)`:                        "math.J0 is one of the few",
		`panic(x[0])`:                           "constant string",
		`gpu.Printf("%d", 1.5)`:                 "cannot print a float64 with %d",
		`gpu.Printf("%d %d", 1)`:                "no value for %d",
		`gpu.Printf("", 1)`:                     "no verb",
		`_ = gpu.Shared[int](t, 1<<20)`:         "Config.Shared",
		`_, _ = gpu.Shared[int](t, x[0]), gpu.Shared[int](t, x[1])`: "only one call",
		`{ var a [2]int; x = a[:] }`:                                "after its block has ended",
		`var p *int; { n := 1; p = same(&n) }; x[0] = *p`:           "after its block has ended",
		`{ var l list; y := l.all(); x = y }`:                       "after its block has ended",
		`for i, p := 0, same(nil); i < 2; i++ { p = &i; _ = p }`:    "after its block has ended",
		`var p *int; again: n := *p; p = &n; goto again`:            "after its block has ended",
		`type rec []rec; var r rec; x[0] = len(r)`:                  "refer to itself",
		`type p *[2]p; var r []p; x[0] = len(r)`:                    "refer to itself",
		`var own [2]int; gpu.AtomicAdd(&own[1], 1)`:                 "own[1] is the thread's own",
		`var l list; p := &l; p.rest = x`:                           "through another",
	} {
		_, err := translated(t, body, "", Options{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "k.go:10: ") || !strings.HasSuffix(err.Error(), body) {
			t.Errorf("%s: want %q at line 10, got: %v", body, want, err)
		}
	}
	for body, want := range map[string]string{"x[0] = sum(1, 2)": "k.go:8: a variadic", "x[0] = *fresh()": "k.go:12: this may point"} {
		if _, err := translated(t, body, "func fresh() *int { n := 1; return &n }", Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got: %v", body, want, err)
		}
	}
}

func TestEachFunctionOfANotebookCountsItsOwnLines(t *testing.T) {
	_, err := translated(t, "helper()", "func helper() {\n\ttotal++\n}", Options{Cell: true})
	if want := "func helper:2: total is"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("want %q, got: %v", want, err)
	}
}

// What the random kernels never write must be C++ too.
func TestOddDeclarationsCompile(t *testing.T) {
	unit, err := translated(t, `
		var a, b list
		a.next, a.rest = &b, x
		a.advance()
		type local struct{ _, _ int; list list; union struct{} }
		var l local
		var tree node[int]
		switch l := l; { default: x[0] = l.list.cells[0] + exp(tree.depth()) + even(3) }
		var p *[2]int = &a.cells
		for i := range p { x[i] = p[i] + len(p[:]) }
		for range 2 { goto again; again: }
		switch x[0] {}
		var _, _ = two()
		two()
		if (grid{}) == (grid{{1}, {2: 3}}) || a.next != nil && nil == a.rest { return }
		x[uint8(x[0])] = int(float32(1<<x[1]>>2.0&7*x[2]))
		x[0] = (*[1]int)(x)[0:][0:1:1][0] + t.BlockDim().X<<40 + t.Index()/t.Stride()`, `
		func (l *list) advance() { l.rest = l.rest[1:] }
		type node[T any] struct { left *node[T]; edge *edge[T]; value T }
		type edge[T any] struct { to node[T] }
		func (n *node[T]) depth() int { if n == nil { return 0 }; return 1 + n.left.depth() }
		type grid [2][3]int8
		func exp(int) (_ int) { return }
		func two() (a, _ int) { return }
		func even(n int) int { if n == 0 { return 1 }; return odd(n - 1) }
		func odd(n int) int { if n == 0 { return 0 }; return even(n - 1) }`, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := compile.Compile(compile.Request{Unit: unit, Arch: 90, Kernels: []string{""}}); err != nil {
		t.Fatalf("%v\n%s", err, unit.Text)
	}
}

func TestLibrariesAreAsGoDeclaresThem(t *testing.T) {
	actual, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, gpuPath, "math", "math/bits", "cmp")
	if err != nil || len(actual) != len(known()) {
		t.Fatal(actual, err)
	}
	for _, p := range actual {
		ours, err := libraries{}.Import(p.PkgPath)
		if err != nil {
			t.Fatal(err)
		}
		want, got := exportsOf(p.Types), exportsOf(ours)
		for name, object := range got {
			c, isConstant := object.(*types.Const)
			if want[name] == nil || shapeOf(object) != shapeOf(want[name]) || isConstant && !constant.Compare(c.Val(), token.EQL, want[name].(*types.Const).Val()) {
				t.Errorf("%v is really %v", object, want[name])
			}
		}
		for name := range want {
			if got[name] == nil && !slices.Contains(strings.Fields("Run Compare Less Or J0 J1 Jn Y0 Y1 Yn Ilogb Lgamma Nextafter32 Pow10"), name) {
				t.Errorf("a kernel lacks %s.%s, which the manual does not say", p.Name, name)
			}
		}
	}
}

func exportsOf(p *types.Package) map[string]types.Object {
	all := map[string]types.Object{}
	for _, name := range p.Scope().Names() {
		if object := p.Scope().Lookup(name); object.Exported() {
			all[name] = object
		}
	}
	if thread := all["Thread"]; thread != nil {
		for m := range thread.Type().(*types.Named).Methods() {
			if m.Exported() {
				all["Thread."+m.Name()] = m
			}
		}
	}
	return all
}

// shapeOf spells an object's type without the names of parameters.
func shapeOf(object types.Object) (text string) {
	sig, ok := object.Type().(*types.Signature)
	if isThread(object.Type()) {
		return "opaque"
	} else if !ok {
		return object.Type().Underlying().String()
	}
	for p := range sig.TypeParams().TypeParams() {
		text += p.Constraint().String() + ";"
	}
	for _, list := range []*types.Tuple{sig.Params(), sig.Results()} {
		for v := range list.Variables() {
			text += v.Type().String() + ","
		}
		text += "→"
	}
	return text
}
