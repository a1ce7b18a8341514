package gokernel

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// unsigned returns an integer as one whose sums and products wrap.
func (c code) unsigned(n number) code {
	switch {
	case n.wraps():
		return c
	case c.wide != nil:
		return *c.wide
	case c.constant && constant.Sign(c.value) >= 0 && n.bits == 64:
		return primary("%sull", c.text)
	case c.constant && constant.Sign(c.value) >= 0:
		return primary("%su", c.text)
	}
	return cast(n.word(), c)
}

// narrowed converts the result of unsigned arithmetic back.
func narrowed(wide code, n number) code {
	if n.wraps() {
		return wide
	}
	c := cast(n.name, wide)
	if n.signed && n.bits == 16 {
		c = cast("go::wrap16", wide)
	}
	c.wide = &wide
	return c
}

// widened gives arithmetic on CUDA's indices, which starts with a conversion to int64, its unsigned form.
func widened(c code) code {
	c.wide = &code{text: "u" + c.text, prec: c.prec}
	return c
}

// unpromoted converts back a result that C++ has made an int of.
func unpromoted(c code, n number) code {
	if n.bits < 32 {
		return cast(n.name, c)
	}
	return c
}

// typed gives a constant its full width, where nothing else in an operation has it.
func (c code) typed(n number) code {
	if c.constant && !n.wraps() {
		return cast(n.name, c)
	}
	return c
}

func (f *function) binary(e *ast.BinaryExpr) code {
	a := f.value(e.X, f.typeOf(e.Y))
	switch e.Op {
	case token.LAND, token.LOR:
		return f.shortCircuit(e.Op, a, func() code { return f.expr(e.Y) })
	case token.EQL, token.NEQ:
		typ := f.typeOf(e.X)
		if f.isNil(e.X) {
			typ = f.typeOf(e.Y)
		}
		return f.equality(e.Op, a, f.value(e.Y, typ), typ)
	case token.LSS, token.LEQ, token.GTR, token.GEQ:
		return infix(e.Op, a, f.expr(e.Y))
	}
	return f.arithmetic(e.Op, a, f.expr(e.Y), numberOf(f.typeOf(e)))
}

func (f *function) equality(op token.Token, a, b code, typ types.Type) code {
	switch typ.Underlying().(type) {
	case *types.Slice: // one of them is nil
		return infix(op, primary("%s.ptr", a.under(precPrimary)), primary("%s.ptr", b.under(precPrimary)))
	case *types.Array, *types.Struct:
		if f.needEquality(typ); op == token.NEQ {
			return prefix("!", infix(token.EQL, a, b))
		}
	}
	return infix(op, a, b)
}

// arithmetic returns a op b, whose result is an n.
func (f *function) arithmetic(op token.Token, a, b code, n number) code {
	if n.float {
		c := infix(op, a, b)
		if op == token.MUL {
			c.factors = []code{a, b}
		}
		return c
	}
	if a.constant && b.constant { // as they can be where the type is a parameter
		a = a.typed(n)
	}
	switch op {
	case token.ADD, token.SUB, token.MUL:
		switch {
		case op == token.SUB && a.is(0), op == token.MUL && a.is(-1):
			return negated(b, n)
		case op == token.MUL && b.is(-1):
			return negated(a, n)
		}
		if b.wide != nil { // otherwise C++ makes b unsigned by itself
			b = *b.wide
		}
		return narrowed(infix(op, a.unsigned(n), b), n)
	case token.QUO, token.REM:
		if b.constant && constant.Sign(b.value) > 0 {
			return unpromoted(infix(op, a, b), n)
		}
		return primary("go::%s<%s>(%s, %s)", map[token.Token]string{token.QUO: "div", token.REM: "rem"}[op], n.name, a.text, b.text)
	case token.SHL, token.SHR:
		return shift(op, a, b, n)
	case token.AND_NOT:
		op, b = token.AND, prefix("~", b.typed(n))
	}
	return unpromoted(infix(op, a, b), n)
}

func (c code) is(v int64) bool {
	return c.value != nil && constant.Compare(c.value, token.EQL, constant.MakeInt64(v))
}

func negated(x code, n number) code {
	if x = prefix("-", x.unsigned(n)); n.bits == 32 && !n.float {
		x = cast("go::apart", x)
	}
	return narrowed(x, n)
}

func shift(op token.Token, a, count code, n number) code {
	if count.constant {
		by, exact := constant.Uint64Val(constant.ToInt(count.value))
		if !exact || by > 64 {
			by = 64
		}
		if count = primary("%d", by); by < uint64(n.bits) && op == token.SHL {
			return narrowed(infix(op, a.unsigned(n), count), n)
		} else if by < uint64(n.bits) {
			return unpromoted(infix(op, a, count), n)
		}
	}
	return primary("go::%s<%s>(%s, %s)", map[token.Token]string{token.SHL: "shl", token.SHR: "shr"}[op], n.name, a.text, count.text)
}

func (f *function) unary(e *ast.UnaryExpr) code {
	if _, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok && e.Op == token.AND {
		refuse(e, "the address of a literal allocates. Put the value in a variable, and take the address of that")
	}
	x, n := f.expr(e.X), numberOf(f.typeOf(e))
	switch e.Op {
	case token.AND:
		return prefix("&", x)
	case token.NOT:
		return prefix("!", x)
	case token.SUB:
		return negated(x, n)
	case token.XOR:
		return unpromoted(prefix("~", x.typed(n)), n)
	}
	return x
}

// convert translates a conversion.
func (f *function) convert(e ast.Expr, to types.Type) code {
	name, from, n := f.typeName(to, e), f.typeOf(e), numberOf(to)
	if v := f.info.Types[e].Value; v != nil { // to a type parameter
		return f.literal(v, to, e)
	}
	x := f.value(e, to)
	switch a := arrayOf(to); {
	case a != nil && is[*types.Slice](from):
		if x = primary("go::as_array<%d>(%s)", a.Len(), x.text); is[*types.Array](to) {
			return cast(name, prefix("*", x))
		}
		return x
	case n.float && n == numberOf(from) && x.factors != nil:
		// Go lets a product be fused with a sum, as the compiler does by default, unless a conversion is between them.
		return primary("__%cmul_rn(%s, %s)", name[0], x.factors[0].text, x.factors[1].text)
	case n.float && n == numberOf(from):
		return cast("go::rounded", x)
	case n.name == "int16" && n != numberOf(from) && !numberOf(from).float:
		return cast("go::wrap16", cast("uint32", x))
	case n.bits > 0 && n != numberOf(from):
		return cast(name, x)
	}
	return x
}
