package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/gpunb/toolkit/internal/report/chart"
	"github.com/gpunb/toolkit/internal/report/render"
	"github.com/gpunb/toolkit/internal/result"
	"github.com/gpunb/toolkit/internal/units"
	"gonum.org/v1/plot"
)

// addVerdicts says of each kernel how long it takes, what bounds it, and whether there is anything to gain.
func addVerdicts(d *render.Doc, r *result.Diagnosis, kernels []result.KernelCounts) {
	if f := r.Forecast; f != nil && len(f.Steps) > 1 {
		d.Add(render.Note{Label: "In all", Text: fmt.Sprintf("%s on the GPU, likely within %s.", units.Duration(f.Cold.Value), interval(f.Cold))})
	}
	for _, k := range kernels {
		o := k.Outlook
		if o == nil {
			continue
		}
		text := units.Duration(o.Time.Value)
		if k.Launches > 1 {
			text += " in " + units.Count(k.Launches) + " launches"
		}
		text += fmt.Sprintf(" (%s), bound by %s.", interval(o.Time), o.Bound)
		if len(o.Units) > 0 {
			text += " Busy: " + busiest(o.Units, 3) + "."
		}
		text += fmt.Sprintf(" That is %s the least that its bytes and arithmetic allow, %s.", about(o.Time.Value/o.Least), units.Duration(o.Least))
		if len(r.Findings) > 0 || len(r.Kernels) > 1 {
			if o.AtLimit {
				text += " As it runs here, there is nothing to gain within it."
			}
			d.Add(render.Note{Label: k.Name, Text: join(" ", text, o.Next)})
		} else if d.Add(render.Note{Label: k.Name, Text: text}); o.AtLimit {
			d.Add(render.Note{Tone: render.Good, Label: "No finding", Text: "There is little to gain, except by moving fewer bytes or doing less arithmetic."})
		} else {
			d.Add(render.Note{Label: "No finding", Text: o.Next})
		}
	}
	if r.Forecast != nil && len(r.Findings) == 0 && len(r.Kernels) > 1 {
		d.Add(render.Note{Tone: render.Good, Label: "No finding", Text: "No rule saw a cause that is worth mending."})
	}
}

// about writes a factor with no more digits than a prediction has.
func about(v float64) string {
	if v < 9.95 {
		return tenths(v) + "×"
	}
	return strings.TrimSuffix(roughly(math.Round(v)), ".0") + "×"
}

// gainOf says what mending a finding gains. For a kernel among other work, it adds what that makes of the whole.
func gainOf(r *result.Diagnosis, f *result.Finding) string {
	switch {
	case f.Gain == 0 || r.Forecast == nil:
		return ""
	case f.When != "":
		return fmt.Sprintf("Gains about %s if mended, %s.", about(f.Gain), f.When)
	case len(r.Forecast.Steps) > 1:
		return fmt.Sprintf("Gains about %s if mended, which is %s.", about(f.Gain), units.Duration(f.Saves))
	}
	return fmt.Sprintf("Gains about %s if mended.", about(f.Gain))
}

// A level is one of memory, from a kernel's view.
type level struct {
	name  string
	bytes int64
	hits  string
}

func levelsOf(o *result.Outlook) []level {
	of := func(name string, t, next result.Traffic, cache bool) level {
		l := level{name: name, bytes: t.Read + t.Written}
		if cache && t.Read > 0 {
			l.hits = fmt.Sprintf("%.0f%%", 100*max(1-float64(next.Read)/float64(t.Read), 0))
		}
		return l
	}
	return []level{of("shared memory", o.Shared, o.L1, false), of("L1", o.L1, o.L2, true), of("L2", o.L2, o.DRAM, true), of("DRAM", o.DRAM, o.DRAM, false)}
}

// addMemory shows the units, and the bytes that each level of memory is asked for.
func addMemory(d *render.Doc, k *result.KernelCounts, card string) {
	if busy := k.Outlook.Units; len(busy) > 0 {
		d.Add(render.Note{Label: "Units, by their share of peak", Text: busiest(busy, len(busy)) + "."})
	}
	if minor := k.Outlook.Minor; len(minor) > 0 {
		d.Add(render.Note{Label: "Seen, but worth under 10% here", Text: strings.Join(minor, "; ") + "."})
	}
	table := render.Table{Caption: "Predicted memory traffic of " + k.Name, Columns: []render.Column{
		{Name: "level", Left: true}, {Name: "asked for"}, {Name: "loads that hit", Optional: true}, {Name: "FLOP/byte", Optional: true},
	}}
	var bars []chart.Bar
	for _, l := range levelsOf(k.Outlook) {
		if l.bytes == 0 {
			continue
		}
		intensity, note := known(ratio(k.Counters.Flops, l.bytes), units.Number), units.Bytes(l.bytes)
		if table.Rows = append(table.Rows, render.Cells(l.name, note, l.hits, intensity)); l.hits != "" {
			note += " · " + l.hits + " hit"
		}
		if intensity != "" {
			note += " · " + intensity + " FLOP/byte"
		}
		mib := float64(l.bytes) / (1 << 20)
		bars = append(bars, chart.Bar{Name: l.name, Value: mib, Color: basisColor(result.Predicted), Note: note})
	}
	if bars == nil {
		return
	}
	d.Add(table, render.Figure{Alt: "The bytes that " + k.Name + " asks of each level of memory", Plot: func() *plot.Plot {
		return chart.Bars(chart.Head{Title: table.Caption, Origin: result.PredictedFor(card)}, chart.Axis{Label: "MiB asked for"}, bars)
	}})
}
