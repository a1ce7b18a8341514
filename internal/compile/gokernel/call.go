package gokernel

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"
)

// callee is what a call calls: a function, a method or one of Go's built-ins.
type callee struct {
	builtin  string
	fn       *types.Func
	typeArgs []types.Type
	receiver ast.Expr
	path     []int // from the receiver to the embedded field that has the method
}

func (f *function) calleeOf(call *ast.CallExpr) (c callee) {
	fun := ast.Unparen(call.Fun)
	switch indexed := fun.(type) {
	case *ast.IndexExpr:
		fun = ast.Unparen(indexed.X)
	case *ast.IndexListExpr:
		fun = ast.Unparen(indexed.X)
	}
	id, _ := fun.(*ast.Ident)
	if e, ok := fun.(*ast.SelectorExpr); ok {
		if s := f.info.Selections[e]; s != nil {
			return f.methodOf(e, s)
		}
		id = e.Sel
	}
	switch object := f.info.Uses[id].(type) {
	case *types.Builtin:
		c.builtin = object.Name()
	case *types.Func:
		c.fn, c.typeArgs = object, f.bindings.applyAll(f.info.Instances[id].TypeArgs)
	default:
		f.typeName(f.typeOf(call.Fun), call)
	}
	return c
}

// methodOf looks a method up afresh, since the receiver's type may have been a parameter.
func (f *function) methodOf(e *ast.SelectorExpr, s *types.Selection) callee {
	if s.Kind() != types.MethodVal {
		refuse(e, "a kernel has no function values. Call a method on its receiver, as in x.Method()")
	}
	f.typeName(f.typeOf(e.X), e.X)
	object, path, _ := types.LookupFieldOrMethod(f.typeOf(e.X), true, s.Obj().Pkg(), e.Sel.Name)
	fn := object.(*types.Func)
	typeArgs := slices.Collect(namedOf(fn.Signature().Recv().Type()).TypeArgs().Types())
	return callee{fn: fn, typeArgs: typeArgs, receiver: e.X, path: path[:len(path)-1]}
}

func (f *function) hasEffects(call *ast.CallExpr) bool {
	if f.info.Types[call.Fun].IsType() || f.info.Types[call].Value != nil {
		return false
	}
	c := f.calleeOf(call)
	if c.fn == nil {
		return c.builtin == "copy" || c.builtin == "clear"
	}
	if r, ok := f.routineOf(c.fn); ok {
		return r.effects
	}
	return f.instance(c.fn, c.typeArgs, call).effects
}

func (f *function) call(call *ast.CallExpr) code {
	if f.info.Types[call.Fun].IsType() {
		return f.convert(call.Args[0], f.typeOf(call.Fun))
	}
	f.effects = f.hasEffects(call) || f.effects
	c := f.calleeOf(call)
	if c.fn == nil {
		return f.builtin(c.builtin, call)
	}
	var receiver []code
	if c.receiver != nil {
		receiver = []code{f.receiver(c)}
	}
	r, isRoutine := f.routineOf(c.fn)
	switch {
	case !isRoutine:
		args := texts(append(receiver, f.arguments(call)...))
		return f.ordered(call, f.instance(c.fn, c.typeArgs, call).called(args))
	case c.fn.Name() == "Shared":
		return f.shared(call, c.typeArgs[0])
	case c.fn.Name() == "Printf":
		return f.printf(call)
	case strings.HasPrefix(c.fn.Name(), "Atomic"):
		if p, ok := ast.Unparen(call.Args[0]).(*ast.UnaryExpr); ok && f.variableOf(p.X) != nil {
			refuse(call, "%s is the thread's own, and a GPU has atomics only for arguments and gpu.Shared. Use one of those, or plain arithmetic", types.ExprString(p.X))
		}
	}
	var pairs []string
	for i, arg := range f.arguments(call) {
		pairs = append(pairs, fmt.Sprint("$", i), arg.text)
	}
	if len(c.typeArgs) > 0 {
		pairs = append(pairs, "$T", f.typeName(c.typeArgs[0], call))
	}
	if strings.Contains(r.text, "$R") {
		pairs = append(pairs, "$R", f.typeName(f.typeOf(call), call))
	}
	result := primary("%s", strings.NewReplacer(pairs...).Replace(r.text))
	if inner, isSum := strings.CutPrefix(result.text, "("); isSum {
		result = widened(code{text: strings.TrimSuffix(inner, ")"), prec: precSum})
	}
	if !r.effects && len(call.Args) == 0 {
		return result
	}
	return f.ordered(call, result)
}

// called returns a call of the function.
func (f *function) called(args []string) code {
	call := primary("%s(%s)", f.name, strings.Join(args, ", "))
	switch {
	case !f.recurses:
		return call
	case f.sig.Results().Len() == 0:
		return primary("(%s, go::may_part())", call.text)
	}
	return primary("go::may_part(%s)", call.text)
}

