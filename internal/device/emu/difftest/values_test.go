package difftest

import (
	"math"
	"math/rand/v2"
	"strings"

	"github.com/gpunb/toolkit/internal/ptx"
)

// rows is how many sets of operands each instruction gets.
const rows = 2048

// layout returns the widths of a float type's exponent and fraction.
func layout(t string) (exponent, fraction int) {
	f := map[string][2]int{"f64": {11, 52}, "f32": {8, 23}, "f16": {5, 10}, "bf16": {8, 7}}[t]
	return f[0], f[1]
}

// edges returns the values of a kind of operand at which mistakes show.
func edges(kind string) []uint64 {
	if kind == "count" {
		return []uint64{0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 23, 24, 30, 31, 32, 33, 47, 63, 64, 65, 255, 256, 257, 1 << 31, math.MaxUint32, math.MaxUint32 - 2}
	}
	if kind == "lane" {
		return []uint64{0, 1, 5, 16, 30, 31}
	}
	e, f := layout(kind)
	var magnitudes []uint64
	if e == 0 {
		top := uint64(1) << (max(ptx.Type(kind).Bits(), 8) - 1)
		for _, v := range []uint64{0, 1, 2, 3, 7, 127, 128, 255, 256, 0x7fff, 0x8000, 0x7fffff, 0x1000001, 1<<31 - 1, 1<<32 + 1, 1<<53 + 1, top - 1, top / 2} {
			magnitudes = append(magnitudes, v, ^v)
		}
		return magnitudes
	}
	bias, unit := uint64(1)<<(e-1)-1, uint64(1)<<f
	one, infinity := bias*unit, (2*bias+1)*unit
	power := func(n uint64) uint64 { return min(one+n*unit, infinity-unit) }
	for _, v := range []uint64{
		0, 1, unit - 1, unit, unit + 1, one - unit, one - 1, one, one + 1, one + unit/2, one + unit + unit/4, one - uint64(f+1)*unit,
		power(15), power(31), power(32), power(63), infinity - 1, infinity, infinity + 5, infinity + unit/2 + 9,
	} {
		magnitudes = append(magnitudes, v, v|1<<(e+f))
	}
	return magnitudes
}

// random returns a value of a kind. Floats are often of like size or short, so
// that sums cancel and roundings tie.
func random(r *rand.Rand, kind string) uint64 {
	e, f := layout(kind)
	switch v := r.Uint64(); {
	case kind == "count":
		return v % 70
	case kind == "lane":
		return v % 32
	case e == 0:
		return uint64(int64(v) >> (r.UintN(2) * r.UintN(64)))
	case r.UintN(4) == 0:
		return v
	default:
		bias := uint64(1)<<(e-1) - 1
		spread := min([]uint64{2, 12, 40, 160}[r.UintN(4)], bias)
		cut := r.UintN(2) * r.UintN(uint(f))
		return v>>63<<(e+f) | (bias-spread+r.Uint64N(2*spread+1))<<f | v&(1<<f-1)>>cut<<cut
	}
}

// operands returns four operands for each row: every pair of edges for the first two, then random ones.
func operands(kinds []string) []uint64 {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]uint64, 4*rows)
	for n, kind := range kinds {
		kind, packed := strings.CutSuffix(kind, "x2")
		mine, first := edges(kind), len(edges(strings.TrimSuffix(kinds[0], "x2")))
		pairs := first
		if len(kinds) > 1 {
			pairs *= len(edges(strings.TrimSuffix(kinds[1], "x2")))
		}
		for row := range rows {
			v := random(r, kind)
			switch {
			case row >= pairs:
			case n < 2:
				v = mine[(row%first+n*(row/first))%len(mine)]
			default:
				v = mine[r.IntN(len(mine))]
			}
			if packed {
				v = v&0xffff | random(r, kind)<<16
			}
			values[4*row+n] = v
		}
	}
	return values
}
