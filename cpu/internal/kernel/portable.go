package kernel

import "math"

// portable is pure Go. The compiler emits no vector instructions, so it gains
// on Scalar only by independent sums and by keeping a tile in registers.
var portable = Path{
	Name: "portable",
	Ops: Ops{
		Add: addScalar, Scale: scaleScalar, Square: squareScalar,
		Cos: cosScalar, Sin: sinScalar, Exp: expScalar,
		Sum: sumPortable, AbsSum: absSumPortable, Dot: dotPortable,
	},
	Tile: Tile{Rows: 2, Cols: 4, BlockRows: 256, BlockCols: 256, Multiply: tilePortable},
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
