package measure

import (
	"math"
	"slices"
	"time"
)

// Fit returns the largest of sizes at which one call should take at most limit,
// or else the smallest. The sizes are positive, and there is at least one.
func Fit(limit time.Duration, sizes []int, at func(size int) func()) (int, error) {
	return climb(limit.Seconds(), sizes, func(size int) (float64, error) { return once(Case{Name: "Fit", Run: at(size)}) })
}

// once returns the wall time of one call, less opening, compiling and loading.
func once(c Case) (float64, error) {
	if err := checkCases([]Case{c}); err != nil {
		return 0, err
	}
	end, err := begin()
	if err != nil {
		return 0, err
	}
	defer end()
	r := runner{Case: &c, race: &race{origin: new(origin)}, cost: math.Inf(1)}
	err = r.warmCall()
	return r.cost, err
}

// climb times each size in ascending order, and stops before the first that it
// predicts to be over the limit. The prediction carries on the power law through
// the last two sizes, kept from linear to cubic so that noise cannot mislead it far.
func climb(limit float64, sizes []int, seconds func(size int) (float64, error)) (int, error) {
	sizes = slices.Compact(slices.Sorted(slices.Values(sizes)))
	step := func(i int) float64 { return float64(sizes[i+1]) / float64(sizes[i]) }
	var before float64
	for i, size := range sizes[:len(sizes)-1] {
		now, err := seconds(size)
		if err != nil {
			return 0, err
		}
		power := 3.0
		if i > 0 {
			power = min(max(math.Log(now/before)/math.Log(step(i-1)), 1), power)
		}
		if now*math.Pow(step(i), power) > limit {
			return size, nil
		}
		before = now
	}
	return sizes[len(sizes)-1], nil
}
