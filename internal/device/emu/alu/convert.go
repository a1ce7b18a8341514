package alu

import (
	"math"
	"math/bits"

	"github.com/gpunb/toolkit/internal/ptx"
)

// convert decodes cvt. An integer result is extended to 64 bits, because its
// register may be wider than its type.
func convert(m *mods) Op {
	if len(m.types) != 2 {
		return Op{}
	}
	to, from := m.types[0], m.types[1]
	word := m.take("rn", "rna", "rz", "rm", "rp", "rni", "rzi", "rmi", "rpi")
	mode, ftz, sat := roundings[word], m.flag("ftz"), m.flag("sat")
	src, fromFloat := formatOf(from)
	dst, toFloat := formatOf(to)
	in := floatMode{format: src, ftz: ftz && src == single && dst != half}
	out := floatMode{format: dst, mode: mode, ftz: ftz && dst == single, sat: sat}
	switch {
	case from.Integer() && to.Integer():
		return intToInt(intTypeOf(to), intTypeOf(from), sat)
	case from.Integer() && toFloat:
		return intToFloat(out, intTypeOf(from))
	case fromFloat && to.Integer():
		return floatToInt(intTypeOf(to), in, mode)
	case fromFloat && toFloat:
		out.relu, out.finite = m.flag("relu"), m.flag("satfinite")
		return arrange(floatToFloat(out, in, len(word) == 3 && word != "rna"), to, from)
	}
	return Op{}
}

// arrange applies the conversion of one value to the operands and result of a cvt.
func arrange(f func(uint64) uint64, to, from ptx.Type) Op {
	toHalf, fromHalf := to.Bits()/2, from.Bits()/2
	switch {
	case to == "tf32":
		return op1(func(a uint64) uint64 { return f(a) << 13 })
	case from.Packed():
		return op1(func(a uint64) uint64 { return f(a>>fromHalf)<<toHalf | f(a) })
	case to.Packed():
		return op2(func(a, b uint64) uint64 { return f(a)<<toHalf | f(b) })
	}
	return op1(f)
}

func intToInt(to, from intType, sat bool) Op {
	switch {
	case sat:
		return op1(func(a uint64) uint64 { return to.clamp(from.extend(a), from.signed) })
	case to.bits <= from.bits:
		return Op{Sources: 1, Func: Extract(0, int(to.bits), to.signed)}
	case to.bits == 64, to.signed, !from.signed:
		return Op{Sources: 1, Func: Extract(0, int(from.bits), from.signed)}
	}
	return op1(func(a uint64) uint64 { return to.extend(from.extend(a)) })
}

func intToFloat(to floatMode, from intType) Op {
	if from.bits <= 32 && to == (floatMode{format: single}) {
		return Op{Sources: 1, Func: func(d *Vec, s Src, n Span) {
			each1(d, s.A, n, func(a uint64) uint64 { return uint64(math.Float32bits(float32(int64(from.extend(a))))) })
		}}
	}
	if from.bits <= 32 && to.format == double && !to.sat {
		return op1(func(a uint64) uint64 { return math.Float64bits(float64(int64(from.extend(a)))) })
	}
	return op1(func(a uint64) uint64 {
		a = from.extend(a)
		negative := from.signed && int64(a) < 0
		if negative {
			a = -a
		}
		low := a & ones(uint64(max(bits.Len64(a)-53, 0)))
		x := sum(float64(a-low), float64(low), nearestEven)
		if negative {
			x = exact{-x.near, -x.rest}
		}
		return to.result(x)
	})
}

var toIntegral = [...]func(float64) float64{
	nearestEven: math.RoundToEven, nearestAway: math.Round, towardZero: math.Trunc, down: math.Floor, up: math.Ceil,
}

func floatToInt(to intType, from floatMode, mode rounding) Op {
	round := toIntegral[mode]
	least, greatest := to.limits()
	var nan uint64
	if from.format == double || to.bits == 64 {
		nan = to.extend(1 << (to.bits - 1))
	}
	low, high, plain := float64(least), float64(greatest), from == floatMode{format: single}
	return op1(func(a uint64) uint64 {
		x := float64(f32(a))
		if !plain {
			x = from.value(a)
		}
		switch x = round(x); {
		case x != x:
			return nan
		case x >= high:
			return greatest
		case x <= low:
			return uint64(least)
		case x < 0:
			return uint64(int64(x))
		default:
			return uint64(x)
		}
	})
}

func floatToFloat(to, from floatMode, integral bool) func(uint64) uint64 {
	round := toIntegral[to.mode]
	general := func(a uint64) uint64 {
		x := from.value(a)
		switch {
		case x != x && !to.sat && from.ftz && to.format == double:
			return convertNaN(double, single, single.nan())
		case x != x && to.format == tensor && to.mode == nearestAway:
			return a >> 13
		case x != x && !to.sat && (from.format == double || to.format == double):
			return convertNaN(to.format, from.format, a)
		case integral:
			x = round(x)
		}
		return to.result(exact{near: x})
	}
	switch plain := func(f floatMode, want format) bool { return f == floatMode{format: want} }; {
	case plain(from, bfloat) && plain(to, single):
		return func(a uint64) uint64 { return a << 16 }
	case plain(from, single) && plain(to, double):
		return func(a uint64) uint64 {
			if x := f32(a); x == x {
				return math.Float64bits(float64(x))
			}
			return general(a)
		}
	case plain(from, double) && plain(to, single):
		return func(a uint64) uint64 {
			if x := f64(a); x == x {
				return bits32(float32(x))
			}
			return general(a)
		}
	}
	return general
}

// convertNaN keeps a NaN's sign and the top of its payload, and makes it quiet.
func convertNaN(to, from format, a uint64) uint64 {
	payload := a << (64 - from.fraction) >> (64 - to.fraction)
	return bit(a&from.sign() != 0)*to.sign() | to.infinity() | 1<<(to.fraction-1) | payload
}
