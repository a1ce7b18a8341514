package kernel

import "math"

// portable is pure Go. The compiler emits no vector instructions, so it gains
// on Scalar only by independent sums, by sines without branches and by keeping
// a tile in registers.
var portable = Path{
	Name: "portable",
	Ops: Ops{
		Add: addScalar, Scale: scaleScalar, Square: squareScalar,
		Cos: cosPortable, Sin: sinPortable, Exp: expScalar,
		Sum: sumPortable, AbsSum: absSumPortable, Dot: dotPortable,
	},
	Tile: Tile{Rows: 2, Cols: 4, BlockRows: 256, BlockCols: 256, Multiply: tilePortable},
}

func cosPortable(dst, src []float32) { shiftedSin(dst, src, 0.5, math.Cos) }
func sinPortable(dst, src []float32) { shiftedSin(dst, src, 0, math.Sin) }

// shiftedSin computes sin(x + shift·π) as ±sin r, with |r| ≤ π/2, by Taylor's
// series in float64. It leaves large arguments, and NaN, to exact.
func shiftedSin(dst, src []float32, shift float64, exact func(float64) float64) {
	const (
		limit   = 1 << 20
		piHi    = 0x1.921fb544p1 // short enough that n·piHi is exact below limit
		piLo    = math.Pi - piHi
		rounder = 3 << 51 // leaves the nearest integer in the low bits of a sum
	)
	for i, v := range src {
		x := float64(v)
		if small := math.Abs(x) < limit; !small {
			dst[i] = float32(exact(x))
			continue
		}
		rounded := x*(1/math.Pi) + shift + rounder
		n := rounded - rounder - shift
		r := x - n*piHi - n*piLo
		z := r * r
		y := r * (1 - z*(1.0/6-z*(1.0/120-z*(1.0/5040-z*(1.0/362880-z*(1.0/39916800-z*(1.0/6227020800)))))))
		dst[i] = float32(math.Float64frombits(math.Float64bits(y) ^ math.Float64bits(rounded)<<63))
	}
}

func sumPortable(x []float32) float64 {
	var s0, s1, s2, s3 float64
	for ; len(x) >= 4; x = x[4:] {
		s0 += float64(x[0])
		s1 += float64(x[1])
		s2 += float64(x[2])
		s3 += float64(x[3])
	}
	return s0 + s1 + s2 + s3 + sumScalar(x)
}

func absSumPortable(x []float32) float64 {
	var s0, s1, s2, s3 float64
	for ; len(x) >= 4; x = x[4:] {
		s0 += math.Abs(float64(x[0]))
		s1 += math.Abs(float64(x[1]))
		s2 += math.Abs(float64(x[2]))
		s3 += math.Abs(float64(x[3]))
	}
	return s0 + s1 + s2 + s3 + absSumScalar(x)
}

func dotPortable(x, y []float32) float64 {
	var s0, s1, s2, s3 float64
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += float64(x[0]) * float64(y[0])
		s1 += float64(x[1]) * float64(y[1])
		s2 += float64(x[2]) * float64(y[2])
		s3 += float64(x[3]) * float64(y[3])
	}
	return s0 + s1 + s2 + s3 + dotScalar(x, y)
}

func tilePortable(c []float32, stride int, strip, panel []float32, depth int, add bool) {
	var t0, t1, t2, t3, u0, u1, u2, u3 float32
	lower := strip[StripStride:][:depth]
	for l, a := range strip[:depth] {
		b := (*[4]float32)(panel[4*l:])
		t0, t1, t2, t3 = t0+a*b[0], t1+a*b[1], t2+a*b[2], t3+a*b[3]
		a = lower[l]
		u0, u1, u2, u3 = u0+a*b[0], u1+a*b[1], u2+a*b[2], u3+a*b[3]
	}
	for i, row := range [2][4]float32{{t0, t1, t2, t3}, {u0, u1, u2, u3}} {
		if add {
			addScalar(c[i*stride:], row[:])
		} else {
			copy(c[i*stride:], row[:])
		}
	}
}
