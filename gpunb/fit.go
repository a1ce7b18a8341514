package gpunb

import (
	"slices"
	"time"

	"github.com/gpunb/toolkit/internal/measure"
)

// Fit returns the largest of sizes at which one call should take at most limit,
// or else the smallest. It keeps a slow kernel clear of a display's watchdog,
// which kills launches after about two seconds.
//
// It times the function that at returns once at each size, smallest first, and
// predicts the next size's time from the growth so far. So it never runs a size
// that it expects to be too slow. Start small, and at most double at each step.
func Fit(limit time.Duration, sizes []int, at func(size int) func()) int {
	switch {
	case limit <= 0:
		fail("Fit: the limit is %v; pass a time such as time.Second", limit)
	case len(sizes) == 0 || slices.Min(sizes) < 1:
		fail("Fit: the sizes are %v; pass some that are positive, such as Doubling(1<<10, 1<<24)", sizes)
	case at == nil:
		fail("Fit: the function that returns the work is nil")
	}
	size, err := measure.Fit(limit, sizes, at)
	if err != nil {
		fail("Fit: %w", err)
	}
	return size
}
