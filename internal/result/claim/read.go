package claim

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/gpunb/toolkit/internal/result"
	"github.com/gpunb/toolkit/internal/result/recording"
	"github.com/gpunb/toolkit/internal/result/stats"
	"github.com/gpunb/toolkit/internal/units"
)

// traceSpread is the doubt about a figure of a predicted trace, which keeps no intervals of its own.
const traceSpread = 1.6

// Rules are those of each tool, whose findings can be counted even where there are none.
type Rules map[result.Tool][]result.Rule

// Read returns the figure that words and values select in a result and, if that applies to it, in its recording.
func Read(live result.Result, m recording.Match, rules Rules, words []string, values []int) (Figure, error) {
	f := Figure{Words: strings.Join(words, ", ")}
	for i, v := range values {
		f.Words += map[bool]string{true: " at ", false: ", "}[i == 0] + units.Count(v)
	}
	if _, sweep := live.(*result.Sweep); sweep && len(values) == 0 && len(words) == 2 {
		f.Words = "where " + words[0] + " overtakes " + words[1]
	}
	var err error
	f.Here, f.Unit, err = read(live, rules, words, values)
	f.NeedsGPU = f.Here == nil || f.Here.predicted()
	// An emulated run may lack a GPU's larger sizes, and cases that only a GPU runs.
	if err != nil && (live.Kind().Counted || !live.Head().Provenance.Emulated) {
		return f, err
	}
	if m.Recording == nil || live.Head().EditedSince(m.Recording) {
		return f, nil
	}
	recorded, unit, recordedErr := read(m.Recording, rules, words, values)
	if recordedErr != nil && err != nil {
		return f, recordedErr
	}
	if recordedErr == nil && (m.Loose || recorded != nil && recorded.appliesTo(live, unit)) {
		f.Recorded, f.Unit = recorded, unit
	}
	return f, nil
}

// appliesTo reports whether live has all the timings that a recorded reading rests on beside its own.
// A rate also needs the same bytes or operations, which the user may have stated anew.
func (r *Reading) appliesTo(live result.Result, unit result.Unit) bool {
	work := func(t *result.Timing) int64 {
		return map[result.Unit]int64{result.BytesPerSecond: t.Work.Bytes, result.Fraction: t.Work.Bytes, result.FlopsPerSecond: t.Work.Flops}[unit]
	}
	points := live.Timings()
	return !slices.ContainsFunc(r.timings, func(t *result.Timing) bool {
		return !slices.ContainsFunc(points, func(p result.Point) bool { return p.Beside == result.Result(t) && work(p.Timing) == work(t) })
	})
}

// read returns no reading for what the emulator timed.
func read(r result.Result, rules Rules, words []string, values []int) (reading *Reading, unit result.Unit, err error) {
	switch r := r.(type) {
	case *result.Diagnosis:
		return readCount(r, rules[r.Tool], words, values)
	case *result.Trace:
		return readTrace(r, words, values)
	case *result.Sweep:
		if len(values) == 0 && len(words) == 2 {
			return readBreakEven(r, words[0], words[1])
		}
	}
	points := r.Timings()
	if len(points) == 0 {
		return nil, "", fmt.Errorf("a %s has no figures for a claim; use what Bench, Compare, Sweep, Tune, Profile, Predict, Check or Explain returned", r.Kind())
	}
	name := ""
	if points[0].Case != "" && len(words) > 0 {
		name, words = words[0], words[1:]
	}
	var names []string
	for _, p := range points {
		if p.Case == name && slices.EqualFunc(p.Settings, values, func(s result.Setting, v int) bool { return s.Value == v }) {
			from := r.Head().Provenance
			if p.Forecast != nil {
				from.Predicted = p.Forecast.Card
			}
			which := words
			if len(words) == 0 && ranksByWall(r) {
				which = []string{string(result.Wall)}
			}
			reading, unit, err := readTiming(p.Timing, &from, which)
			if race, ok := r.(*result.Comparison); ok && reading != nil && len(words) == 0 {
				reading.race, reading.entry = race, slices.Index(race.Cases, p.Timing)
			}
			return reading, unit, err
		}
		names = append(names, p.Label())
	}
	return nil, "", fmt.Errorf("no timing has the name %q and the values %v; there are %q", name, values, names[:min(len(names), 40)])
}

// ranksByWall reports whether a result was told to set its GPU times against each other by wall time.
func ranksByWall(r result.Result) bool {
	switch r := r.(type) {
	case *result.Comparison:
		return r.ByWall
	case *result.Tuning:
		return r.Metric == result.Wall
	case *result.Sweep: // one with a CPU in it shows wall times untold
		return r.Metric == result.Wall && !slices.ContainsFunc(r.Timings(), func(p result.Point) bool { return !p.OfGPU() })
	}
	return false
}

