package result

import (
	"strings"
	"testing"
)

func flat(seconds float64) *Series {
	return &Series{[]float64{seconds}, Estimate{seconds, seconds, seconds}, seconds, seconds, seconds, seconds}
}

func onGPU() *Timing {
	return &Timing{
		Basis: GPU, First: []Call{{1, 1}}, Work: Work{Bytes: 8, Flops: 4},
		Cold: flat(2), Hot: flat(1), Host: flat(1), Wall: flat(4),
	}
}

func TestRatesFollowTheHeadline(t *testing.T) {
	p := &Provenance{Ceilings: Ceilings{Copy: 16}}
	for basis, want := range map[Basis][3]float64{GPU: {4, 2, 0.25}, CPU: {2, 1, 0}, Emulator: {0, 0, 0}} {
		timing := onGPU()
		timing.Basis = basis
		if got := [3]float64{timing.Bandwidth(), timing.FlopRate(), timing.Share(p)}; got != want {
			t.Errorf("%s: bandwidth, flop rate and share are %v, want %v", basis, got, want)
		}
	}
}

func TestEmptyResultsAreInvalid(t *testing.T) {
	for _, kind := range []string{"timing", "comparison", "sweep", "tuning", "trace", "roofline", "device"} {
		r, err := New(kind)
		if err != nil || r.Kind() != kind || r.Validate() == nil {
			t.Errorf("New(%q) gives %#v, %v", kind, r, err)
		}
	}
}

func TestValidateNamesTheDamage(t *testing.T) {
	damaged := func(edit func(*Timing)) *Timing {
		timing := onGPU()
		edit(timing)
		return timing
	}
	one := Estimate{1, 1, 1}
	for want, r := range map[string]Result{
		"hot times: no samples": damaged(func(t *Timing) { t.Hot = nil }),
		"not from a GPU":        damaged(func(t *Timing) { t.Basis = Emulator }),
		"the sample -1":         damaged(func(t *Timing) { t.Wall.Samples[0] = -1 }),
		"out of order":          damaged(func(t *Timing) { t.Wall.Median.Low = 9 }),
		"a timing is missing":   &Comparison{Cases: []*Timing{nil}, Speedups: []Speedup{{}}},
		"has baseline 1":        &Comparison{Cases: []*Timing{onGPU()}, Speedups: []Speedup{{Baseline: 1, Metric: Cold, Ratio: one}}},
		"1 points for 2 values": &Sweep{Values: []int{1, 2}, Metric: Cold, Lines: []Line{{Points: []*Timing{onGPU()}}}},
		"was not searched":      &Tuning{Params: []Param{{"a", []int{1}}}, Metric: Cold, Trials: []Trial{{Values: []int{2}, Timing: onGPU()}}},
		"unknown lane":          &Trace{Basis: CPU, Wall: 1, Spans: []Span{{Lane: "fast"}}},
	} {
		if err := r.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
