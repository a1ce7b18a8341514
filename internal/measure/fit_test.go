package measure

import (
	"math"
	"testing"
)

func TestClimb(t *testing.T) {
	for _, c := range []struct {
		name         string
		scale, power float64
		want         int
	}{
		{"all fit", 1e-6, 1, 64},
		{"linear", 0.03, 1, 32},
		{"quadratic", 0.003, 2, 16},
		{"cubic", 0.001, 3, 8},
		{"constant, taken as linear", 0.1, 0, 64},
		{"none fits", 2, 1, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := climb(1, []int{64, 1, 2, 4, 4, 8, 16, 32}, func(size int) (float64, error) {
				if size > c.want {
					t.Errorf("it ran size %d, which is too slow", size)
				}
				return c.scale * math.Pow(float64(size), c.power), nil
			})
			if err != nil || got != c.want {
				t.Errorf("got %d, %v; want %d", got, err, c.want)
			}
		})
	}
}
