package gpunb_test

import (
	"math"
	"testing"

	"github.com/gpunb/toolkit/gpunb"
)

func TestAllClose(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		got, want    []float64
		rtol, atol   float64
		wrong, worst int
		text         string
	}{
		{nil, nil, 0, 0, 0, -1, "close: the arrays are empty"},
		{[]float64{1, -inf}, []float64{1, -inf}, 0, 0, 0, 0, "close: all 2 elements are equal"},
		{[]float64{1010, 1.25}, []float64{1000, 1}, 0.25, 0, 0, 1, "close: all 2 elements; the worst, at [1], is 1.25 where 1 is wanted (off by 0.25, with 0.25 allowed)"},
		{[]float64{1, 5, 5}, []float64{0, 0, 0}, 1, 0, 3, 1, "not close: 3 of 3 elements; the worst, at [1], is 5 where 0 is wanted (off by 5, with 0 allowed)"},
		{[]float64{9, nan}, []float64{0, nan}, 0, 1, 2, 1, "not close: 2 of 2 elements; the worst, at [1], is NaN where NaN is wanted"},
		{[]float64{1}, []float64{inf}, 1, 1, 1, 0, "not close: 1 of 1 elements; the worst, at [0], is 1 where +Inf is wanted"},
	} {
		r := gpunb.AllClose(gpunb.FromSlice(c.got), gpunb.FromSlice(c.want), c.rtol, c.atol)
		if r.OK != (c.wrong == 0) || r.Wrong != c.wrong || r.Worst != c.worst || r.String() != c.text {
			t.Errorf("%v against %v: got %#v, want %q", c.got, c.want, r, c.text)
		}
	}
}

func TestAllCloseFindsTheWorstAmongMany(t *testing.T) {
	got, want := gpunb.Arange[float32](301, 101), gpunb.Arange[float64](301, 101)
	gpunb.Map("if (i % 1000 == 999) x += i == 20999 ? 3 : 1", gpunb.Vars{"x": got})
	r := gpunb.AllClose(got, want, 0, 1e-300)
	if r.OK || r.Wrong != 30 || r.Worst != 20999 || r.Got != 21002 || r.Want != 20999 {
		t.Errorf("got %#v", r)
	}
	holds(t, r.String(), "at [207 92]")

	r = gpunb.AllClose(gpunb.FromSlice([]int64{1 << 62, -1}), gpunb.FromSlice([]uint64{1<<62 + 1, 1}), 0, 0)
	holds(t, r.String(), "2 of 2", "is -1 where 1 is wanted (off by 2,")

	fails(t, func() { gpunb.AllClose(got, want.View(0, 300), 0, 0) }, "mismatched shapes", "got is [301 101]", "want is [300 101]")
	fails(t, func() { gpunb.AllClose(got, want, -1, 0) }, "rtol is -1")
	fails(t, func() { gpunb.AllClose(got, want, 0, math.NaN()) }, "atol NaN")
}
