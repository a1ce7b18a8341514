package alu

import "github.com/gpunb/toolkit/internal/ptx"

// Combiner returns the function that atom, red and redux apply to a value in
// place and an operand, or nil if there is none of that name for the type. The
// third argument is the new value of a compare-and-swap. Global memory has
// adders of its own, which differ on subnormal numbers and NaNs.
func Combiner(name string, typ ptx.Type, global bool) func(old, b, c uint64) uint64 {
	if f, float := formatOf(typ); float {
		if name != "add" {
			return nil
		}
		return floatSum(floatMode{format: f, ftz: global && f == single}, typ.Packed(), global)
	}
	if !typ.Integer() || typ.Bits() > 64 {
		return nil
	}
	t := intTypeOf(typ)
	return map[string]func(old, b, c uint64) uint64{
		"add":  func(old, b, _ uint64) uint64 { return old + b },
		"and":  func(old, b, _ uint64) uint64 { return old & b },
		"or":   func(old, b, _ uint64) uint64 { return old | b },
		"xor":  func(old, b, _ uint64) uint64 { return old ^ b },
		"exch": func(_, b, _ uint64) uint64 { return b },
		"min":  func(old, b, _ uint64) uint64 { return pick(t.less(old, b), old, b) },
		"max":  func(old, b, _ uint64) uint64 { return pick(t.less(old, b), b, old) },
		"inc":  func(old, b, _ uint64) uint64 { return pick(t.less(old, b), old+1, 0) },
		"dec":  func(old, b, _ uint64) uint64 { return pick(t.extend(old) == 0 || t.less(b, old), b, old-1) },
		"cas":  func(old, b, c uint64) uint64 { return pick(t.extend(old^b) == 0, c, old) },
	}[name]
}

func floatSum(f floatMode, pair, global bool) func(old, b, c uint64) uint64 {
	add := func(old, b, _ uint64) uint64 { return f.result(sum(f.value(old), f.value(b), nearestEven)) }
	switch {
	case f.format == double && global:
		return func(old, b, _ uint64) uint64 {
			if f.isNaN(b) || f.isNaN(old) {
				return pick(f.isNaN(b), b, old)
			}
			return bits64(f64(old)+f64(b), 0, 0, 0)
		}
	case f.format == double:
		return func(old, b, _ uint64) uint64 { return bits64(f64(old)+f64(b), old, b, 0) }
	case f.format == single:
		return func(old, b, _ uint64) uint64 { return f.operand(bits32(f32(f.operand(old)) + f32(f.operand(b)))) }
	case pair:
		return func(old, b, _ uint64) uint64 { return pack16(add(old, b, 0), add(old>>16, b>>16, 0)) }
	}
	return add
}
