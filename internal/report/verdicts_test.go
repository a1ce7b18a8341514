package report

import (
	"testing"

	"github.com/gpunb/toolkit/internal/result"
)

func TestEachOriginIsGivenOnce(t *testing.T) {
	got := distinct([]string{"Measured on G", "", "Measured on C", "Counted by the emulator", "Measured on G and C", "Measured on G"})
	if want := "Counted by the emulator · Measured on G and C"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBoundsReadAsTheyWereTyped(t *testing.T) {
	for want, c := range map[string]result.Claim{
		"≥ 100×":       {Unit: result.Times, AtLeast: new(100.0)},
		"≤ 1.5×":       {Unit: result.Times, AtMost: new(1.5)},
		"≥ 80%":        {Unit: result.Fraction, AtLeast: new(0.8)},
		"= 0":          {Unit: result.Number, AtLeast: new(0.0), AtMost: new(0.0)},
		"10 µs to 2 s": {Unit: result.Seconds, AtLeast: new(1e-5), AtMost: new(2.0)},
	} {
		if got := bounds(c); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
