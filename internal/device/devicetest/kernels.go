package devicetest

import (
	_ "embed"
	"math"
	"slices"

	"github.com/gpunb/toolkit/internal/device"
)

//go:embed kernels.cu
var kernels string

func identity(i int) int32 { return int32(i) }

func zeros[T any](r *Rig, n int) device.Ptr { return Put(r, make([]T, n)) }

// kernelTests run both optimised and with -G.
var kernelTests = map[string]func(r *Rig){
	"add": func(r *Rig) {
		const n = 10007
		x := Put(r, Fill(n, func(i int) float32 { return float32(i) }))
		y := Put(r, slices.Repeat([]float32{0.5}, n+1))
		r.Launch("add", Grid(7, 100), n, x, y)
		Expect(r, y, append(Fill(n, func(i int) float32 { return float32(i) + 0.5 }), 0.5))
	},
	"three dimensions": func(r *Rig) {
		shape := device.Shape{Grid: [3]int{2, 3, 4}, Block: [3]int{5, 3, 7}}
		n := shape.Blocks() * shape.Threads()
		out := zeros[int32](r, n)
		r.Launch("indices", shape, out)
		Expect(r, out, Fill(n, identity))
	},
	"arguments": func(r *Rig) {
		record := struct {
			Weight float64
			Parts  [4]int16
		}{1e12, [4]int16{-1, 20, -300, 4000}}
		out := zeros[int64](r, 8)
		r.Launch("arguments", Grid(1, 8), int8(-7), out, record, uint16(60000), float32(2.5))
		Expect(r, out, Fill(8, func(i int) int64 { return -7 + 1e12 + int64(record.Parts[i%4]+1+record.Parts[3-i%4]) + 60000 + 2 }))
	},
	"reductions": func(r *Rig) {
		const n = 40 * 256
		x := Put(r, Fill(n, identity))
		for _, name := range []string{"tree_sum", "shuffle_sum"} {
			total := zeros[int32](r, 1)
			r.Launch(name, Grid(40, 256), x, total)
			Expect(r, total, []int32{n * (n - 1) / 2})
		}
	},
	"large dynamic shared memory": func(r *Rig) {
		const n = 15000
		x, shape := Put(r, Fill(n, identity)), Grid(1, 160)
		shape.Shared = 4 * n
		r.Launch("reverse", shape, n, x)
		Expect(r, x, Fill(n, func(i int) int32 { return int32(n - 1 - i) }))
	},
	"atomics": func(r *Rig) {
		const n = 700 * 96
		bins, sum, greatest := zeros[int32](r, 7), zeros[float32](r, 1), zeros[uint64](r, 1)
		r.Launch("histogram", Grid(700, 96), bins, sum, greatest)
		Expect(r, bins, slices.Repeat([]int32{n / 7}, 7))
		Expect(r, sum, []float32{n / 2})
		Expect(r, greatest, []uint64{(n - 1) << 32})
	},
	"vectors": func(r *Rig) {
		x, y := Put(r, Fill(4*40, func(i int) float32 { return float32(i) })), zeros[[2]float64](r, 40)
		r.Launch("vectors", Grid(1, 40), x, y)
		Expect(r, y, Fill(40, func(i int) [2]float64 { return [2]float64{float64(8*i + 1), float64((4*i + 2) * (4*i + 3))} }))
	},
	"variables": func(r *Rig) {
		table, size, err := r.Module.Variable("table")
		r.Must(err)
		if size != 16 {
			r.Errorf("the table has %d bytes, want 16", size)
		}
		r.Must(r.Dev.Default().Upload(table+4, Bytes([]int32{-2})))
		out := zeros[int32](r, 4)
		r.Launch("variables", Grid(1, 4), out)
		Expect(r, out, []int32{10, -2, 30, 40})
		second, err := r.Dev.Load(&r.Program.Image)
		r.Must(err)
		for module, want := range map[device.Module]int32{r.Module: 9, second: 5} {
			counter, _, err := module.Variable("counter")
			r.Must(err)
			Expect(r, counter, []int32{want})
		}
	},
	"recursion and function pointers": func(r *Rig) {
		out := zeros[int32](r, 50)
		r.Launch("calls", Grid(1, 50), out)
		Expect(r, out, Fill(50, func(i int) int32 {
			n := int32(i % 7)
			return []int32{[]int32{0, 1, 1, 2, 3, 5, 8}[n], 2 * n, -n}[i%3]
		}))
	},
	"local arrays": func(r *Rig) {
		values := Fill(8*70, func(i int) int32 { return int32(i * i * 7919 % 1009) })
		x := Put(r, values)
		r.Launch("local_sort", Grid(1, 70), x)
		for row := range slices.Chunk(values, 8) {
			slices.Sort(row)
		}
		Expect(r, x, values)
	},
	"maths library": func(r *Rig) {
		const n = 64
		values := Fill(n, func(i int) float32 { return float32(math.Pow(1.6, float64(i-4))) })
		single, wide := zeros[float32](r, n), zeros[float64](r, n)
		r.Launch("maths", Grid(1, n), Put(r, values), single, wide)
		singles, wides := Get[float32](r, single, n), Get[float64](r, wide, n)
		for i, v := range values {
			x := float64(v)
			want := math.Cos(x) + math.Exp(-x) + math.Log(x) + math.Pow(x, 0.25) + math.Atan(x)
			if !(math.Abs(float64(singles[i])/want-1) < 2e-6 && math.Abs(wides[i]/want-1) < 1e-14) {
				r.Errorf("at %g: got %g and %g, want %g", x, singles[i], wides[i], want)
			}
		}
	},
	"spin lock": func(r *Rig) {
		count := zeros[int32](r, 1)
		r.Launch("locked", Grid(4, 80), zeros[int32](r, 1), count)
		Expect(r, count, []int32{320})
	},
	"waiting for later blocks": func(r *Rig) {
		const n = 20 * 34
		order := zeros[int32](r, n)
		r.Launch("relay", Grid(20, 34), zeros[int32](r, 1), order)
		Expect(r, order, Fill(n, func(i int) int32 { return int32(n - 1 - i) }))
	},
	"shuffle across branches": func(r *Rig) {
		out := zeros[int32](r, 32)
		r.Launch("split_shuffle", Grid(1, 32), out)
		Expect(r, out, Fill(32, func(i int) int32 { return int32([]int{3 * (i + 1), 100 + 5*(i-1)}[i%2]) }))
	},
	"malloc": func(r *Rig) {
		out := zeros[int32](r, 80)
		r.Launch("heap", Grid(2, 40), out)
		Expect(r, out, Fill(80, func(i int) int32 { return int32(i + i%4) }))
	},
}
