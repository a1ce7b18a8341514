package main

import "time"

// A turn on the wall clock, as in serve.py. The rest lets the other side's idle
// threads stop spinning, which OpenMP and OpenBLAS do for up to 200 ms.
const (
	turnRest   = 250 * time.Millisecond
	turnWarmUp = 50 * time.Millisecond
	turnLength = 200 * time.Millisecond
	turnLeast  = 5 // samples
)

// wallClock returns an entry's turn that times f, batch calls to a sample.
func wallClock(f func(), batch int) func() ([]float64, error) {
	sample := func(length time.Duration, least int) (seconds []float64) {
		for begin := time.Now(); len(seconds) < least || time.Since(begin) < length; {
			start := time.Now()
			for range batch {
				f()
			}
			seconds = append(seconds, time.Since(start).Seconds()/float64(batch))
		}
		return seconds
	}
	return func() ([]float64, error) {
		time.Sleep(turnRest)
		sample(turnWarmUp, 1)
		return sample(turnLength, turnLeast), nil
	}
}
