package alu

import (
	"math"
	"math/bits"
)

func and(d *Vec, s Src, n Span) { each2(d, s.A, s.B, n, func(a, b uint64) uint64 { return a & b }) }
func or(d *Vec, s Src, n Span)  { each2(d, s.A, s.B, n, func(a, b uint64) uint64 { return a | b }) }
func xor(d *Vec, s Src, n Span) { each2(d, s.A, s.B, n, func(a, b uint64) uint64 { return a ^ b }) }

// Not inverts its source, be it a predicate or an integer.
func Not(d *Vec, s Src, n Span) { each1(d, s.A, n, func(a uint64) uint64 { return ^a }) }

func choose(d *Vec, s Src, n Span) {
	each3(d, s.A, s.B, s.C, n, func(a, b, c uint64) uint64 { return b ^ (a^b)&-(c&1) })
}

func shiftLeft(d *Vec, s Src, n Span) {
	each2(d, s.A, s.B, n, func(a, b uint64) uint64 { return a << uint32(b) })
}

func shiftRight(t intType) Func {
	spare := 64 - t.bits
	if t.signed {
		return func(d *Vec, s Src, n Span) {
			each2(d, s.A, s.B, n, func(a, b uint64) uint64 { return uint64(int64(a<<(spare&63)) >> (spare & 63) >> uint32(b)) })
		}
	}
	mask := ones(t.bits)
	return func(d *Vec, s Src, n Span) {
		each2(d, s.A, s.B, n, func(a, b uint64) uint64 { return a & mask >> uint32(b) })
	}
}

func bitwise(name string, m *mods, t intType) Op {
	all := ones(t.bits)
	switch name {
	case "and":
		return Op{Sources: 2, Func: and}
	case "or":
		return Op{Sources: 2, Func: or}
	case "xor":
		return Op{Sources: 2, Func: xor}
	case "not":
		return Op{Sources: 1, Func: Not}
	case "shl":
		return Op{Sources: 2, Func: shiftLeft}
	case "shr":
		return Op{Sources: 2, Func: shiftRight(t)}
	case "cnot":
		return op1(func(a uint64) uint64 { return bit(a&all == 0) })
	case "popc":
		return op1(func(a uint64) uint64 { return uint64(bits.OnesCount64(a & all)) })
	case "clz":
		return op1(func(a uint64) uint64 { return t.bits - uint64(bits.Len64(a&all)) })
	case "brev":
		return op1(func(a uint64) uint64 { return bits.Reverse64(a) >> (64 - t.bits) })
	case "bfind":
		return findBit(t, m.flag("shiftamt"))
	case "bfe":
		return op3(t.extractField)
	case "bfi":
		return op4(func(a, b, pos, length uint64) uint64 {
			pos, length = t.field(pos, length)
			field := ones(length) << pos
			return b&^field | a<<pos&field
		})
	case "bmsk":
		amount := shiftAmount(m)
		return op2(func(a, b uint64) uint64 { return ones(amount(b)) << amount(a) })
	case "szext":
		amount := shiftAmount(m)
		return op2(func(a, b uint64) uint64 { return t.extractField(a, 0, amount(b)) })
	case "shf":
		left, amount := m.take("l", "r") == "l", shiftAmount(m)
		return op3(func(a, b, c uint64) uint64 {
			if left {
				return (b<<32 | a&all) << amount(c) >> 32
			}
			return (b<<32 | a&all) >> amount(c)
		})
	case "fns":
		return op3(findNthSet)
	case "lop3":
		return op4(lookUpTable)
	case "prmt":
		return permute(m)
	}
	return Op{}
}

func shiftAmount(m *mods) func(uint64) uint64 {
	if m.take("clamp", "wrap") == "clamp" {
		return func(n uint64) uint64 { return uint64(min(uint32(n), 32)) }
	}
	return func(n uint64) uint64 { return n & 31 }
}

func findBit(t intType, asShift bool) Op {
	return op1(func(a uint64) uint64 {
		if a = t.extend(a); t.signed && int64(a) < 0 {
			a = ^a
		}
		switch n := uint64(bits.Len64(a)); {
		case n == 0:
			return math.MaxUint32
		case asShift:
			return t.bits - n
		default:
			return n - 1
		}
	})
}

// field returns the position and length of a bit field as bfe and bfi read them.
func (t intType) field(pos, length uint64) (uint64, uint64) {
	if t.bits == 64 { // PTX promises otherwise, but this is what the GPU does
		return pos & math.MaxUint32, length & math.MaxUint32
	}
	return pos & 0xff, length & 0xff
}

func (t intType) extractField(a, pos, length uint64) uint64 {
	pos, length = t.field(pos, length)
	switch a = t.extend(a); {
	case length == 0:
		return 0
	case t.signed:
		return intType{min(length, 64), true}.extend(uint64(int64(a) >> pos))
	}
	return a >> pos & ones(length)
}

func findNthSet(mask, base, offset uint64) uint64 {
	pos, left, step := int64(base&31), int64(int32(offset)), int64(1)
	switch {
	case left == 0 && mask>>pos&1 != 0:
		return uint64(pos)
	case left == math.MinInt32:
		return 0
	case left < 0:
		left, step = -left, -1
	}
	for ; left > 0 && 0 <= pos && pos < 32; pos += step {
		if left -= int64(mask >> pos & 1); left == 0 {
			return uint64(pos)
		}
	}
	return math.MaxUint32
}

func lookUpTable(a, b, c, table uint64) (r uint64) {
	for row := range uint64(8) {
		r |= -(table >> row & 1) & (a ^ (row>>2&1 - 1)) & (b ^ (row>>1&1 - 1)) & (c ^ (row&1 - 1))
	}
	return r
}

// permutations holds, for each of prmt's modes, the four selectors that it stands for.
var permutations = map[string][4]uint64{
	"f4e":  {0x3210, 0x4321, 0x5432, 0x6543},
	"b4e":  {0x5670, 0x6701, 0x7012, 0x0123},
	"rc8":  {0x0000, 0x1111, 0x2222, 0x3333},
	"ecl":  {0x3210, 0x3211, 0x3222, 0x3333},
	"ecr":  {0x0000, 0x1110, 0x2210, 0x3210},
	"rc16": {0x1010, 0x3232, 0x1010, 0x3232},
}

func permute(m *mods) Op {
	selectors, named := permutations[m.take("f4e", "b4e", "rc8", "ecl", "ecr", "rc16")]
	return op3(func(a, b, c uint64) (r uint64) {
		if named {
			c = selectors[c&3]
		}
		bytes := b<<32 | a&math.MaxUint32
		for i := range 4 {
			x := bytes >> (c & 7 * 8) & 0xff
			if c&8 != 0 {
				x = x >> 7 * 0xff
			}
			r |= x << (8 * i)
			c >>= 4
		}
		return r
	})
}