func readTiming(t *result.Timing, p *result.Provenance, words []string) (*Reading, result.Unit, error) {
	r := &Reading{from: p, bases: []result.Basis{t.On()}, timings: []*result.Timing{t}}
	median, unit := t.Median(), result.Seconds
	rate := func(v float64, u result.Unit) {
		if unit = u; v > 0 {
			r.Estimate = &result.Estimate{Value: v, Low: v * (median.Value / median.High), High: v * (median.Value / median.Low)}
		}
	}
	metric := ""
	if len(words) > 0 {
		metric = words[0]
	}
	switch {
	case len(words) > 1:
		return nil, "", fmt.Errorf("%q is one word too many; give a case, then at most one metric", words[1])
	case metric == "":
		r.Estimate, r.wall = &median, &t.Series(result.Wall).Median
	case slices.Contains([]result.Metric{result.Cold, result.Hot, result.Host, result.Wall}, result.Metric(metric)):
		if s := t.Series(result.Metric(metric)); s != nil {
			r.Estimate = &s.Median
		}
	case metric == "first":
		if t.Forecast == nil {
			r.Estimate = point(t.First[0].Wall)
		}
	case metric == "bandwidth":
		rate(t.Bandwidth(), result.BytesPerSecond)
	case metric == "flops":
		rate(t.FlopRate(), result.FlopsPerSecond)
	case metric == "share":
		rate(t.Share(p), result.Fraction)
	default:
		return nil, "", fmt.Errorf("%q is not a metric; use cold, hot, host, wall, first, bandwidth, flops or share", metric)
	}
	switch {
	case t.On() == result.Emulator, t.Forecast != nil && r.Estimate == nil:
		return nil, unit, nil
	case r.Estimate == nil:
		return nil, "", fmt.Errorf("%q has no %s figure; cold, hot, host and share are a GPU's, and rates need Bytes or Flops", t.Name, metric)
	}
	return r, unit, nil
}

func readBreakEven(s *result.Sweep, winner, loser string) (*Reading, result.Unit, error) {
	r := &Reading{from: &s.Provenance}
	var lines [2]int
	for i, name := range []string{winner, loser} {
		if lines[i] = slices.IndexFunc(s.Lines, func(l result.Line) bool { return l.Name == name }); lines[i] < 0 {
			return nil, "", fmt.Errorf("the sweep has no case %q; give two cases for their break-even, or a case and a value of %s", name, s.Axis)
		}
		for _, t := range s.Lines[lines[i]].Points {
			if t != nil {
				r.bases, r.timings = append(r.bases, t.On()), append(r.timings, t)
			}
		}
	}
	if slices.Contains(r.bases, result.Emulator) {
		return nil, result.Number, nil
	}
	if at, ok := stats.BreakEven(s, lines[0], lines[1]); ok {
		r.Estimate = &at
	}
	return r, result.Number, nil
}

func readTrace(t *result.Trace, words []string, values []int) (*Reading, result.Unit, error) {
	t = t.Shown()
	times := map[string]float64{}
	for _, total := range slices.Concat(t.Host, t.Ranges, t.Device) {
		times[total.Name] = total.Time
	}
	for _, c := range result.Categories {
		times[string(c)] = 0
	}
	for _, e := range t.Ledger {
		if times[string(e.Category)] = e.Host; e.Category == result.Kernel {
			times[string(e.Category)] = e.Device
		}
	}
	times["wall"] = t.Wall
	v, err := pick(times, words, values)
	if err != nil || t.Basis == result.Emulator {
		return nil, result.Seconds, err
	}
	e := point(v)
	if t.Basis == result.Predicted {
		e.Low, e.High = v/traceSpread, v*traceSpread
	}
	return &Reading{Estimate: e, from: &t.Provenance, bases: []result.Basis{t.Basis}}, result.Seconds, nil
}

func readCount(d *result.Diagnosis, rules []result.Rule, words []string, values []int) (*Reading, result.Unit, error) {
	counts := map[string]float64{"findings": float64(len(d.Findings))}
	for _, rule := range rules {
		counts[rule.Name] = 0
	}
	for _, f := range d.Findings {
		counts[f.Rule]++
	}
	for field, v := range reflect.ValueOf(d.Counters).Fields() {
		if d.Tool == result.Explain && v.CanInt() {
			counts[field.Name] = float64(v.Int())
		}
	}
	v, err := pick(counts, words, values)
	if err != nil {
		return nil, "", err
	}
	r := &Reading{Estimate: point(v), Exact: d.Exact, from: &d.Provenance}
	if v == 0 && !d.Exact { // what was not looked at may hold some
		r.Estimate = nil
	}
	return r, result.Number, nil
}

func pick(figures map[string]float64, words []string, values []int) (float64, error) {
	err := errors.New("give one name")
	if len(words) == 1 && len(values) == 0 {
		if v, ok := figures[words[0]]; ok {
			return v, nil
		}
		err = fmt.Errorf("nothing is named %q", words[0])
	}
	return 0, fmt.Errorf("%w; the names are %q", err, slices.Sorted(maps.Keys(figures)))
}