func (f *function) arguments(call *ast.CallExpr) []code {
	var want []types.Type
	for v := range f.info.TypeOf(call.Fun).(*types.Signature).Params().Variables() {
		want = append(want, f.bindings.apply(v.Type()))
	}
	return f.values(call.Args, want)
}

// receiver takes the address of a method's receiver, or follows it, as the method needs.
func (f *function) receiver(c callee) code {
	r, typ := f.field(f.expr(c.receiver), f.typeOf(c.receiver), c.path, c.receiver)
	switch has, needs := is[*types.Pointer](typ), is[*types.Pointer](c.fn.Signature().Recv().Type()); {
	case needs && !has:
		return prefix("&", r)
	case has && !needs:
		return deref(r)
	}
	return r
}

func (f *function) builtin(name string, call *ast.CallExpr) code {
	switch name {
	case "len", "cap":
		x := f.expr(call.Args[0])
		if a := arrayOf(f.typeOf(call.Args[0])); a != nil {
			return primary("((void)%s, int64(%d))", x.under(precUnary), a.Len())
		}
		return f.ordered(call, primary("%s.%s", x.under(precPrimary), name))
	case "min", "max":
		typ, args := f.typeName(f.typeOf(call), call), f.arguments(call)
		result := args[0]
		for _, arg := range args[1:] {
			result = primary("go::%s<%s>(%s, %s)", name, typ, result.text, arg.text)
		}
		return f.ordered(call, result)
	case "copy", "clear":
		if s, ok := f.typeOf(call.Args[0]).Underlying().(*types.Slice); ok && name == "copy" && holdsPointer(s.Elem()) {
			refuse(call, "a kernel cannot copy slices or pointers, since they might outlive what they point to. Assign the array that holds them")
		}
		return f.ordered(call, primary("go::%s(%s)", name, strings.Join(texts(f.arguments(call)), ", ")))
	case "panic":
		return primary("go::panic(%s)", quoted(strings.ReplaceAll("panic: "+f.constantString(call.Args[0], "the value of a panic"), "%", "%%")))
	case "make", "append":
		refuse(call, "%s allocates, which a kernel cannot. Use an array, gpu.Shared, or a slice that the launch passes", name)
	case "new":
		refuse(call, "new allocates, which a kernel cannot. Declare a variable, and take its address")
	case "print", "println":
		refuse(call, "a kernel cannot call %s. Print with gpu.Printf", name)
	case "recover":
		refuse(call, "a kernel cannot recover. A panic ends the launch, and gpunb.Try returns it as an error")
	}
	for _, arg := range append(call.Args, call) {
		f.typeName(f.typeOf(arg), call)
	}
	refuse(call, "a kernel cannot call %s", name)
	return code{}
}

// constantString returns the text of what must be a constant string.
func (f *function) constantString(e ast.Expr, what string) string {
	v := f.info.Types[e].Value
	if v == nil || v.Kind() != constant.String {
		refuse(e, "in a kernel %s must be a constant string. Print numbers with gpu.Printf", what)
	}
	return constant.StringVal(v)
}

// maxStaticShared is the most bytes of shared memory that a kernel can declare.
const maxStaticShared = 48 << 10

// shared declares shared memory under the name of the variable that gets it, which findings then use.
func (f *function) shared(call *ast.CallExpr, elem types.Type) code {
	typ, name := f.typeName(elem, call), fresh(cmp.Or(f.sharedName, "shared"), func(name string) bool { return f.globals[name] || f.origin.Strides[name] != nil })
	for part := elem; ; part = arrayOf(part).Elem() {
		if f.origin.Strides[name] = slices.Insert(f.origin.Strides[name], 0, sizes.Sizeof(part)); !is[*types.Array](part) {
			break
		}
	}
	if len(call.Args) != 2 || holdsPointer(elem) {
		refuse(call, "shared memory holds numbers, and arrays and structs of them: write gpu.Shared[float32](t, n)")
	}
	f.expr(call.Args[0])
	f.shares = true
	size := f.expr(call.Args[1])
	if size.constant {
		if n, _ := constant.Int64Val(size.value); n < 1 || n > maxStaticShared/max(sizes.Sizeof(elem), 1) {
			refuse(call, "%d elements of %d bytes are not between 1 byte and %d, the limit for a constant size. For more, pass the size as an argument, and set the launch's Config.Shared",
				n, sizes.Sizeof(elem), maxStaticShared)
		}
		return primary("GO_SHARED(%s, %s, %s)", name, size.text, typ)
	}
	if f.dynamic != nil {
		refuse(call, "only one call of gpu.Shared in a kernel may have a size that is not a constant. Ask once for all, and slice that")
	}
	f.dynamic = call
	return primary("go::dynamic_shared(GO_DYNAMIC_SHARED(%s, %s), %s)", name, typ, size.text)
}
