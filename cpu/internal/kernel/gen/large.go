package main

import (
	"math"
	"math/big"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	exponentBias = 127
	// largeExponent is the exponent field of 2¹⁷. Above that, three parts of
	// π/2 no longer keep r accurate and within the polynomials' range.
	largeExponent = exponentBias + 17
	infExponent   = 255
)

// reduceLarge writes x ≥ 2¹⁷ as n·π/2 + r, with n right modulo 4, after Payne
// and Hanek. The leading bits of 2/π add only whole turns to x·2/π, so a table
// holds for each exponent the 106 bits that follow them.
func (s isa) reduceLarge(x reg.VecVirtual) (r, n reg.VecVirtual) {
	base := asm.GP64()
	asm.LEAQ(table("twoOverPi", twoOverPiTable), base)
	exponent := s.emit(asm.VPSRLD, op.U8(23), x)
	xs, indexes := s.halves(x), s.halves(s.emit(asm.VPADDD, exponent, exponent))
	var rs, ns [2]reg.VecVirtual
	for i := range xs {
		entry := op.Mem{Base: base, Index: indexes[i].(reg.Register), Scale: 8, Disp: -16 * largeExponent}
		wide, f := s.emit(asm.VCVTPS2PD, xs[i]), s.gather(entry)
		rs[i], ns[i] = s.halfVec(), s.halfVec()
		product := s.emit(asm.VMULPD, f, wide)
		if s.wide() {
			asm.VCVTPD2DQ(product, ns[i])
		} else {
			asm.VCVTPD2DQY(product, ns[i])
		}
		asm.VFMSUB213PD(s.emit(asm.VCVTDQ2PD, ns[i]), wide, f)
		asm.VFMADD231PD(s.gather(entry.Offset(8)), wide, f)
		asm.VMULPD(s.bits64(math.Float64bits(math.Pi/2)), f, f)
		if s.wide() {
			asm.VCVTPD2PS(f, rs[i])
		} else {
			asm.VCVTPD2PSY(f, rs[i])
		}
	}
	return s.join(rs), s.join(ns)
}

// twoOverPiTable returns two float64 for each exponent from largeExponent up.
// Their sum is 2/π modulo 4/u, where u is the spacing of float32 there. The
// last pair is zero, which turns an infinity into NaN.
func twoOverPiTable() []uint64 {
	const bits = 320 // after the binary point
	twoOverPi := new(big.Int).Quo(pow2(2*bits+1), pi(bits))
	var words []uint64
	for e := largeExponent; e < infExponent; e++ {
		spacing := e - exponentBias - 23
		v := new(big.Float).SetInt(new(big.Int).Mod(twoOverPi, pow2(bits+2-spacing)))
		v.SetMantExp(v, -bits)
		hi, _ := v.Float64()
		lo, _ := v.Sub(v, big.NewFloat(hi)).Float64()
		words = append(words, math.Float64bits(hi), math.Float64bits(lo))
	}
	return append(words, 0, 0)
}

func pow2(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

// pi returns π·2^bits, wrong only in its last few bits, by Machin's formula.
func pi(bits int) *big.Int {
	// arccot returns 2^scale·atan(1/x).
	arccot := func(x int64, scale int) *big.Int {
		sum, power := new(big.Int), new(big.Int).Quo(pow2(scale), big.NewInt(x))
		for k := int64(1); power.Sign() != 0; k += 2 {
			sum.Add(sum, new(big.Int).Quo(power, big.NewInt(k)))
			power.Quo(power, big.NewInt(-x*x))
		}
		return sum
	}
	return new(big.Int).Sub(arccot(5, bits+4), arccot(239, bits+2))
}
