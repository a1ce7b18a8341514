package exercise

import (
	"fmt"
	"math/rand/v2"

	"github.com/gpunb/toolkit/gpunb"
)

var diffuse = Exercise{
	Name: "diffuse", Title: "A race to find",
	Hint: "A step must read only the values of the step before. What stops a fast warp from writing while a slow one still reads?",
	Trials: func(r *rand.Rand) (trials []Trial) {
		for _, c := range []struct{ n, steps int }{{64, 1}, {5, 3}, {100, 0}, {256, 2}, {100, 9}} {
			x := floats(r, c.n)
			y := x
			for range c.steps {
				y = table(c.n, func(i int) float32 { return 0.25*y[(i+c.n-1)%c.n] + 0.5*y[i] + 0.25*y[(i+1)%c.n] })
			}
			trials = append(trials, Trial{
				Name: fmt.Sprintf("%d threads and steps = %d", c.n, c.steps), Launch: gpunb.Grid(1, c.n),
				Args: []Arg{Int("steps", c.steps), In("x", x), Out("y", y)},
			})
		}
		return complete(trials, AtMost(GlobalLoads, 3*4, "Keep the ring in shared memory, with one thread for each element."))
	},
}

var sum = Exercise{
	Name: "sum", Title: "A reduction", Tolerance: 1e-5,
	Hint: "A thread past n adds 0, but still takes part. Each round of the tree needs a barrier, and blocks can combine their sums only by an atomic.",
	Trials: func(r *rand.Rand) (trials []Trial) {
		for _, n := range []int{256, 1, 33, 257, 1900} {
			x := floats(r, n)
			trials = append(trials, Trial{
				Name: fmt.Sprint("n = ", n), Launch: gpunb.PerElement(n),
				Args: []Arg{Int("n", n), In("x", x), InOut("total", []float32{0}, []float32{total(x)})},
			})
		}
		return complete(trials,
			AtMost(GlobalAtomics, 8, "Sum within the block first, and let one of its threads add the result to total."),
			AtMost(SectorsLoaded, 1.5*sectors(1900), "Let each thread load one element. "+neighbours),
			AtMost(BankConflicts, 16, "In each round let the first s threads add the element s places on, halving s: neighbours then use different banks."))
	},
}

var histogram = Exercise{
	Name: "histogram", Title: "Private counters",
	Hint: "Shared memory does not start at 0, and there may be fewer threads than bins. Clear, count and merge, with a barrier between each and the next.",
	Trials: func(r *rand.Rand) (trials []Trial) {
		for _, c := range []struct{ n, blocks, threads int }{{256, 1, 256}, {1, 2, 256}, {1000, 3, 96}, {700, 1, 320}, {8191, 2, 128}} {
			// Half of the bytes are alike, as in a real picture.
			common, bins := uint8(r.Uint32()), make([]uint32, 256)
			x := table(c.n, func(int) uint8 { return [2]uint8{common, uint8(r.Uint32())}[r.IntN(2)] })
			for _, v := range x {
				bins[v]++
			}
			trials = append(trials, Trial{
				Name: fmt.Sprintf("n = %d, <<<%d, %d>>>", c.n, c.blocks, c.threads), Launch: gpunb.Grid(c.blocks, c.threads),
				Args: []Arg{Int("n", c.n), In("x", x), InOut("bins", make([]uint32, 256), bins)},
			})
		}
		return complete(trials,
			AtMost(GlobalAtomics, 64, "Give each block its own 256 counters in shared memory, and add them to bins once, at the end."),
			AtMost(SectorsLoaded, 2*256, "Read x once, in a grid-stride loop."))
	},
}

var scan = Exercise{
	Name: "scan", Title: "Prefix sums",
	Hint: "y[i] includes x[i], and each block starts again from 0. In each round all threads must read before any writes.",
	Trials: func(r *rand.Rand) (trials []Trial) {
		const threads = 256
		for _, n := range []int{256, 1, 37, 600} {
			x, running := table(n, func(int) int32 { return r.Int32N(2000) - 500 }), int32(0)
			y := table(n, func(i int) int32 {
				if i%threads == 0 {
					running = 0
				}
				running += x[i]
				return running
			})
			trials = append(trials, Trial{Name: fmt.Sprint("n = ", n), Launch: gpunb.PerElement(n), Args: []Arg{Int("n", n), In("x", x), Out("y", y)}})
		}
		return complete(trials,
			AtMost(SectorsLoaded, 3*sectors(600), "Load each element once, into shared memory, and work there."),
			AtMost(Instructions, 6000, "A thread need not add up all that comes before it. Double the distance in each round, and 8 rounds are enough."))
	},
}

var matmul = Exercise{
	Name: "matmul", Title: "A tiled matrix product",
	Hint: "Load 0 where a tile hangs over an edge, and keep every thread in the loop. One barrier follows the loads, and another the multiplying.",
	Trials: func(r *rand.Rand) (trials []Trial) {
		for _, s := range []struct{ m, n, k int }{{16, 16, 16}, {3, 5, 7}, {17, 9, 33}, {24, 32, 48}} {
			a, b := floats(r, s.m*s.k), floats(r, s.k*s.n)
			c := table(s.m*s.n, func(i int) float32 {
				return total(table(s.k, func(p int) float32 { return a[i/s.n*s.k+p] * b[p*s.n+i%s.n] }))
			})
			trials = append(trials, Trial{
				Name: fmt.Sprintf("m = %d, n = %d, k = %d", s.m, s.n, s.k), Launch: tiles(s.m, s.n, 16, 16),
				Args: []Arg{Int("m", s.m), Int("n", s.n), Int("k", s.k), In("a", a), In("b", b), Out("c", c)},
			})
		}
		const tileLoads = 4 * 3 * 2 // blocks, steps along k, matrices
		return complete(trials,
			AtMost(GlobalLoads, 1.5*tileLoads*8, "At each step along k, let each thread load one element of a and one of b into shared tiles, and multiply from those."),
			AtMost(SectorsLoaded, 1.5*tileLoads*sectors(16*16), "Load both tiles along their rows. "+neighbours))
	},
}
