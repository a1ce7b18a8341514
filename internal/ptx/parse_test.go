package ptx_test

import (
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/gpunb/toolkit/internal/ptx"
)

func sample(t testing.TB) string {
	b, err := os.ReadFile("testdata/sample.ptx")
	if err != nil {
		t.Fatal(err)
	}
	return string(b)
}

func TestParse(t *testing.T) {
	for _, text := range []string{sample(t), strings.ReplaceAll(sample(t), "\n", "\r\n")} {
		m, err := ptx.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		k := m.Funcs[2]
		at := func(name string) int {
			for i := range k.Body {
				if k.Body[i].Name() == name {
					return i
				}
			}
			t.Fatalf("no %s", name)
			return 0
		}
		load, inner := k.Body[at("ld.global.L1::no_allocate.v2.u32")], at("sub.s32")
		for name, c := range map[string][2]any{
			"files":             {m.Files, map[int]string{1: "ké.cu", 2: `a"b.h`}},
			"short initialiser": {*m.Vars[0], ptx.Var{Name: "g", Space: ptx.Global, Align: 4, Size: 16, Init: []byte{1, 0, 255}}},
			"pointers":          {m.Vars[1].Relocs, []ptx.Reloc{{Size: 8, Symbol: "g", Addend: 4}, {At: 8, Size: 8, Symbol: "twice"}}},
			"byte of a pointer": {m.Vars[2].Relocs, []ptx.Reloc{{At: 1, Size: 1, Shift: 8, Symbol: "g"}}},
			"floats":            {m.Vars[3].Init, []byte{0, 0, 0x80, 0x3f, 0, 0, 0, 0xbf}},
			"unsized":           {*m.Vars[4], ptx.Var{Name: "dyn", Space: ptx.Shared, Align: 16, Extern: true}},
			"declared":          {[]bool{m.Funcs[0].Defined, m.Funcs[1].Defined, k.Entry}, []bool{true, false, true}},
			"pointer parameter": {*k.Params[0], ptx.Var{Name: "p", Space: ptx.Param, Align: 8, Size: 8}},
			"negative offset":   {load.Args[1].Offset, int64(-8)},
			"sink":              {load.Args[0].Elems[1].Kind, ptx.Sink},
			"inlining":          {load.Loc, &ptx.Loc{File: 2, Line: 9, InlinedAt: &ptx.Loc{File: 2, Line: 4, InlinedAt: &ptx.Loc{File: 1, Line: 7}}}},
			"decimal":           {k.Body[at("mov.f32")].Args[1].As("f32"), uint64(math.Float32bits(-1.5e-3))},
			"shadowed register": {k.Regs[k.Body[inner].Args[0].Index], ptx.Type("s32")},
			"shadowed label":    {[]int{k.Body[inner+1].Args[0].Index, k.Body[at("bra.uni")].Args[0].Index}, []int{inner, len(k.Body) - 1}},
			"guard":             {k.Body[inner+1].Guard.Not, true},
			"table":             {k.Body[at("brx.idx")].Args[1].Elems[1], ptx.Operand{Kind: ptx.Label, Index: len(k.Body) - 1}},
		} {
			if !reflect.DeepEqual(c[0], c[1]) {
				t.Errorf("%s: got %+v, want %+v", name, c[0], c[1])
			}
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"\n\nnonsense":                                  `line 3: expected a declaration`,
		".entry k() { bra away; }":                      `no label "away"`,
		".entry k() { ret;":                             `expected "}"`,
		".entry k() {} .entry k() {}":                   "defined twice",
		".global .b8 a[2] = {1, 2, 3};":                 "too many",
		".global .b64 a[1099511627776][1099511627776];": "too large",
		".global .align 3 .b8 a;":                       "power of two",
		`.file 1 "open`:                                 "not closed",
		".entry k() " + strings.Repeat("{", 1e6):        "nested",
		".entry k() { a " + strings.Repeat("[", 1e6):    "nested",
	} {
		if _, err := ptx.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %q", text, err, want)
		}
	}
}

// checkInvariants fails unless text is refused, or parsed with all its references valid.
func checkInvariants(t *testing.T, text string) {
	m, err := ptx.Parse(text)
	if err != nil {
		return
	}
	for _, f := range m.Funcs {
		var check func(operands []ptx.Operand)
		check = func(operands []ptx.Operand) {
			for _, o := range operands {
				if o.Kind == ptx.Register && o.Index >= len(f.Regs) || o.Kind == ptx.Label && o.Index > len(f.Body) ||
					o.Kind == ptx.Variable && o.Var == nil || o.Kind == ptx.Address && len(o.Elems) == 0 {
					t.Fatalf("invalid operand %+v in\n%s", o, text)
				}
				check(o.Elems)
			}
		}
		for _, in := range f.Body {
			check(in.Args)
		}
	}
	for _, v := range m.Vars {
		if int64(len(v.Init)) > v.Size {
			t.Fatalf("%s overflows in\n%s", v.Name, text)
		}
	}
}

func TestDamagedText(t *testing.T) {
	text, r := sample(t), rand.New(rand.NewPCG(1, 1))
	for n := range len(text) {
		checkInvariants(t, text[:n])
		for range 4 {
			from := r.IntN(len(text) - 20)
			checkInvariants(t, text[:n]+text[from:from+r.IntN(20)]+text[min(n+r.IntN(10), len(text)):])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(checkInvariants)
}
