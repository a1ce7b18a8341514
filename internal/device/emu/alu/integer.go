package alu

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gpunb/toolkit/internal/ptx"
)

// intType is an integer type of up to 64 bits.
type intType struct {
	bits   uint64
	signed bool
}

func intTypeOf(t ptx.Type) intType { return intType{uint64(t.Bits()), t.Signed()} }

// extend widens a value of the type to 64 bits.
func (t intType) extend(a uint64) uint64 {
	spare := (64 - t.bits) & 63
	if t.signed {
		return uint64(int64(a<<spare) >> spare)
	}
	return a << spare >> spare
}

// order returns a shift and a mask such that a<<shift ^ mask sorts as a does.
func (t intType) order() (shift, mask uint64) { return (64 - t.bits) & 63, bit(t.signed) << 63 }

func (t intType) less(a, b uint64) bool {
	shift, mask := t.order()
	return a<<shift^mask < b<<shift^mask
}

// limits returns the type's least and greatest values.
func (t intType) limits() (int64, uint64) {
	if t.signed {
		return -1 << (t.bits - 1), ones(t.bits - 1)
	}
	return 0, ones(t.bits)
}

// clamp returns the value of the type that is nearest to a 64-bit one.
func (t intType) clamp(a uint64, signed bool) uint64 {
	least, greatest := t.limits()
	if signed && int64(a) < 0 {
		return uint64(max(int64(a), least))
	}
	return min(a, greatest)
}

// high returns the upper half of a product.
func (t intType) high(a, b uint64) uint64 {
	if t.bits < 64 {
		return t.extend(a) * t.extend(b) >> t.bits
	}
	hi, _ := bits.Mul64(a, b)
	if t.signed {
		hi -= a>>63*b + b>>63*a
	}
	return hi
}

// divide gives all ones for a divisor of zero, as the GPU does.
func (t intType) divide(a, b uint64) (quotient, remainder uint64) {
	a, b = t.extend(a), t.extend(b)
	switch {
	case b == 0:
		return math.MaxUint64, math.MaxUint64
	case t.signed:
		return uint64(int64(a) / int64(b)), uint64(int64(a) % int64(b))
	}
	return a / b, a % b
}

var s32 = intType{32, true}

func saturate32(a int64) uint64 { return s32.clamp(uint64(a), true) }

func integer(name string, m *mods, typ ptx.Type) Op {
	t := intTypeOf(typ)
	if out := m.flag("cc"); out || name == "addc" || name == "subc" || name == "madc" {
		return withCarry(name, m, t, out)
	}
	switch name {
	case "add":
		if m.flag("sat") {
			return op2(func(a, b uint64) uint64 { return saturate32(int64(int32(a)) + int64(int32(b))) })
		}
		return Op{Sources: 2, Func: Add}
	case "sub":
		if m.flag("sat") {
			return op2(func(a, b uint64) uint64 { return saturate32(int64(int32(a)) - int64(int32(b))) })
		}
		return Op{Sources: 2, Func: subtract}
	case "mul", "mad", "mul24", "mad24":
		return multiply(name, m, t)
	case "div":
		return op2(func(a, b uint64) uint64 { q, _ := t.divide(a, b); return q })
	case "rem":
		return op2(func(a, b uint64) uint64 { _, r := t.divide(a, b); return r })
	case "neg":
		return op1(func(a uint64) uint64 { return -a })
	case "abs":
		return op1(func(a uint64) uint64 { x := int64(t.extend(a)); return uint64(max(x, -x)) })
	case "min", "max":
		greatest, relu := name == "max", m.flag("relu")
		return op2(func(a, b uint64) uint64 {
			if t.less(a, b) == greatest {
				a = b
			}
			if relu && t.less(a, 0) {
				return 0
			}
			return a
		})
	case "sad":
		return op3(func(a, b, c uint64) uint64 {
			if t.less(a, b) {
				return c + b - a
			}
			return c + a - b
		})
	case "vabsdiff4":
		return byteDistances(m)
	case "dp4a", "dp2a":
		return dotProduct(name, m)
	}
	return bitwise(name, m, t)
}

// Add adds integers of any width.
func Add(d *Vec, s Src, n Span) { each2(d, s.A, s.B, n, func(a, b uint64) uint64 { return a + b }) }

func subtract(d *Vec, s Src, n Span) {
	each2(d, s.A, s.B, n, func(a, b uint64) uint64 { return a - b })
}

