// Package guard gives tests slices whose surroundings are watched.
package guard

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const (
	margin = 80         // elements, more than the longest unrolled step
	poison = 0x7fa0dead // a signalling NaN: arithmetic on it changes its bits
)

// Slice returns a copy of x, at an alignment that varies, between guard values.
// Reading a guard poisons a result, and writing one fails t when it ends.
func Slice(t testing.TB, r *rand.Rand, x []float32) []float32 {
	start := margin + r.IntN(16)
	end := start + len(x)
	all := slices.Repeat([]float32{math.Float32frombits(poison)}, end+margin)
	copy(all[start:], x)
	t.Cleanup(func() {
		for i, v := range all {
			if (i < start || i >= end) && math.Float32bits(v) != poison {
				t.Errorf("index %d of a slice of length %d was set to %v", i-start, len(x), v)
				return
			}
		}
	})
	return all[start:end:end]
}

// Random returns a guarded slice of n values in [-4, 4).
func Random(t testing.TB, r *rand.Rand, n int) []float32 {
	x := Slice(t, r, make([]float32, n))
	for i := range x {
		x[i] = 8*r.Float32() - 4
	}
	return x
}

// Same fails t unless got and want have the same bits, taking all NaNs as one.
func Same(t testing.TB, what string, got, want []float32) {
	t.Helper()
	for i, w := range want {
		bothNaN := math.IsNaN(float64(got[i])) && math.IsNaN(float64(w))
		if !bothNaN && math.Float32bits(got[i]) != math.Float32bits(w) {
			t.Fatalf("%s: element %d of %d is %v, want %v", what, i, len(want), got[i], w)
		}
	}
}
