package main

import (
	"fmt"
	"math"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const cacheLine = 64

// An isa hides the differences between the two instruction sets.
type isa struct {
	name     string
	lanes    int // float32 values in a vector
	tileRows int
}

func (s isa) wide() bool { return s.lanes == 16 }

// bytes returns the size of a vector.
func (s isa) bytes() int { return 4 * s.lanes }

func (s isa) begin(name, signature string) {
	asm.TEXT(name+s.name, asm.NOSPLIT, signature)
	asm.Pragma("noescape")
}

func (s isa) end() {
	asm.VZEROUPPER()
	asm.RET()
}

func (s isa) vec() reg.VecVirtual {
	if s.wide() {
		return asm.ZMM()
	}
	return asm.YMM()
}

// halfVec returns a register half as wide as a vector.
func (s isa) halfVec() reg.VecVirtual {
	if s.wide() {
		return asm.YMM()
	}
	return asm.XMM()
}

// emit applies an instruction to the sources and returns its new destination.
func (s isa) emit(instruction func(...op.Op), sources ...op.Op) reg.VecVirtual {
	v := s.vec()
	instruction(append(sources, v)...)
	return v
}

func (s isa) copy(x op.Op) reg.VecVirtual { return s.emit(asm.VMOVUPS, x) }

func (s isa) zero() reg.VecVirtual {
	v := s.vec()
	asm.VXORPS(v, v, v)
	return v
}

// halves returns the lower and upper halves of v.
func (s isa) halves(v reg.VecVirtual) [2]op.Op {
	upper := s.halfVec()
	if s.wide() {
		asm.VEXTRACTF32X8(op.U8(1), v, upper)
		return [2]op.Op{v.AsY(), upper}
	}
	asm.VEXTRACTF128(op.U8(1), v, upper)
	return [2]op.Op{v.AsX(), upper}
}

// join is the inverse of halves.
func (s isa) join(h [2]reg.VecVirtual) reg.VecVirtual {
	if s.wide() {
		return s.emit(asm.VINSERTF32X8, op.U8(1), h[1], h[0].AsZ())
	}
	v := s.vec()
	asm.VINSERTF128(op.U8(1), h[1], h[0].AsY(), v)
	return v
}

// A mask selects lanes: an opmask register in AVX-512, and in AVX2 a vector's
// sign bits.
type mask op.Op

// greater selects the lanes where a > b, as integers.
func (s isa) greater(a, b op.Op) mask {
	if s.wide() {
		k := asm.K()
		asm.VPCMPGTD(b, a, k)
		return k
	}
	return s.emit(asm.VPCMPGTD, b, a)
}

// negative selects the lanes of v whose sign bit is set.
func (s isa) negative(v op.Op) mask {
	if s.wide() {
		k := asm.K()
		asm.VPMOVD2M(v, k)
		return k
	}
	return v
}

func (s isa) jumpIfNone(m mask, label string) {
	if s.wide() {
		asm.KORTESTW(m, m)
	} else {
		asm.VTESTPS(m, m)
	}
	asm.JZ(op.LabelRef(label))
}

// replace overwrites the selected lanes of dst with those of src.
func (s isa) replace(m mask, src, dst op.Op) {
	if s.wide() {
		asm.VBLENDMPS(src, dst, m, dst)
	} else {
		asm.VBLENDVPS(m, src, dst, dst)
	}
}

// gather loads a vector of float64 from m, whose index is a half vector.
func (s isa) gather(m op.Mem) reg.VecVirtual {
	if s.wide() {
		all, v := asm.K(), s.zero()
		asm.KXNORW(reg.K0, reg.K0, all)
		asm.VGATHERDPD(m, all, v)
		return v
	}
	all, v := s.copy(s.bits(math.MaxUint32)), s.zero()
	asm.VGATHERDPD(all, m, v)
	return v
}

var tables = map[string]op.Mem{}

// table returns the read-only data of the given name, defining it at first use.
func table(name string, words func() []uint64) op.Mem {
	if _, ok := tables[name]; !ok {
		tables[name] = asm.GLOBL(name, asm.RODATA|asm.NOPTR)
		for i, w := range words() {
			asm.DATA(8*i, op.U64(w))
		}
	}
	return tables[name]
}

// bits64 returns an operand that repeats w. AVX-512 has the registers to hold
// it, so call this ahead of a hot loop; AVX2 reads it from memory.
func (s isa) bits64(w uint64) op.Op {
	m := table(fmt.Sprintf("x%016x", w), func() []uint64 { return []uint64{w, w, w, w} })
	if s.wide() {
		return s.emit(asm.VBROADCASTSD, m)
	}
	return m
}

func (s isa) bits(w uint32) op.Op { return s.bits64(uint64(w)<<32 | uint64(w)) }

func (s isa) float(f float32) op.Op { return s.bits(math.Float32bits(f)) }

func (s isa) floats(fs ...float32) []op.Op {
	ops := make([]op.Op, len(fs))
	for i, f := range fs {
		ops[i] = s.float(f)
	}
	return ops
}

var labels int

func newLabel(name string) string {
	labels++
	return fmt.Sprint(name, labels)
}
