package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// unroll is the number of vectors in one turn of a loop with a short body.
const unroll = 4

func (s isa) add() {
	s.begin("add", "func(y, x []float32)")
	s.loop([]string{"y", "x"}, unroll, near, func(c cursor) {
		c.store(s.emit(asm.VADDPS, c.load(1), c.load(0)))
	})
	s.end()
}

func (s isa) scale() {
	s.begin("scale", "func(y []float32, a float32)")
	a := s.emit(asm.VBROADCASTSS, asm.Load(asm.Param("a"), asm.XMM()))
	s.loop([]string{"y"}, unroll, near, func(c cursor) {
		c.store(s.emit(asm.VMULPS, a, c.load(0)))
	})
	s.end()
}

func (s isa) square() {
	s.begin("square", "func(dst, src []float32)")
	s.loop([]string{"dst", "src"}, unroll, near, func(c cursor) {
		x := c.load(1)
		c.store(s.emit(asm.VMULPS, x, x))
	})
	s.end()
}

func (s isa) sum() {
	s.begin("sum", "func(x []float32) float64")
	s.reduce([]string{"x"}, func(c cursor, sums []reg.VecVirtual) {
		for i, x := range c.loadWidened(0) {
			asm.VADDPD(x, sums[i], sums[i])
		}
	})
}

func (s isa) absSum() {
	s.begin("absSum", "func(x []float32) float64")
	magnitude := s.copy(s.bits64(math.MaxInt64))
	s.reduce([]string{"x"}, func(c cursor, sums []reg.VecVirtual) {
		for i, x := range c.loadWidened(0) {
			asm.VADDPD(s.emit(asm.VANDPD, magnitude, x), sums[i], sums[i])
		}
	})
}

func (s isa) dot() {
	s.begin("dot", "func(x, y []float32) float64")
	s.reduce([]string{"x", "y"}, func(c cursor, sums []reg.VecVirtual) {
		y := c.loadWidened(1)
		for i, x := range c.loadWidened(0) {
			asm.VFMADD231PD(y[i], x, sums[i])
		}
	})
}

// reduce gives each vector of the unrolled loop two float64 sums of its own to
// add to, and ends the function by returning their total.
func (s isa) reduce(params []string, body func(c cursor, sums []reg.VecVirtual)) {
	sums := make([]reg.VecVirtual, 2*unroll)
	for i := range sums {
		sums[i] = s.zero()
	}
	s.loop(params, unroll, far, func(c cursor) { body(c, sums[2*c.index:]) })
	for n := len(sums) / 2; n > 0; n /= 2 {
		for i := range n {
			asm.VADDPD(sums[n+i], sums[i], sums[i])
		}
	}
	total, upper := sums[0], s.vec()
	if s.wide() {
		asm.VEXTRACTF64X4(op.U8(1), total, upper.AsY())
		asm.VADDPD(upper.AsY(), total.AsY(), total.AsY())
	}
	asm.VEXTRACTF128(op.U8(1), total.AsY(), upper.AsX())
	asm.VADDPD(upper.AsX(), total.AsX(), total.AsX())
	asm.VHADDPD(total.AsX(), total.AsX(), total.AsX())
	asm.VZEROUPPER()
	asm.Store(total.AsX(), asm.ReturnIndex(0))
	asm.RET()
}
