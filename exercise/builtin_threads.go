package exercise

import (
	"fmt"
	"math/rand/v2"

	"github.com/gpunb/toolkit/gpunb"
)

const neighbours = "In each instruction, neighbouring threads (by threadIdx.x) should touch neighbouring elements."

var square = Exercise{
	Name: "square", Title: "A first kernel",
	Hint: "Every thread runs the whole function, so there is no loop: thread threadIdx.x reads and writes that one element.",
	Trials: func(r *rand.Rand) (trials []Trial) {
		for _, n := range []int{8, 1, 100, 256} {
			x := floats(r, n)
			trials = append(trials, Trial{
				Name: fmt.Sprintf("1 block of %d", n), Launch: gpunb.Grid(1, n),
				Args: []Arg{In("x", x), Out("y", table(n, func(i int) float32 { return x[i] * x[i] }))},
			})
		}
		return complete(trials, AtMost(GlobalLoads, 2*256/32, "Let each thread handle one element, so that a warp loads 32 at a time."))
	},
}

var add = Exercise{
	Name: "add", Title: "Many blocks, and a guard",
	Hint: "A thread's element is blockIdx.x * blockDim.x + threadIdx.x. The last block has threads to spare, and those must touch nothing.",
	Trials: func(r *rand.Rand) (trials []Trial) {
		for _, c := range []struct{ n, threads int }{{64, 64}, {256, 64}, {1, 32}, {257, 256}, {1001, 96}} {
			x, y, blocks := floats(r, c.n), floats(r, c.n), cover(c.n, c.threads)
			trials = append(trials, Trial{
				Name: fmt.Sprintf("n = %d, <<<%d, %d>>>", c.n, blocks, c.threads), Launch: gpunb.Grid(blocks, c.threads),
				Args: []Arg{Int("n", c.n), In("x", x), In("y", y), Out("z", table(c.n, func(i int) float32 { return x[i] + y[i] }))},
			})
		}
		return complete(trials, AtMost(SectorsLoaded, 1.5*2*sectors(1001), neighbours))
	},
}

var saxpy = Exercise{
	Name: "saxpy", Title: "A grid-stride loop",
	Hint: "Start at the thread's index in the grid, and step by the number of threads in the grid, gridDim.x * blockDim.x. Each element must be updated exactly once.",
	Trials: func(r *rand.Rand) (trials []Trial) {
		for _, c := range []struct{ n, blocks, threads int }{{100, 2, 64}, {1, 2, 32}, {129, 2, 64}, {777, 1, 96}, {4099, 3, 64}} {
			a, x, y := 2+r.Float32(), floats(r, c.n), floats(r, c.n)
			trials = append(trials, Trial{
				Name: fmt.Sprintf("n = %d, <<<%d, %d>>>", c.n, c.blocks, c.threads), Launch: gpunb.Grid(c.blocks, c.threads),
				Args: []Arg{Int("n", c.n), Float("a", float64(a)), In("x", x), InOut("y", y, table(c.n, func(i int) float32 { return a*x[i] + y[i] }))},
			})
		}
		return complete(trials, AtMost(SectorsLoaded, 2*2*sectors(4099), neighbours+" Do not give each thread a stretch of its own."))
	},
}

var addBias = Exercise{
	Name: "add_bias", Title: "Two dimensions",
	Hint: "The column comes from x and the row from y. Element (row, col) is at row * cols + col, and both need a guard.",
	Trials: func(r *rand.Rand) (trials []Trial) {
		for _, c := range []struct{ rows, cols, x, y int }{{16, 16, 16, 16}, {3, 5, 8, 4}, {37, 9, 16, 16}, {1, 70, 32, 8}, {19, 75, 32, 8}} {
			x, bias := floats(r, c.rows*c.cols), floats(r, c.cols)
			trials = append(trials, Trial{
				Name: fmt.Sprintf("%d × %d", c.rows, c.cols), Launch: tiles(c.rows, c.cols, c.y, c.x),
				Args: []Arg{
					Int("rows", c.rows), Int("cols", c.cols), In("x", x), In("bias", bias),
					Out("y", table(len(x), func(i int) float32 { return x[i] + bias[i%c.cols] })),
				},
			})
		}
		return complete(trials, AtMost(SectorsStored, 2*sectors(19*75), neighbours))
	},
}

// tiles covers a matrix with blocks, whose x runs along a row.
func tiles(rows, cols, tileRows, tileCols int) gpunb.Config {
	return gpunb.Config{Grid: gpunb.Dim{X: cover(cols, tileCols), Y: cover(rows, tileRows)}, Block: gpunb.Dim{X: tileCols, Y: tileRows}}
}
