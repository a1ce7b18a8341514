package nbtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

const declarations = `import "github.com/gpunb/toolkit/gpunb"

var add = gpunb.Source(` + "`" + `
	__global__ void add(int n, const float* x, float* y) {
		int i = blockIdx.x * blockDim.x + threadIdx.x;
		if (i < n) y[i] += x[i];
	}` + "`" + `).Kernel("add")`

// plotCell launches a kernel and draws a plot, then prints the time and how much
// of it was spent measuring. Each seed makes a program that Go has not built before.
func plotCell(seed int) string {
	return fmt.Sprintf(`%%%%
n := 64 * 64
x, y := gpunb.Full[float32](2, 64, 64), gpunb.Rand[float32](%d, 64, 64)
add.Launch(gpunb.PerElement(n), n, x, y)
start := time.Now()
measuring := time.Since(start)
y.Show()
fmt.Println("clock", time.Now().UnixNano(), int64(measuring))`, seed)
}

// BenchmarkWarmCell reports the time from the end of one cell to the end of the
// next, less the time that the cell spent measuring. Give it -benchtime=10x.
func BenchmarkWarmCell(b *testing.B) {
	sources := []string{declarations, plotCell(0)}
	for i := range b.N {
		sources = append(sources, plotCell(1+i))
	}
	var waits []time.Duration
	var previous int64
	for i, cell := range Run(b, Write(b, sources...)).Cells[1:] {
		var end, measuring int64
		_, clock, _ := strings.Cut(cell.Text(), "clock")
		if _, err := fmt.Sscan(clock, &end, &measuring); err != nil || cell.Displays("image/png") == nil {
			b.Fatalf("no plot or no clock (%v) in:\n%s", err, cell.Text())
		}
		if i > 0 {
			waits = append(waits, time.Duration(end-previous-measuring))
		}
		previous = end
	}
	slices.Sort(waits)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(waits[len(waits)/2].Seconds(), "median-s/cell")
	b.ReportMetric(waits[len(waits)-1].Seconds(), "worst-s/cell")
}
