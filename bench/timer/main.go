// Timer checks gpunb's stopwatch on a GPU.
//
//	go run -tags cuda ./bench/timer accuracy
//	go run -tags cuda ./bench/timer [-budget 500ms] [-trials 100] verdicts KERNEL...
//
// The first sets Bench beside CUPTI; peers.py times the same kernels with
// Triton's and CuPy's timers. The second counts how often Compare claims a
// difference between a kernel and itself, and between it and 3% more work.
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/gpunb/toolkit/gpunb"
)

//go:embed kernels.cu
var source string

// workload is a kernel and its argument: cycles for spin, elements for add.
type workload struct {
	name, kernel string
	size         int
}

// The sizes give the named microseconds on an H100. Keep them in step with peers.py.
var workloads = []workload{
	{"spin2", "spin", 2_200}, {"spin10", "spin", 18_000}, {"spin100", "spin", 196_000}, {"spin1000", "spin", 1_980_000},
	{"add2", "add", 1 << 20}, {"add10", "add", 1 << 22}, {"add100", "add", 3 << 23}, {"add1000", "add", 1 << 28},
}

// timeOnly spares each run the counting of its bytes.
var timeOnly = gpunb.Bytes(0)

// launcher returns a function that launches w with its size scaled by up to 2.
func (w workload) launcher() func(scale float64) func() {
	k := gpunb.Source(source).Kernel(w.kernel)
	if w.kernel == "spin" {
		return func(scale float64) func() {
			return func() { k.Launch(gpunb.Grid(1, 32), int(scale*float64(w.size))) }
		}
	}
	x, y := gpunb.Rand[float32](1, 2*w.size), gpunb.Rand[float32](2, 2*w.size)
	return func(scale float64) func() {
		n := int(scale * float64(w.size))
		return func() { k.Launch(gpunb.PerElement(n/4), n, x, y) }
	}
}

func main() {
	budget := flag.Duration("budget", 500*time.Millisecond, "of each case in a trial")
	trials := flag.Int("trials", 100, "of each kind")
	flag.Parse()
	log.SetFlags(0)
	if *trials < 1 {
		log.Fatalf("-trials is %d; pass 1 or more", *trials)
	}
	summary := gpunb.DeviceSummary()
	if !summary.OnGPU() {
		log.Fatal("this benchmark needs a GPU and -tags cuda")
	}
	table := tabwriter.NewWriter(os.Stdout, 14, 0, 2, ' ', tabwriter.AlignRight)
	switch flag.Arg(0) {
	case "accuracy":
		summary.Show()
		accuracy(table)
	case "verdicts":
		fmt.Fprintln(table, "kernel\ttrials\tfalse claims\t3% found\tmedian ratio\tseconds\t")
		for _, name := range flag.Args()[1:] {
			i := slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })
			if i < 0 {
				log.Fatalf("no kernel is named %q; there are %v", name, workloads)
			}
			verdicts(table, workloads[i], *trials, gpunb.Budget(*budget))
			table.Flush()
		}
	default:
		log.Fatal("say accuracy, or verdicts and some kernels")
	}
	table.Flush()
}

func accuracy(table *tabwriter.Writer) {
	// All of Bench comes first: until a Profile, CUPTI is not even loaded.
	var runs []func()
	var timings []*gpunb.Timing
	for _, w := range workloads {
		run := w.launcher()(1)
		runs, timings = append(runs, run), append(timings, gpunb.Bench(w.name, run, timeOnly))
	}
	fmt.Fprintln(table, "µs\tCUPTI\tBench hot\terror\tallowed\thot after CUPTI\tProfile by events\tBench cold\t")
	for i, w := range workloads {
		repeat := func() {
			for range 101 {
				runs[i]()
			}
		}
		trace := gpunb.Profile(repeat)
		if !strings.Contains(trace.String(), "CUPTI") || len(trace.Warnings()) > 0 {
			log.Fatalf("this benchmark needs CUPTI and an idle GPU: %v", trace.Warnings())
		}
		truth, hot := median(trace.Durations(w.kernel)), timings[i].Hot().Value*1e6
		fmt.Fprintf(table, "%s\t%.2f\t%.2f\t%+.2f\t%.2f\t%.2f\t%.2f\t%.2f\t\n", w.name, truth, hot, hot-truth, max(0.5, 0.02*truth),
			gpunb.Bench(w.name, runs[i], timeOnly).Hot().Value*1e6,
			median(gpunb.Profile(repeat, gpunb.UseEvents()).Durations(w.kernel)), timings[i].Cold().Value*1e6)
	}
}

// median returns microseconds.
func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1e6
}

func verdicts(table *tabwriter.Writer, w workload, trials int, budget gpunb.BenchOption) {
	launch := w.launcher()
	base := launch(1)
	// Part of a short kernel's time is fixed, so 3% more time takes over 3% more work.
	const probe = 0.25 // large, so that the slope is well clear of the timer's steps
	ratio := gpunb.Compare(gpunb.Case("a", base), gpunb.Case("b", launch(1+probe)), timeOnly).Speedup("a", "b").Value
	scale := 1 + min(probe*0.03/max(ratio-1, 0.01), 1)
	more := launch(scale)

	start := time.Now()
	claims, found := 0, 0
	var ratios []float64
	for range trials {
		if same := gpunb.Compare(gpunb.Case("a", base), gpunb.Case("b", base), budget, timeOnly); same.Faster("a", "b") || same.Faster("b", "a") {
			claims++
		}
		differing := gpunb.Compare(gpunb.Case("a", base), gpunb.Case("b", more), budget, timeOnly)
		if differing.Faster("a", "b") {
			found++
		}
		ratios = append(ratios, differing.Speedup("a", "b").Value)
	}
	slices.Sort(ratios)
	fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%.3f\t%.1f\t\n", w.name, trials, claims, found, ratios[trials/2], time.Since(start).Seconds())
}
