package cpu

import (
	"runtime"

	"github.com/gpunb/toolkit/cpu/internal/fork"
	"github.com/gpunb/toolkit/cpu/internal/kernel"
	"github.com/gpunb/toolkit/internal/fault"
)

// A Tier is one level of effort on the CPU. The zero Tier is [Scalar].
type Tier struct {
	simd     *kernel.Path // nil for Scalar
	parallel bool
}

var (
	// Scalar runs the loop that anyone would write first: one element at a
	// time, on one core, calling package math.
	Scalar = Tier{}
	// SIMD runs on one core, with the widest vector instructions it has.
	SIMD = Tier{simd: kernel.Best()}
	// Parallel is SIMD on up to GOMAXPROCS cores. Small inputs use fewer, down
	// to the calling goroutine alone.
	Parallel = Tier{simd: kernel.Best(), parallel: true}
)

// String returns "Scalar", "SIMD" or "Parallel".
func (t Tier) String() string {
	switch {
	case t.parallel:
		return "Parallel"
	case t.simd != nil:
		return "SIMD"
	}
	return "Scalar"
}

// Path names the code that t runs on this machine: "scalar" for [Scalar], and
// otherwise "avx512", "avx2" or "portable" (pure Go).
func (t Tier) Path() string {
	if t.simd == nil {
		return "scalar"
	}
	return t.simd.Name
}

// Threads returns the most threads that one call uses: GOMAXPROCS for
// [Parallel], and otherwise 1.
func (t Tier) Threads() int {
	if t.parallel {
		return runtime.GOMAXPROCS(0)
	}
	return 1
}

// rangesPerThread lets threads that finish early take over work from the rest.
const rangesPerThread = 8

// For calls body on non-empty ranges [lo, hi) that cover [0, n) exactly once,
// and returns when all calls have. [Parallel] makes the calls concurrently,
// however small n is; the other tiers make the one call body(0, n).
//
// If body panics, ranges not yet begun are skipped, and For panics with the
// same value in the caller's goroutine once the running ones have ended.
func (t Tier) For(n int, body func(lo, hi int)) {
	if n < 0 {
		panic(fault.Errorf("cpu.%v.For: n is %d; pass a count of 0 or more", t, n))
	}
	if body == nil {
		panic(fault.Errorf("cpu.%v.For: body is nil; pass a func(lo, hi int)", t))
	}
	if n == 0 {
		return
	}
	threads := t.Threads()
	if threads == 1 {
		body(0, n)
		return
	}
	ranges := min(n, threads*rangesPerThread)
	size, longer := n/ranges, n%ranges
	start := func(i int) int { return i*size + min(i, longer) }
	fork.Run(ranges, threads, func(i int) { body(start(i), start(i+1)) })
}

// threadsFor returns how many threads the given number of shares of work are
// worth, a share being the least that repays waking a thread.
func (t Tier) threadsFor(shares int) int {
	if shares < 2 {
		return 1
	}
	return min(shares, t.Threads())
}
