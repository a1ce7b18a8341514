package gpunb_test

import (
	"testing"
	"time"

	"github.com/gpunb/toolkit/gpunb"
)

func TestFit(t *testing.T) {
	var ran []int
	twice := func(n int) func() {
		x, y := gpunb.Rand[float32](1, n), gpunb.Zeros[float32](n)
		return func() {
			ran = append(ran, n)
			timedTwice.Launch(gpunb.PerElement(n), n, x, y)
		}
	}
	sizes := gpunb.Doubling(32, 256)
	roomy, tight := gpunb.Fit(time.Hour, sizes, twice), gpunb.Fit(time.Nanosecond, sizes, twice)
	equal(t, "sizes chosen", []int{roomy, tight}, []int{256, 32})
	equal(t, "sizes run", ran, []int{32, 64, 128, 32})

	fails(t, func() { gpunb.Fit(0, sizes, twice) }, "limit is 0s")
	fails(t, func() { gpunb.Fit(time.Second, nil, twice) }, "sizes are []")
	fails(t, func() { gpunb.Fit(time.Second, []int{0, 1}, twice) }, "sizes are [0 1]")
	fails(t, func() { gpunb.Fit(time.Second, sizes, nil) }, "is nil")
	fails(t, func() { gpunb.Fit(time.Second, sizes, func(int) func() { return nil }) }, "is nil")
}
