package alu

import (
	"math"
	"math/big"

	"github.com/gpunb/toolkit/internal/ptx"
)

// rounding is a direction in which to round.
type rounding uint8

const (
	nearestEven rounding = iota
	nearestAway
	towardZero
	down
	up
)

var roundings = map[string]rounding{
	"rna": nearestAway, "rz": towardZero, "rm": down, "rp": up,
	"rzi": towardZero, "rmi": down, "rpi": up,
}

// away reports whether a directed rounding moves a value of the given sign away from zero.
func (r rounding) away(negative bool) bool { return r == down && negative || r == up && !negative }

// format is a binary floating-point format. Every value of one is a float64.
type format struct{ exponent, fraction uint64 }

var (
	double  = format{11, 52}
	single  = format{8, 23}
	half    = format{5, 10}
	bfloat  = format{8, 7}
	tensor  = format{8, 10}
	e5m2    = format{5, 2}
	e4m3    = format{4, 3} // has no infinity, and only all ones is NaN
	formats = map[ptx.Type]format{
		"f64": double, "f32": single, "f16": half, "f16x2": half, "bf16": bfloat, "bf16x2": bfloat,
		"tf32": tensor, "e5m2x2": e5m2, "e4m3x2": e4m3,
	}
)

func formatOf(t ptx.Type) (format, bool) {
	f, ok := formats[t]
	return f, ok
}

func (f format) bits() uint64     { return 1 + f.exponent + f.fraction }
func (f format) sign() uint64     { return 1 << (f.exponent + f.fraction) }
func (f format) infinity() uint64 { return ones(f.exponent) << f.fraction }
func (f format) bias() int        { return int(ones(f.exponent - 1)) }

// nan returns the NaN that the GPU's arithmetic gives in formats below double.
func (f format) nan() uint64 { return f.sign() - 1 }

// largest returns the greatest finite value.
func (f format) largest() uint64 {
	if f == e4m3 {
		return f.nan() - 1
	}
	return f.infinity() - 1
}

func (f format) isNaN(a uint64) bool {
	if a &= f.sign() - 1; f == e4m3 {
		return a == f.nan()
	}
	return a > f.infinity()
}

// flush replaces a subnormal value by a zero of its sign.
func (f format) flush(a uint64) uint64 {
	if a&f.infinity() == 0 {
		return a & f.sign()
	}
	return a
}

func f32(a uint64) float32 { return math.Float32frombits(uint32(a)) }
func f64(a uint64) float64 { return math.Float64frombits(a) }

// bits32 returns the bits of a result, with the GPU's only NaN.
func bits32(x float32) uint64 {
	if x != x {
		return math.MaxInt32
	}
	return uint64(math.Float32bits(x))
}

func (f format) decode(a uint64) float64 {
	switch {
	case f == double:
		return f64(a)
	case f == single:
		return float64(f32(a))
	case f.isNaN(a):
		return math.NaN()
	}
	x := math.Inf(1)
	if magnitude := a & (f.sign() - 1); magnitude <= f.largest() {
		exponent, digits := int(magnitude>>f.fraction), magnitude&ones(f.fraction)
		if exponent > 0 {
			digits |= 1 << f.fraction
		}
		x = float64(digits) * f64(uint64(max(exponent, 1)-f.bias()-int(f.fraction)+1023)<<52)
	}
	if a&f.sign() != 0 {
		return -x
	}
	return x
}

// exact is a real number: the nearest float64, and the sign of what that leaves out.
type exact struct {
	near float64
	rest int
}

// encode rounds x to the format.
func (f format) encode(x exact, mode rounding) uint64 {
	a, negative := math.Float64bits(x.near), math.Signbit(x.near)
	outward := (x.rest < 0) == negative // the true value is further from zero
	if f == double {
		switch {
		case x.rest == 0, mode == nearestEven, outward != mode.away(negative):
			return a
		case outward:
			return a + 1
		}
		return a - 1
	}
	sign := bit(negative) * f.sign()
	switch {
	case x.near != x.near:
		return f.nan()
	case math.IsInf(x.near, 0) && x.rest == 0:
		return sign | (f.largest() + 1)
	case x.rest != 0 && outward: // round to odd, which makes rounding twice harmless
		a |= 1
	case x.rest != 0:
		a = (a - 1) | 1
	}
	r := f.narrow(a&^(1<<63), mode, negative)
	if r > f.largest() {
		r = f.largest() + bit(mode <= nearestAway || mode.away(negative))
	}
	return sign | r
}

// narrow rounds the magnitude of a double to the format, ignoring overflow.
func (f format) narrow(a uint64, mode rounding, negative bool) uint64 {
	exponent, digits := int(a>>52)-1023+f.bias(), a&ones(52)|bit(a>>52 != 0)<<52
	drop := min(52-f.fraction+uint64(max(1-exponent, 0)), 63)
	r, rest, tie := uint64(max(exponent-1, 0))<<f.fraction+digits>>drop, digits&ones(drop), uint64(1)<<(drop-1)
	switch mode {
	case nearestEven:
		return r + bit(rest > tie || rest == tie && r&1 != 0)
	case nearestAway:
		return r + bit(rest >= tie)
	}
	return r + bit(rest != 0 && mode.away(negative))
}

func finite(x float64) bool { return x-x == 0 }

func signOf(x float64) int { return int(bit(x > 0)) - int(bit(x < 0)) }

// sum returns a+b. The mode decides the sign of a zero.
func sum(a, b float64, mode rounding) exact {
	s := a + b
	switch {
	case !finite(a) || !finite(b):
		return exact{near: s}
	case !finite(s):
		return exact{s, -signOf(s)}
	case s == 0 && mode == down:
		return exact{near: -(-a - b)}
	case math.Abs(a) < math.Abs(b):
		a, b = b, a
	}
	return exact{s, signOf(b - (s - a))}
}

// excess returns the sign of a*b + c - r, for finite a, b and c.
func excess(a, b, c, r float64) int {
	if !finite(r) {
		return -signOf(r)
	}
	if p := math.Abs(a * b); c == 0 && 0x1p-900 < p && p < 0x1p900 {
		return signOf(math.FMA(a, b, -r))
	}
	x := new(big.Float).SetPrec(4400).Mul(big.NewFloat(a), big.NewFloat(b))
	return x.Add(x, big.NewFloat(c)).Cmp(big.NewFloat(r))
}

// product returns a*b, for values of the format.
func (f format) product(a, b float64) exact {
	p := float64(a * b)
	if f != double || !finite(a) || !finite(b) {
		return exact{near: p}
	}
	return exact{p, excess(a, b, 0, p)}
}

// fused returns a*b + c, for values of the format.
func (f format) fused(a, b, c float64, mode rounding) exact {
	if f != double {
		return sum(float64(a*b), c, mode)
	}
	r := math.FMA(a, b, c)
	if !finite(a) || !finite(b) || !finite(c) {
		return exact{near: r}
	}
	rest := excess(a, b, c, r)
	if r == 0 && rest == 0 {
		return sum(float64(a*b), c, mode)
	}
	return exact{r, rest}
}

func quotient(a, b float64) exact {
	switch q := a / b; {
	case !finite(a) || !finite(b) || a == 0 || b == 0:
		return exact{near: q}
	case !finite(q):
		return exact{q, -signOf(q)}
	default:
		return exact{q, -excess(q, b, 0, a) * signOf(b)}
	}
}

func root(a float64) exact {
	r := math.Sqrt(a)
	if !finite(r) || r == 0 {
		return exact{near: r}
	}
	return exact{r, -excess(r, r, 0, a)}
}
