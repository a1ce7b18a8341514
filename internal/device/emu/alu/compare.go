package alu

import (
	"maps"
	"math"
	"slices"

	"github.com/gpunb/toolkit/internal/ptx"
)

// The four outcomes of a comparison. A test is the set of those in which it holds.
const (
	less = 1 << iota
	equal
	greater
	unordered
)

var tests = map[string]uint64{
	"lt": less, "le": less | equal, "eq": equal, "ne": less | greater, "ge": greater | equal, "gt": greater,
	"lo": less, "ls": less | equal, "hs": greater | equal, "hi": greater,
	"ltu": unordered | less, "leu": unordered | less | equal, "equ": unordered | equal,
	"neu": unordered | less | greater, "geu": unordered | greater | equal, "gtu": unordered | greater,
	"num": less | equal | greater, "nan": unordered,
}

var testNames = slices.Collect(maps.Keys(tests))

func outcome[F float32 | float64](a, b F) uint64 {
	return bit(a < b)*less | bit(a == b)*equal | bit(a > b)*greater | (1-bit(a <= b)-bit(a > b))*unordered
}

// comparison returns a Func that gives 0 or 1.
func comparison(test uint64, t ptx.Type, ftz bool) Func {
	f, float := formatOf(t)
	switch {
	case f == single && !ftz:
		return func(d *Vec, s Src, n Span) {
			each2(d, s.A, s.B, n, func(a, b uint64) uint64 { return bit(outcome(f32(a), f32(b))&test != 0) })
		}
	case f == double:
		return func(d *Vec, s Src, n Span) {
			each2(d, s.A, s.B, n, func(a, b uint64) uint64 { return bit(outcome(f64(a), f64(b))&test != 0) })
		}
	case float:
		mode := floatMode{format: f, ftz: ftz}
		return op2(func(a, b uint64) uint64 { return bit(outcome(mode.value(a), mode.value(b))&test != 0) }).Func
	}
	shift, mask := intTypeOf(t).order()
	if test == equal || test == less|greater {
		invert := bit(test != equal)
		return func(d *Vec, s Src, n Span) {
			each2(d, s.A, s.B, n, func(a, b uint64) uint64 { return bit((a^b)<<(shift&63) == 0) ^ invert })
		}
	}
	swap, invert := test == greater || test == less|equal, bit(test&equal != 0)
	return func(d *Vec, s Src, n Span) {
		if swap {
			s.A, s.B = s.B, s.A
		}
		each2(d, s.A, s.B, n, func(a, b uint64) uint64 { return bit(a<<(shift&63)^mask < b<<(shift&63)^mask) ^ invert })
	}
}

// then returns a Func that runs f and passes its result, with the third source, to g.
func then(f Func, g func(r, c uint64) uint64) Func {
	return func(d *Vec, s Src, n Span) {
		c := *s.C
		f(d, s, n)
		each2(d, d, &c, n, g)
	}
}

// compare decodes set and setp.
func compare(name string, m *mods, t ptx.Type) Op {
	test, ok := tests[m.take(testNames...)]
	if !ok {
		return Op{}
	}
	first := comparison(test, t, m.flag("ftz"))
	both := packed(Op{Func: first}).Func
	sources, combine := 3, func(r, _ uint64) uint64 { return r }
	switch m.take("and", "or", "xor") {
	case "and":
		combine = func(r, c uint64) uint64 { return r & c }
	case "or":
		combine = func(r, c uint64) uint64 { return r | c }
	case "xor":
		combine = func(r, c uint64) uint64 { return r ^ c }
	default:
		sources = 2
	}
	if name == "set" {
		truth := uint64(math.MaxUint32)
		if f, float := formatOf(m.types[0]); float {
			truth = f.encode(exact{near: 1}, nearestEven)
		}
		if t.Packed() {
			return Op{Sources: sources, Func: then(both, func(r, c uint64) uint64 {
				return pack16(combine(r, c)&1*truth, combine(r>>16, c)&1*truth)
			})}
		}
		return Op{Sources: sources, Func: then(first, func(r, c uint64) uint64 { return combine(r, c) & 1 * truth })}
	}
	op := Op{Sources: sources, Func: first, Second: then(first, func(r, c uint64) uint64 { return combine(^r, c) })}
	if t.Packed() {
		op.Second = then(both, func(r, c uint64) uint64 { return combine(r>>16, c) })
	}
	if sources == 3 {
		op.Func = then(first, combine)
	}
	return op
}

func selectBySign(m *mods, t ptx.Type) Op {
	f := floatMode{format: single, ftz: m.flag("ftz")}
	return op3(func(a, b, c uint64) uint64 {
		if t == "s32" && int32(c) >= 0 || t == "f32" && f.value(c) >= 0 {
			return a
		}
		return b
	})
}
