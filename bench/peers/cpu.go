package main

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gpunb/toolkit/cpu"
)

func init() {
	const (
		// Two slices of this length fit any L2 cache, and are long enough to
		// hide the cost of a call from Python.
		inCache, batch = 1 << 14, 16
		large          = 1 << 26
	)
	torch := func(ops ...string) (peers []contender) {
		for _, op := range ops {
			peers = append(peers, peer("cpu_peers.torch_op", args{"op": op, "n": large}))
		}
		return peers
	}
	simdCos := elementwise(cpu.SIMD.Path(), cpu.SIMD.Cos, inCache, batch)
	path := cpu.Parallel.Path()
	suites = append(suites, suite{cpuHardware, []row{
		{"cpu/simd-cos/go", "`SIMD.Cos`, 2^14", speedAtLeast(10), simdCos,
			[]contender{elementwise("`Scalar.Cos`", cpu.Scalar.Cos, inCache, batch), mathCos(inCache, batch)}},
		{"cpu/simd-cos/numpy", "`SIMD.Cos`, 2^14", timeAtMost(1), simdCos,
			[]contender{peer("cpu_peers.numpy_cos", args{"n": inCache, "batch": batch})}},
		{"cpu/add", "`Parallel.Add`, 2^26", timeAtMost(1.1), elementwise(path, cpu.Parallel.Add, large, 1), torch("add_")},
		{"cpu/cos", "`Parallel.Cos`, 2^26", timeAtMost(1.1), elementwise(path, cpu.Parallel.Cos, large, 1), torch("cos")},
		// No input is negative, so a plain sum is a peer too: the one to beat.
		{"cpu/abs-sum", "`Parallel.AbsSum`, 2^26", timeAtMost(1.1), absSum(large), torch("abs, sum", "sum alone")},
		matMulRow("MatMul", cpu.Parallel.MatMul, false),
		matMulRow("MatMulT", cpu.Parallel.MatMulT, true),
	}})
}

// values returns the same n values in [0, 1) as values in cpu_peers.py.
func values(n int) []float32 {
	const period = 65521
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(uint32(i%period)*2654435761>>8) / (1 << 24)
	}
	return x
}

func elementwise(name string, f func(y, x []float32), n, batch int) contender {
	return func(*python) (entry, error) {
		x, y := values(n), values(n)
		f(y, x)
		return entry{name: name, turn: wallClock(func() { f(y, x) }, batch), checksum: cpu.Scalar.Sum(y)}, nil
	}
}

// mathCos is the loop over float64. It beats Scalar.Cos on amd64, where the
// conversion of each float32 argument waits for the call before.
func mathCos(n, batch int) contender {
	return func(*python) (entry, error) {
		x, y := make([]float64, n), make([]float64, n)
		for i, v := range values(n) {
			x[i] = float64(v)
		}
		call := func() {
			for i, v := range x {
				y[i] = math.Cos(v)
			}
		}
		call()
		return entry{name: "`math.Cos` on float64", turn: wallClock(call, batch), checksum: floats.Sum(y)}, nil
	}
}

func absSum(n int) contender {
	return func(*python) (entry, error) {
		x := values(n)
		turn := wallClock(func() { cpu.Parallel.AbsSum(x) }, 1)
		return entry{name: cpu.Parallel.Path(), turn: turn, checksum: cpu.Parallel.AbsSum(x)}, nil
	}
}

func matMulRow(method string, f func(c, a, b []float32, m, n, k int), transposed bool) row {
	const m, n, k = 3584, 752, 752
	return row{
		id:     "cpu/" + strings.ToLower(method),
		work:   fmt.Sprintf("`Parallel.%s`, %d×%d×%d", method, m, n, k),
		target: speedAtLeast(0.7),
		ours: func(*python) (entry, error) {
			c, a, b := values(m*n), values(m*k), values(k*n)
			call := func() { f(c, a, b, m, n, k) }
			call()
			return entry{name: cpu.Parallel.Path(), turn: wallClock(call, 1), checksum: cpu.Scalar.Sum(c)}, nil
		},
		peers: []contender{peer("cpu_peers.numpy_matmul", args{"m": m, "n": n, "k": k, "transposed": transposed})},
	}
}

// cpuHardware also names any setting that steers a peer's choice of code.
func cpuHardware() string {
	model := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // absent outside Linux
	if m := regexp.MustCompile(`cpu family\s*: (\d+)\nmodel\s*: (\d+)\nmodel name\s*: ([^\n]+)`).FindSubmatch(info); m != nil {
		model = fmt.Sprintf("%s (family %s, model %s)", m[3], m[1], m[2])
	}
	text := fmt.Sprintf("CPU: %s, %d threads, %s", model, cpu.Parallel.Threads(), runtime.Version())
	steers := regexp.MustCompile(`^(OPENBLAS_CORETYPE|OPENBLAS_L2_SIZE|NPY_\w+_CPU_FEATURES|ATEN_CPU_CAPABILITY|MKL_ENABLE_INSTRUCTIONS)=`)
	for _, setting := range os.Environ() {
		if steers.MatchString(setting) {
			text += ", " + setting
		}
	}
	return text + "."
}
