package main

import (
	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	stripStride = 528 // kernel.StripStride
	tileVectors = 2   // across a tile
	tileUnroll  = 4   // steps of depth in one turn of the loop
	panelAhead  = 1024
)

// tile emits kernel.Tile.Multiply, which keeps the whole tile in registers.
func (s isa) tile() {
	s.begin("tile", "func(c []float32, stride int, strip, panel []float32, depth int, add bool)")
	var (
		c      = asm.Load(asm.Param("c").Base(), asm.GP64())
		stride = asm.Load(asm.Param("stride"), asm.GP64())
		strip  = asm.Load(asm.Param("strip").Base(), asm.GP64())
		panel  = asm.Load(asm.Param("panel").Base(), asm.GP64())
		depth  = asm.Load(asm.Param("depth"), asm.GP64())
		sums   = make([][tileVectors]reg.VecVirtual, s.tileRows)
	)
	eachVector := func(f func(sum *reg.VecVirtual, inC op.Mem)) {
		row := asm.GP64()
		asm.MOVQ(c, row)
		for i := range sums {
			if i > 0 {
				asm.LEAQ(op.Mem{Base: row, Index: stride, Scale: 4}, row)
			}
			for j := range sums[i] {
				f(&sums[i][j], op.Mem{Base: row, Disp: j * s.bytes()})
			}
		}
	}

	eachVector(func(sum *reg.VecVirtual, inC op.Mem) {
		*sum = s.zero()
		asm.PREFETCHT0(inC.Offset(s.bytes() - 4))
	})
	s.tileSteps(tileUnroll, sums, strip, panel, depth)
	s.tileSteps(1, sums, strip, panel, depth)

	add, store := asm.Load(asm.Param("add"), asm.GP8()), newLabel("store")
	asm.TESTB(add, add)
	asm.JZ(op.LabelRef(store))
	eachVector(func(sum *reg.VecVirtual, inC op.Mem) { asm.VADDPS(inC, *sum, *sum) })
	asm.Label(store)
	eachVector(func(sum *reg.VecVirtual, inC op.Mem) { asm.VMOVUPS(*sum, inC) })
	s.end()
}

// tileSteps adds outer products to sums, steps at a time, while depth lasts.
func (s isa) tileSteps(steps int, sums [][tileVectors]reg.VecVirtual, strip, panel, depth reg.Register) {
	repeat(depth, steps, func() {
		for step := range steps {
			var b [tileVectors]op.Op
			for j := range b {
				at := op.Mem{Base: panel, Disp: (step*tileVectors + j) * s.bytes()}
				b[j] = s.copy(at)
				if at.Disp%cacheLine == 0 {
					asm.PREFETCHT0(at.Offset(panelAhead))
				}
			}
			for i, row := range sums {
				a := s.emit(asm.VBROADCASTSS, op.Mem{Base: strip, Disp: 4 * (i*stripStride + step)})
				for j, sum := range row {
					asm.VFMADD231PS(b[j], a, sum)
				}
			}
		}
		asm.ADDQ(op.U32(4*steps), strip)
		asm.ADDQ(op.U32(steps*tileVectors*s.bytes()), panel)
	})
}
