// Package gokernel translates a Go function, and all that it calls, to CUDA C++.
//
// The C++ means what the Go does. Signed arithmetic is done unsigned, so that it wraps. Calls
// with effects are moved into statements of their own, since C++ leaves their order open. Generic
// functions are written out once for each set of type arguments. Slices, arrays and the operators that
// can panic come from go.cuh. Every line has a #line that names the Go it came from.
//
// What has no translation is refused at its line. Inside the package a refusal is a panic, which Translate recovers.
package gokernel

import (
	"cmp"
	_ "embed"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"io/fs"
	"reflect"
	"strings"

	"github.com/gpunb/toolkit/internal/cell"
	"github.com/gpunb/toolkit/internal/compile/source"
)

//go:embed go.cuh
var header string

// Options are the user's choices.
type Options struct {
	Unchecked bool  // leave out the tests of indices, divisors, shifts and pointers
	Source    fs.FS // holds the package's files, if not nil
	Cell      bool  // the file is a notebook's, whose own line numbers the user never sees
}

// translation is one kernel and what it needs.
type translation struct {
	*pkg
	Options
	globals   map[string]bool // the C++ names of types and functions
	functions []*function     // in the order of their first use, so the kernel is first
	structs   []*structure
	dynamic   ast.Node         // the call of Shared whose size is not a constant
	above     map[ast.Node]int // see linesAbove
	origin    source.Go
}

// refusal is something that a kernel cannot do.
type refusal struct {
	pos  token.Pos
	text string
}

// Error is a line that cannot be translated.
type Error struct {
	File   string
	Line   int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Reason) }

// placed is a piece of syntax, or something that one declares.
type placed interface{ Pos() token.Pos }

func refuse(at placed, format string, args ...any) {
	panic(refusal{at.Pos(), fmt.Sprintf(format, args...)})
}

// Translate returns the unit for a kernel. Its only kernel is named by Unit.Go.Entry.
func Translate(f any, opts Options) (unit source.Unit, err error) {
	c, err := identify(f)
	if err != nil {
		return unit, err
	}
	p, root, err := find(c, opts.Source)
	if err != nil {
		return unit, err
	}
	return p.translate(root, c.typ, opts)
}

func (p *pkg) translate(root ast.Node, typ reflect.Type, opts Options) (unit source.Unit, err error) {
	t := &translation{pkg: p, Options: opts, globals: map[string]bool{}, above: map[ast.Node]int{}}
	t.origin = source.Go{Name: "kernel", Type: typ, Lines: source.Lines{}, Strides: map[string][]int64{}}
	if decl, ok := root.(*ast.FuncDecl); ok {
		t.origin.Name = decl.Name.Name
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			file, line := t.place(r.pos)
			err = fmt.Errorf("%s cannot be a kernel: %w\n\t%s", t.origin.Name, &Error{file, line, r.text}, strings.TrimSpace(t.origin.Lines[file][line]))
		default:
			panic(r)
		}
	}()
	k := t.newFunction(root, t.origin.Name, p.typeArguments(root, typ))
	t.origin.Entry, t.origin.Params = "main::"+k.name, k.kernelParams()
	k.translate()
	t.origin.Recursive = k.recurses
	name, _ := t.place(root.Pos())
	return source.Unit{Name: name, Text: t.text(), Headers: map[string]string{source.GoHeader: header}, Go: &t.origin}, nil
}

// place returns the file and line that the user is shown, and keeps the text of the declaration there. In a notebook
// each function is a file, with the line numbers of its cell.
func (t *translation) place(pos token.Pos) (file string, line int) {
	at, decl := t.fset.Position(pos), t.declarationAt(pos)
	file, skipped := baseName(at.Filename), 0
	if t.Cell && at.Filename == t.fset.File(pos).Name() {
		file, skipped = titleOf(decl), t.linesAbove(decl)
	}
	if t.origin.Lines[file] == nil {
		t.origin.Lines[file] = map[int]string{}
	}
	if _, kept := t.origin.Lines[file][at.Line-skipped]; !kept {
		f := t.fset.File(pos)
		for n := f.PositionFor(decl.Pos(), false).Line; n <= f.PositionFor(decl.End(), false).Line; n++ {
			t.origin.Lines[file][f.Position(f.LineStart(n)).Line-skipped] = t.lines[f][n-1]
		}
	}
	return file, at.Line - skipped
}

// linesAbove returns how much lower a declaration is in GoNB's file than in its cell. If that is not found, it is taken to begin one.
func (t *translation) linesAbove(decl ast.Node) int {
	if n, known := t.above[decl]; known {
		return n
	}
	f := t.fset.File(decl.Pos())
	first, last, before := f.Line(decl.Pos()), f.Line(decl.End()), 0
	if titleOf(decl) == "func main" && last > first+2 && strings.TrimSpace(t.lines[f][first]) == "flag.Parse()" { // which GoNB makes of %%
		first, last, before = first+2, last-1, 1
	}
	text := strings.TrimRight(strings.Join(t.lines[f][first-1:last], "\n"), "\n\t ")
	t.above[decl] = first - cmp.Or(cell.Line(text), 1+before)
	return t.above[decl]
}

func titleOf(decl ast.Node) string {
	switch d := decl.(type) {
	case *ast.FuncDecl:
		if d.Recv.NumFields() > 0 {
			return "func " + strings.TrimPrefix(types.ExprString(d.Recv.List[0].Type), "*") + "." + d.Name.Name
		}
		return "func " + d.Name.Name
	case *ast.GenDecl:
		if spec, ok := d.Specs[0].(*ast.ValueSpec); ok {
			return "var " + spec.Names[0].Name
		}
	}
	return "declaration"
}

// text puts the unit together: types, then helpers before their callers, and the kernel last.
func (t *translation) text() string {
	var b strings.Builder
	if t.Unchecked {
		b.WriteString("#define GO_UNCHECKED\n")
	}
	fmt.Fprintf(&b, "#include %q\n\nnamespace main {\n\n", source.GoHeader)
	t.writeStructs(&b)
	for _, f := range t.functions {
		if f.recursive {
			fmt.Fprintf(&b, "%s;\n\n", f.head)
		}
	}
	written := map[*function]bool{}
	var write func(*function)
	write = func(f *function) {
		if written[f] {
			return
		}
		written[f] = true
		for _, callee := range f.callees {
			if !callee.recursive {
				write(callee)
			}
		}
		t.writeLines(&b, f.out)
	}
	for _, f := range t.functions[1:] {
		write(f)
	}
	write(t.functions[0])
	return b.String() + "} // namespace main\n"
}

func (t *translation) writeLines(b *strings.Builder, lines []line) {
	nextFile, next := "", 0
	for _, l := range lines {
		file, number := t.place(l.pos)
		if file != nextFile || number != next {
			fmt.Fprintf(b, "#line %d %q\n", number, file)
		}
		nextFile, next = file, number+1
		fmt.Fprintf(b, "%s%s\n", strings.Repeat("    ", l.depth), l.text)
	}
	b.WriteString("\n")
}
