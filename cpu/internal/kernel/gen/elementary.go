package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The polynomials, lowest power first, are minimax fits for relative error,
// refitted after rounding each coefficient in turn to float32.
var (
	// sin r = r + r³·P(r²) and cos r = P(r²), for |r| ≤ 0.795.
	sinPoly = []float32{-0.166666538, 0.00833210722, -0.000195080356}
	cosPoly = []float32{1, -0.5, 0.0416666456, -0.00138872967, 2.44298681e-05}
	// exp r = P(r), for |r| ≤ 0.3467.
	expPoly = []float32{1, 1, 0.49999994, 0.166665226, 0.0416682586, 0.00836848561, 0.00138210435}
)

// rounder, added to a small float32, rounds it to an integer and leaves that
// integer in the low bits of the sum.
const rounder = 3 << 22

// Each constant is a sum of float32 parts, so that taking a multiple of it
// from an argument loses nothing to cancellation.
const (
	halfPi1 = 0x1.921fb6p0
	halfPi2 = -0x1.777a5cp-25
	halfPi3 = math.Pi/2 - halfPi1 - halfPi2

	ln2Hi = 0x1.62e43p-1
	ln2Lo = math.Ln2 - ln2Hi
)

func (s isa) horner(x op.Op, poly []op.Op) reg.VecVirtual {
	p := s.copy(poly[len(poly)-1])
	for i := len(poly) - 2; i >= 0; i-- {
		asm.VFMADD213PS(poly[i], x, p)
	}
	return p
}

// reduceBy returns r = x - n·step, where n is the integer nearest x·inverse and
// step is the sum of parts, and returns n + round, whose low bits hold n.
func (s isa) reduceBy(x, inverse, round op.Op, parts []op.Op) (r, n, rounded reg.VecVirtual) {
	rounded = s.copy(round)
	asm.VFMADD231PS(inverse, x, rounded)
	n = s.emit(asm.VSUBPS, round, rounded)
	r = s.copy(x)
	for _, part := range parts {
		asm.VFNMADD231PS(part, n, r)
	}
	return r, n, rounded
}

// trig emits the sine, advanced by the given number of quarter turns.
// It writes |x| as n·π/2 + r. Bit 0 of the quadrant n + quarters then chooses
// between sin r and cos r, and bit 1 gives the sign.
func (s isa) trig(name string, quarters float32) {
	s.begin(name, "func(dst, src []float32)")
	var (
		magnitude = s.bits(math.MaxInt32)
		signBit   = s.bits(1 << 31)
		limit     = s.bits(largeExponent << 23)
		inverse   = s.float(2 / math.Pi)
		round     = s.float(rounder + quarters)
		halfPi    = s.floats(halfPi1, halfPi2, halfPi3)
		sinP      = s.floats(sinPoly...)
		cosP      = s.floats(cosPoly...)
	)
	s.loop([]string{"dst", "src"}, 1, near, func(c cursor) {
		x := c.load(1)
		abs := s.emit(asm.VANDPS, magnitude, x)
		r, _, quadrant := s.reduceBy(abs, inverse, round, halfPi)

		large, reduced := s.greater(abs, limit), newLabel("reduced")
		s.jumpIfNone(large, reduced)
		largeR, largeN := s.reduceLarge(s.emit(asm.VPMAXSD, limit, abs))
		s.replace(large, largeR, r)
		s.replace(large, s.emit(asm.VPADDD, round, largeN), quadrant)
		asm.Label(reduced)

		r2 := s.emit(asm.VMULPS, r, r)
		y := s.horner(r2, sinP)
		asm.VFMADD213PS(r, s.emit(asm.VMULPS, r2, r), y)
		odd := s.negative(s.emit(asm.VPSLLD, op.U8(31), quadrant))
		s.replace(odd, s.horner(r2, cosP), y)

		sign := s.emit(asm.VPSLLD, op.U8(30), quadrant)
		if quarters == 0 {
			asm.VXORPS(x, sign, sign)
		}
		c.store(s.emit(asm.VXORPS, s.emit(asm.VANDPS, signBit, sign), y))
	})
	s.end()
}

// exp writes x as n·ln 2 + r, and returns 2ⁿ·exp r.
func (s isa) exp() {
	s.begin("exp", "func(dst, src []float32)")
	var (
		// Beyond these the result is 0 or +Inf.
		lowest, highest = s.copy(s.float(-105)), s.copy(s.float(89))

		inverse = s.float(math.Log2E)
		round   = s.float(rounder + 2*exponentBias)
		ln2     = s.floats(ln2Hi, ln2Lo)
		poly    = s.floats(expPoly...)
	)
	s.loop([]string{"dst", "src"}, 1, near, func(c cursor) {
		// In this order of operands, a NaN passes through.
		x := s.emit(asm.VMINPS, s.emit(asm.VMAXPS, c.load(1), lowest), highest)
		r, n, biased := s.reduceBy(x, inverse, round, ln2)
		y := s.horner(r, poly)
		if s.wide() {
			c.store(s.emit(asm.VSCALEFPS, n, y))
			return
		}
		// 2ⁿ need not be a float32, so apply it as two factors. The low bits of
		// biased hold the sum of their exponent fields.
		first := s.emit(asm.VPSRLD, op.U8(1), biased)
		for _, field := range []op.Op{first, s.emit(asm.VPSUBD, first, biased)} {
			asm.VMULPS(s.emit(asm.VPSLLD, op.U8(23), field), y, y)
		}
		c.store(y)
	})
	s.end()
}
