package gokernel

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// function is one instance of a Go function, and the state of its translation.
type function struct {
	*translation
	node     ast.Node // an *ast.FuncDecl or *ast.FuncLit
	body     *ast.BlockStmt
	sig      *types.Signature
	bindings bindings

	name, head string
	out        []line
	callees    []*function
	effects    bool // it writes memory that is not its own, or waits for other threads
	recursive  bool // it is called before its translation has ended
	recurses   bool // it is recursive, or calls a function that recurses
	done       bool
	// A function that calls gpu.Shared, itself or through others, is written out for each call of it.
	shares bool
	caller *function
	site   placed

	depth             int
	at                token.Pos // of the statement being translated
	vars              map[types.Object]string
	scope             []string
	inScope, everUsed map[string]bool
	labels            map[string]bool
	targets           []*target
	order             order
	sharedName        string // of the variable that is being given a value
}

// line is a line of C++, and the Go that it came from.
type line struct {
	pos   token.Pos
	depth int
	text  string
}

// maxFunctions ends a generic function that calls itself with ever larger types.
const maxFunctions = 2000

func (t *translation) newFunction(node ast.Node, name string, b bindings) *function {
	if len(t.functions) == maxFunctions {
		refuse(node, "the kernel calls more than %d functions, which is the limit", maxFunctions)
	}
	f := &function{
		translation: t, node: node, sig: t.signatureOf(node), bindings: b, name: t.global(name),
		vars: map[types.Object]string{}, inScope: map[string]bool{}, everUsed: map[string]bool{}, labels: map[string]bool{},
	}
	if decl, ok := node.(*ast.FuncDecl); ok {
		f.body = decl.Body
	} else {
		f.body = node.(*ast.FuncLit).Body
	}
	t.functions = append(t.functions, f)
	return f
}

// instance returns the translation of a function of the package, for some type arguments.
func (f *function) instance(fn *types.Func, args []types.Type, at placed) *function {
	decl := f.decls[fn.Origin()]
	if decl == nil {
		refuse(at, "%s has no body in Go. Write it in Go, in the kernel's package", fn.Name())
	}
	sig, name := f.signatureOf(decl), fn.Name()
	params := sig.TypeParams()
	if sig.Recv() != nil {
		params, name = sig.RecvTypeParams(), namedOf(sig.Recv().Type()).Obj().Name()+"_"+name
	}
	b := bind(params, args)
	var callee *function
	if i := slices.IndexFunc(f.functions[1:], func(g *function) bool {
		return g.node == decl && g.bindings.equal(b) && (!g.shares || !g.done || g.caller == f && g.site == at)
	}); i >= 0 {
		callee = f.functions[1+i]
	} else {
		callee = f.newFunction(decl, instanceName(name, args), b)
		callee.caller, callee.site = f, at
		callee.translate()
	}
	f.shares = f.shares || callee.shares
	if !callee.done {
		callee.recursive, callee.recurses, callee.effects = true, true, true
	}
	f.recurses = f.recurses || callee.recurses
	if !slices.Contains(f.callees, callee) {
		f.callees = append(f.callees, callee)
	}
	return callee
}

// namedOf returns the type that a receiver is or points to.
func namedOf(receiver types.Type) *types.Named {
	if p, ok := types.Unalias(receiver).(*types.Pointer); ok {
		receiver = p.Elem()
	}
	named, _ := types.Unalias(receiver).(*types.Named)
	return named
}

func (f *function) isKernel() bool { return f == f.functions[0] }

func (f *function) translate() {
	f.screen()
	f.at = f.node.Pos()
	vars := slices.Collect(f.sig.Params().Variables())
	if f.sig.Recv() != nil {
		vars = slices.Insert(vars, 0, f.sig.Recv())
	}
	results := f.resultsName(f.bindings.apply(f.sig.Results()).(*types.Tuple), f.node)
	var params []string
	for _, v := range vars {
		params = append(params, f.declaration(v, f.node))
	}
	if f.head = fmt.Sprintf("__device__ %s %s(%s)", results, f.name, strings.Join(params, ", ")); f.isKernel() {
		f.head = fmt.Sprintf("__global__ void %s(%s)", f.name, strings.Join(params[1:], ", "))
	}
	f.block(f.head+" {", func() {
		if f.isKernel() {
			f.emit("%s;", params[0])
		}
		for v := range f.sig.Results().Variables() {
			if v.Name() != "" {
				f.emit("%s = {};", f.declaration(v, f.node))
			}
		}
		f.statements(f.body.List)
		f.at = f.body.Rbrace
	})
	if f.refuseEscapes(); f.recursive && f.shares {
		refuse(f.node, "a recursive function cannot call gpu.Shared. Call that once, and pass the slice")
	}
	f.done = true
}

// declaration names a variable, and returns its C++ type and that name.
func (f *function) declaration(v types.Object, at placed) string {
	typ, name := f.typeName(f.bindings.apply(v.Type()), at), v.Name()
	if name == "" || name == "_" {
		name = "unnamed"
	}
	f.vars[v] = f.local(name)
	return typ + " " + f.vars[v]
}

func (f *function) emit(format string, args ...any) {
	f.out = append(f.out, line{f.at, f.depth, fmt.Sprintf(format, args...)})
}

// block writes a line that ends in a brace, what body writes, and the closing brace.
func (f *function) block(opening string, body func()) {
	f.emit("%s", opening)
	f.depth++
	f.scoped(body)
	f.depth--
	f.emit("}")
}

// capture returns the lines that write would have written.
func (f *function) capture(write func()) []line {
	before := len(f.out)
	write()
	lines := slices.Clone(f.out[before:])
	f.out = f.out[:before]
	return lines
}

// replay writes captured lines at the current depth.
func (f *function) replay(lines []line) {
	for _, l := range lines {
		f.out = append(f.out, line{l.pos, l.depth - lines[0].depth + f.depth, l.text})
	}
}

// typeOf returns the type of an expression in this instance.
func (f *function) typeOf(e ast.Expr) types.Type {
	t := f.info.TypeOf(e)
	if t == nil {
		return types.Typ[types.Invalid]
	}
	return f.bindings.apply(t)
}
