package check_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/gpunb/toolkit/gpunb"
)

// BenchmarkVectorAdd sets Check beside a plain launch, each by its best time.
func BenchmarkVectorAdd(b *testing.B) {
	for _, n := range []int{1 << 22, 10 << 22} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			x, y := gpunb.Full[float32](1, n), gpunb.Full[float32](2, n)
			defer x.Free()
			defer y.Free()
			add := launch("add", gpunb.PerElement(n), n, x, y)
			timed := func(f func()) time.Duration {
				runtime.GC()
				start := time.Now()
				f()
				gpunb.Sync()
				return time.Since(start)
			}
			plain, checked := time.Hour, time.Hour
			var before, after runtime.MemStats
			for b.Loop() {
				plain = min(plain, timed(add), timed(add))
				runtime.ReadMemStats(&before)
				checked = min(checked, timed(func() {
					if d := gpunb.Check(add); len(d.Findings) > 0 || !d.Exact {
						b.Fatal(d)
					}
				}))
				runtime.ReadMemStats(&after)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(plain.Seconds()*1e3, "plain-ms")
			b.ReportMetric(checked.Seconds()*1e3, "check-ms")
			b.ReportMetric(float64(checked)/float64(plain), "check/plain")
			b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(n), "B/element")
		})
	}
}
