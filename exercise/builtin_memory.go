package exercise

import (
	"fmt"
	"math/rand/v2"

	"github.com/gpunb/toolkit/gpunb"
)

var mirror = Exercise{
	Name: "mirror", Title: "Coalescing",
	Hint: "y[row][col] is x[row][cols - 1 - col]. There may be more elements, and more rows, than threads.",
	Trials: func(r *rand.Rand) (trials []Trial) {
		for _, c := range []struct{ rows, cols, blocks, threads int }{{4, 8, 1, 32}, {1, 1, 2, 32}, {70, 3, 2, 32}, {3, 200, 2, 96}, {40, 127, 4, 64}} {
			x := floats(r, c.rows*c.cols)
			y := table(len(x), func(i int) float32 { return x[i/c.cols*c.cols+c.cols-1-i%c.cols] })
			trials = append(trials, Trial{
				Name: fmt.Sprintf("%d × %d, <<<%d, %d>>>", c.rows, c.cols, c.blocks, c.threads), Launch: gpunb.Grid(c.blocks, c.threads),
				Args: []Arg{Int("rows", c.rows), Int("cols", c.cols), In("x", x), Out("y", y)},
			})
		}
		const hint = "While each thread has a row to itself, a warp touches 32 rows at once. Spread its threads along one row."
		return complete(trials, AtMost(SectorsPerLoad, 6, hint), AtMost(SectorsPerStore, 6, hint),
			AtMost(GlobalLoads, 2*40*4, "Keep all 32 threads of a warp at work."))
	},
}

var blur = Exercise{
	Name: "blur", Title: "A shared tile with a halo",
	Hint: "The tile needs 8 more elements on each side, which are 0 beyond the ends of x. Every thread, even one past n, must reach the barrier.",
	Trials: func(r *rand.Rand) (trials []Trial) {
		const radius, threads = 8, 128
		for _, n := range []int{128, 5, 129, 250, 515} {
			x := floats(r, n)
			y := table(n, func(i int) float32 { return total(x[max(i-radius, 0):min(i+radius+1, n)]) / (2*radius + 1) })
			trials = append(trials, Trial{
				Name: fmt.Sprint("n = ", n), Launch: gpunb.Grid(cover(n, threads), threads),
				Args: []Arg{Int("n", n), In("x", x), Out("y", y)},
			})
		}
		return complete(trials, AtMost(SectorsLoaded, 4*sectors(515),
			"Each element is wanted by 17 threads. Let the block load its elements once, into shared memory, and sum from there."))
	},
}

var transpose = Exercise{
	Name: "transpose", Title: "Turning a tile in shared memory",
	Hint: "y has cols rows of rows elements. The tile at block (bx, by) of x goes to block (by, bx) of y, and the store needs a guard of its own.",
	Trials: func(r *rand.Rand) (trials []Trial) {
		for _, c := range []struct{ rows, cols int }{{32, 32}, {3, 5}, {33, 7}, {40, 72}} {
			x := floats(r, c.rows*c.cols)
			trials = append(trials, Trial{
				Name: fmt.Sprintf("%d × %d", c.rows, c.cols), Launch: tiles(c.rows, c.cols, 32, 32),
				Args: []Arg{
					Int("rows", c.rows), Int("cols", c.cols), In("x", x),
					Out("y", table(len(x), func(i int) float32 { return x[i%c.rows*c.cols+i/c.rows] })),
				},
			})
		}
		const hint = "Read along the rows of x and write along the rows of y. Only the tile in shared memory should be read down its columns."
		return complete(trials, AtMost(SectorsLoaded, 1.5*sectors(40*72), hint), AtMost(SectorsStored, 1.5*sectors(40*72), hint))
	},
}

var rowSums = Exercise{
	Name: "row_sums", Title: "Bank conflicts",
	Hint: "Each row has 32 elements, and a block takes 64 rows. The last block may have fewer.",
	Trials: func(r *rand.Rand) (trials []Trial) {
		const cols, threads = 32, 64
		for _, rows := range []int{64, 1, 33, 150} {
			x := floats(r, rows*cols)
			trials = append(trials, Trial{
				Name: fmt.Sprint("rows = ", rows), Launch: gpunb.Grid(cover(rows, threads), threads),
				Args: []Arg{Int("rows", rows), In("x", x), Out("sums", table(rows, func(i int) float32 { return total(x[i*cols:][:cols]) }))},
			})
		}
		return complete(trials,
			AtMost(BankConflicts, 16, "Floats that lie a multiple of 32 apart share a bank. Change where each row starts, or where each thread starts in its row."),
			AtMost(SectorsLoaded, 1.5*sectors(150*cols), "Keep the loads from x coalesced. "+neighbours))
	},
}
