package exercise_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/gpunb/toolkit/exercise"
	"github.com/gpunb/toolkit/gpunb"
)

func ExampleBuiltin() {
	report := exercise.Builtin("transpose").Check(`
		__global__ void transpose(int rows, int cols, const float* x, float* y) {
			int row = blockIdx.y * 32 + threadIdx.y, col = blockIdx.x * 32 + threadIdx.x;
			if (row < rows && col < cols) y[col * rows + row] = x[row * cols + col];
		}`)
	for _, c := range report.Criteria {
		fmt.Println(c.Name, c.Passed)
	}
	// Output:
	// compiles true
	// right results true
	// no faults true
	// sectors loaded true
	// sectors stored false
}

func ExampleExercise() {
	relu := exercise.Exercise{
		Name: "relu", Title: "Clipping at zero", Hint: "y[i] is x[i], or 0 if that is negative.",
		Trials: func(r *rand.Rand) (trials []exercise.Trial) {
			for _, n := range []int{256, 1, 1000} {
				x, y := make([]float32, n), make([]float32, n)
				for i := range x {
					x[i] = r.Float32() - 0.5
					y[i] = max(x[i], 0)
				}
				trials = append(trials, exercise.Trial{
					Name: fmt.Sprint("n = ", n), Launch: gpunb.PerElement(n),
					Args: []exercise.Arg{exercise.Int("n", n), exercise.In("x", x), exercise.Out("y", y)},
				})
			}
			trials[2].Budgets = []exercise.Budget{exercise.AtMost(exercise.SectorsLoaded, 250, "Let neighbouring threads load neighbouring elements.")}
			return trials
		},
	}
	report := relu.Check(`
		__global__ void relu(int n, const float* x, float* y) {
			int i = blockIdx.x * blockDim.x + threadIdx.x;
			if (i < n) y[i] = fmaxf(x[i], 0);
		}`)
	fmt.Println(report.Passed, report.Criteria[3].Detail)
	// Output: true 125, within the budget of 250 (with n = 1000).
}
