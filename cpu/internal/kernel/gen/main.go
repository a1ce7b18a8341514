// Command gen writes the AVX2 and AVX-512 kernels, each from one description.
// It is a module of its own, so that users of the library do not depend on avo.
//
// Operands are in Go's order, the destination last. The fused forms used are:
//
//	VFMADD213PS(c, b, a)   a = a*b + c
//	VFMADD231PS(c, b, a)   a = a + b*c
//	VFNMADD231PS(c, b, a)  a = a - b*c
package main

import asm "github.com/mmcloughlin/avo/build"

func main() {
	for _, s := range []isa{
		{name: "AVX2", lanes: 8, tileRows: 6},
		{name: "AVX512", lanes: 16, tileRows: 12},
	} {
		s.add()
		s.scale()
		s.square()
		s.trig("cos", 1)
		s.trig("sin", 0)
		s.exp()
		s.sum()
		s.absSum()
		s.dot()
		s.tile()
	}
	asm.Generate()
}
