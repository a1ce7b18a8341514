package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
)

// A row is one race, in which ours is held to the fastest of the peers.
type row struct {
	id     string // for -rows
	work   string
	target target
	ours   contender
	peers  []contender
}

// A contender allocates what one side of a race needs.
type contender func(*python) (entry, error)

// An entry is a contender that is ready to run.
type entry struct {
	name string
	// turn warms up, and then returns several samples of one call's seconds.
	turn func() ([]float64, error)
	// checksum, unless zero, sums the result of one call on the row's input.
	checksum float64
	// free, unless nil, releases what the collector cannot.
	free func()
}

// checksumTolerance allows for peers that accumulate in float32.
const checksumTolerance = 1e-4

// A target bounds the ratio of two times.
type target struct {
	bound float64
	speed bool // the ratio is the peer's time over ours, not ours over the peer's
}

func timeAtMost(ratio float64) target   { return target{bound: ratio} }
func speedAtLeast(ratio float64) target { return target{bound: ratio, speed: true} }

func (t target) String() string {
	if t.speed {
		return fmt.Sprintf("≥ %g× the speed", t.bound)
	}
	return fmt.Sprintf("≤ %g× the time", t.bound)
}

func (t target) judge(ours, peer float64) (ratio float64, met bool) {
	if t.speed {
		return peer / ours, peer/ours >= t.bound
	}
	return ours / peer, ours/peer <= t.bound
}

// A timing is the median of all of an entry's samples.
type timing struct {
	name    string
	seconds float64
}

func (t timing) String() string {
	value, unit := t.seconds*1e6, "µs"
	if value >= 1e4 {
		value, unit = t.seconds*1e3, "ms"
	}
	decimals := min(3, max(0, 3-int(math.Floor(math.Log10(value)))))
	return fmt.Sprintf("%.*f %s (%s)", decimals, value, unit, t.name)
}

// race has the contenders take turns, so that a drift in the machine's speed
// falls on all alike. It returns our timing and then the peers', fastest first.
func (r row) race(py *python, rounds int) ([]timing, error) {
	var entries []entry
	for _, prepare := range append([]contender{r.ours}, r.peers...) {
		e, err := prepare(py)
		if err != nil {
			return nil, err
		}
		if e.free != nil {
			defer e.free()
		}
		entries = append(entries, e)
		ours := entries[0].checksum
		agree := math.Abs(e.checksum-ours) <= checksumTolerance*math.Abs(ours)
		if ours != 0 && e.checksum != 0 && !agree {
			return nil, fmt.Errorf("the result of %s sums to %g but ours to %g, so they do different work", e.name, e.checksum, ours)
		}
	}
	samples := make([][]float64, len(entries))
	for range rounds {
		for i, e := range entries {
			seconds, err := e.turn()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], seconds...)
		}
	}
	timings := make([]timing, len(entries))
	for i, e := range entries {
		slices.Sort(samples[i])
		timings[i] = timing{e.name, stat.Quantile(0.5, stat.Empirical, samples[i], nil)}
	}
	slices.SortFunc(timings[1:], func(a, b timing) int { return cmp.Compare(a.seconds, b.seconds) })
	return timings, nil
}

// line formats the timings that race returned as a line of the table.
func (r row) line(timings []timing) string {
	ratio, met := r.target.judge(timings[0].seconds, timings[1].seconds)
	result := "met"
	if !met {
		result = "**missed**"
	}
	var peers []string
	for _, t := range timings[1:] {
		peers = append(peers, t.String())
	}
	return fmt.Sprintf("| %s | %v | %s | %.3f× | %v | %s |", r.work, timings[0], strings.Join(peers, "; "), ratio, r.target, result)
}
