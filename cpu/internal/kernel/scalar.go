package kernel

import "math"

// Scalar is the plain loop for each operation, neither tuned nor hobbled.
var Scalar = Ops{
	Add: addScalar, Scale: scaleScalar, Square: squareScalar,
	Cos: cosScalar, Sin: sinScalar, Exp: expScalar,
	Sum: sumScalar, AbsSum: absSumScalar, Dot: dotScalar,
}

func addScalar(y, x []float32) {
	for i, v := range x {
		y[i] += v
	}
}

func scaleScalar(y []float32, a float32) {
	for i := range y {
		y[i] *= a
	}
}

func squareScalar(dst, src []float32) {
	for i, v := range src {
		dst[i] = v * v
	}
}

func cosScalar(dst, src []float32) {
	for i, v := range src {
		dst[i] = float32(math.Cos(float64(v)))
	}
}

func sinScalar(dst, src []float32) {
	for i, v := range src {
		dst[i] = float32(math.Sin(float64(v)))
	}
}

func expScalar(dst, src []float32) {
	for i, v := range src {
		dst[i] = float32(math.Exp(float64(v)))
	}
}

func sumScalar(x []float32) (sum float64) {
	for _, v := range x {
		sum += float64(v)
	}
	return sum
}

func absSumScalar(x []float32) (sum float64) {
	for _, v := range x {
		sum += math.Abs(float64(v))
	}
	return sum
}

func dotScalar(x, y []float32) (sum float64) {
	for i, v := range x {
		sum += float64(v) * float64(y[i])
	}
	return sum
}