func mulLow(d *Vec, s Src, n Span) { each2(d, s.A, s.B, n, func(a, b uint64) uint64 { return a * b }) }

func madLow(d *Vec, s Src, n Span) {
	each3(d, s.A, s.B, s.C, n, func(a, b, c uint64) uint64 { return a*b + c })
}

func mulWideS32(d *Vec, s Src, n Span) {
	each2(d, s.A, s.B, n, func(a, b uint64) uint64 { return uint64(int64(int32(a)) * int64(int32(b))) })
}

func mulWideU32(d *Vec, s Src, n Span) {
	each2(d, s.A, s.B, n, func(a, b uint64) uint64 { return uint64(uint32(a)) * uint64(uint32(b)) })
}

func multiply(name string, m *mods, t intType) Op {
	half := m.take("lo", "hi", "wide")
	product := func(a, b uint64) uint64 { return t.extend(a) * t.extend(b) }
	switch {
	case half == "":
		return Op{}
	case name == "mul" && half == "lo":
		return Op{Sources: 2, Func: mulLow}
	case name == "mad" && half == "lo":
		return Op{Sources: 3, Func: madLow}
	case name == "mul" && half == "wide" && t == s32:
		return Op{Sources: 2, Func: mulWideS32}
	case name == "mul" && half == "wide" && t.bits == 32:
		return Op{Sources: 2, Func: mulWideU32}
	case name == "mul24", name == "mad24":
		narrow, shift := intType{24, t.signed}, 16*bit(half == "hi")
		product = func(a, b uint64) uint64 { return narrow.extend(a) * narrow.extend(b) >> shift }
	case half == "hi":
		product = t.high
	}
	switch {
	case name == "mul", name == "mul24":
		return op2(product)
	case m.flag("sat"):
		return op3(func(a, b, c uint64) uint64 { return saturate32(int64(int32(product(a, b))) + int64(int32(c))) })
	}
	return op3(func(a, b, c uint64) uint64 { return product(a, b) + c })
}

// withCarry decodes the extended-precision forms of add, sub and mad.
func withCarry(name string, m *mods, t intType, out bool) Op {
	in := name[len(name)-1] == 'c'
	sources, combine := 2, bits.Add64
	terms := func(a, b, _ uint64) (uint64, uint64) { return a, b }
	switch name {
	case "add", "addc":
	case "sub", "subc":
		combine = bits.Sub64
	case "mad", "madc":
		sources = 3
		terms = func(a, b, c uint64) (uint64, uint64) { return a * b, c }
		if m.take("lo", "hi") == "hi" {
			terms = func(a, b, c uint64) (uint64, uint64) { return t.high(a, b), c }
		}
	default:
		return Op{}
	}
	sum := func(a, b, c, carry uint64) (uint64, uint64) {
		x, y := terms(a, b, c)
		r, carry := combine(x&ones(t.bits), y&ones(t.bits), carry&bit(in))
		return r, (carry | r>>t.bits) & 1
	}
	return Op{
		Sources: sources, CarryIn: in, CarryOut: out,
		Func:   op4(func(a, b, c, d uint64) uint64 { r, _ := sum(a, b, c, d); return r }).Func,
		Second: op4(func(a, b, c, d uint64) uint64 { _, carry := sum(a, b, c, d); return carry }).Func,
	}
}

func dotProduct(name string, m *mods) Op {
	if len(m.types) != 2 {
		return Op{}
	}
	ta, tb := intType{8, m.types[0].Signed()}, intType{8, m.types[1].Signed()}
	var skip uint64
	if name == "dp2a" {
		ta.bits, skip = 16, 16*bit(m.take("lo", "hi") == "hi")
	}
	return op3(func(a, b, c uint64) uint64 {
		for i := range 32 / ta.bits {
			c += ta.extend(a>>(i*ta.bits)) * tb.extend(b>>(skip+i*8))
		}
		return c
	})
}

// byteDistances decodes the one video instruction that current GPUs have in hardware.
func byteDistances(m *mods) Op {
	if slices.ContainsFunc(m.types, func(t ptx.Type) bool { return t != "u32" }) {
		return Op{}
	}
	add := bit(m.flag("add"))
	return op3(func(a, b, c uint64) uint64 {
		c *= add
		for i := uint64(0); i < 32; i += 8 {
			x, y := a>>i&0xff, b>>i&0xff
			c += (max(x, y) - min(x, y)) << (i * (1 - add))
		}
		return c
	})
}
