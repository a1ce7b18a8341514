package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A prefetch fetches ahead of m, which the hardware does only within a page.
type prefetch func(m op.Mem)

// near fetches into the L1 cache, and costs little when the data is there.
func near(m op.Mem) { asm.PREFETCHT0(m.Offset(2048)) }

// far fetches into the L2 cache, which can have more lines in flight.
func far(m op.Mem) { asm.PREFETCHT1(m.Offset(6144)) }

// A cursor is the place of one vector in every slice of a loop.
type cursor struct {
	isa
	slices []reg.Register
	index  int  // within the unrolled body
	tail   mask // the lanes inside the slices, or nil for all
}

func (c cursor) mem(slice int) op.Mem {
	return op.Mem{Base: c.slices[slice], Disp: c.index * c.bytes()}
}

// load reads a vector from the numbered slice. Lanes past its end are zero.
func (c cursor) load(slice int) reg.VecVirtual {
	v := c.vec()
	switch {
	case c.tail == nil:
		asm.VMOVUPS(c.mem(slice), v)
	case c.wide():
		asm.VMOVUPS_Z(c.mem(slice), c.tail, v)
	default:
		asm.VMASKMOVPS(c.mem(slice), c.tail, v)
	}
	return v
}

// loadWidened is load, converted to two vectors of float64.
func (c cursor) loadWidened(slice int) [2]reg.VecVirtual {
	h := [2]op.Op{c.mem(slice), c.mem(slice).Offset(c.bytes() / 2)}
	if c.tail != nil {
		h = c.halves(c.load(slice))
	}
	return [2]reg.VecVirtual{c.emit(asm.VCVTPS2PD, h[0]), c.emit(asm.VCVTPS2PD, h[1])}
}

// store writes v to the first slice.
func (c cursor) store(v op.Op) {
	switch {
	case c.tail == nil:
		asm.VMOVUPS(v, c.mem(0))
	case c.wide():
		asm.VMOVUPS(v, c.tail, c.mem(0))
	default:
		asm.VMASKMOVPS(v, c.tail, c.mem(0))
	}
}

// loop runs body over the named slice parameters: unroll vectors at a time,
// then singly, then once under a mask for what is left.
func (s isa) loop(params []string, unroll int, fetch prefetch, body func(cursor)) {
	c := cursor{isa: s}
	for _, name := range params {
		c.slices = append(c.slices, asm.Load(asm.Param(name).Base(), asm.GP64()))
	}
	left := asm.Load(asm.Param(params[0]).Len(), asm.GP64())
	c.whole(left, unroll, fetch, body)
	if unroll > 1 {
		c.whole(left, 1, fetch, body)
	}
	done := newLabel("done")
	asm.TESTQ(left, left)
	asm.JZ(op.LabelRef(done))
	c.tail = s.firstLanes(left)
	body(c)
	asm.Label(done)
}

// whole runs body on groups of whole vectors for as long as any are left.
func (c cursor) whole(left reg.Register, vectors int, fetch prefetch, body func(cursor)) {
	repeat(left, vectors*c.lanes, func() {
		for _, base := range c.slices {
			for at := 0; at < vectors*c.bytes(); at += cacheLine {
				fetch(op.Mem{Base: base, Disp: at})
			}
		}
		for c.index = range vectors {
			body(c)
		}
		for _, base := range c.slices {
			asm.ADDQ(op.U32(vectors*c.bytes()), base)
		}
	})
}

// repeat runs body, and takes step from left, while left is at least step.
func repeat(left reg.Register, step int, body func()) {
	top, test := newLabel("loop"), newLabel("test")
	asm.JMP(op.LabelRef(test))
	asm.Label(top)
	body()
	asm.SUBQ(op.U32(step), left)
	asm.Label(test)
	asm.CMPQ(left, op.U32(step))
	asm.JGE(op.LabelRef(top))
}

// firstLanes selects n lanes, by reading across the edge between ones and
// zeros in a table. It overwrites n.
func (s isa) firstLanes(n reg.Register) mask {
	edge := asm.GP64()
	asm.LEAQ(table("tailMask", func() []uint64 {
		words := make([]uint64, 16)
		for i := range 8 {
			words[i] = math.MaxUint64
		}
		return words
	}).Offset(64), edge)
	asm.NEGQ(n)
	return s.negative(s.copy(op.Mem{Base: edge, Index: n, Scale: 4}))
}
