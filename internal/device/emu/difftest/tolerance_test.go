package difftest

import (
	"math"
	"strings"
)

// closeness decides whether an inexact result is near enough to the GPU's, given the first operand.
type closeness func(operand, got, want uint64) bool

// toFloat decodes any of the float types.
func toFloat(kind string, v uint64) float64 {
	e, f := layout(kind)
	sign, exponent, digits := 1-2*float64(v>>(e+f)&1), int(v>>f&(1<<e-1)), float64(v&(1<<f-1))
	switch {
	case exponent == 1<<e-1 && digits > 0:
		return math.NaN()
	case exponent == 1<<e-1:
		return math.Inf(int(sign))
	case exponent > 0:
		digits += math.Ldexp(1, f)
	}
	return sign * math.Ldexp(digits, max(exponent, 1)-(1<<(e-1)-1)-f)
}

// within accepts results that are both NaN, or differ by at most a number of
// representable values or by an absolute error.
func within(kind string, steps uint64, absolute float64) closeness {
	return func(_, got, want uint64) bool {
		g, w := toFloat(kind, got), toFloat(kind, want)
		if g != g || w != w {
			return g != g && w != w
		}
		return max(got, want)-min(got, want) <= steps || absolute > 0 && math.Abs(g-w) <= absolute
	}
}

// tolerance returns the error that PTX allows an approximate instruction, or nil for any other.
func tolerance(in instruction) closeness {
	op, _, _ := strings.Cut(in.code, ".")
	switch kind := in.kinds[0]; {
	case !strings.Contains(in.code, "approx") && !strings.Contains(in.code, "full"):
		return nil
	case op == "sin", op == "cos": // the error grows with the operand
		return func(x, got, want uint64) bool {
			return within(kind, 2, 1e-6*max(1, math.Abs(toFloat(kind, x))))(x, got, want)
		}
	case op == "lg2":
		return within(kind, 2, 0x1p-22)
	case op == "tanh" && kind == "f32":
		return within(kind, 1<<13, 0)
	case strings.HasSuffix(in.code, "ftz.f64"):
		return within(kind, 2<<32, 0)
	default:
		return within(kind, 2, 0)
	}
}
