package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"

	"github.com/gpunb/toolkit/internal/report/chart"
	"github.com/gpunb/toolkit/internal/report/render"
	"github.com/gpunb/toolkit/internal/result"
	"github.com/gpunb/toolkit/internal/units"
)

const verifiedNote = "All cases were verified to give the expected output."

func comparisonDoc(c *result.Comparison) *render.Doc {
	d := start(c, "Comparison")
	points := c.Timings()
	has := func(b result.Basis) bool { return anyOn(points, b) }
	gpu, verdicts := "GPU", RatioInterval
	if has(result.Predicted) {
		gpu, verdicts.Name = "predicted", intervalName(result.Predicted)
	}
	// Only wall time is common to a GPU and anything else.
	common := result.Wall
	if !has(result.CPU) && !has(result.Emulator) && !c.ByWall {
		common = result.Cold
	}
	if generated := fmt.Sprintf("%s vs %d others", c.Cases[0].Name, len(c.Cases)-1); c.Name == generated && !mixed(points) {
		d.Title = leaders(c, common)
	}
	unlike := slices.ContainsFunc(points, func(p result.Point) bool { return p.On() != points[0].On() })

	recorded := recordedColumn(c)
	twoMetrics := common == result.Wall && !c.ByWall // each row's recorded time is then like its bold one
	if !twoMetrics {
		recorded.Name += ", " + string(common)
	}
	table := render.Table{Columns: slices.Concat([]render.Column{
		{Name: "case", Left: true}, {Name: "on", Left: true, Optional: true},
		{Name: gpu + ", cold", Optional: true}, {Name: gpu + ", hot", Optional: true},
		{Name: "wall time", Optional: true}, {Name: "emulator time", Optional: true},
	}, rateColumns, []render.Column{{Name: "bound by", Left: true, Optional: true}, {Name: "against baseline", Left: true}, verdicts, recorded})}
	for i, t := range c.Cases {
		row := render.Cells(t.Name, "", "", "", "", "")
		if unlike {
			row[1].Text = BasisName(t.On())
		}
		switch wall := units.Duration(t.Series(result.Wall).Median.Value); t.On() {
		case result.GPU, result.Predicted:
			row[2] = render.Cell{Text: units.Duration(t.Series(result.Cold).Median.Value), Strong: !c.ByWall}
			row[3].Text, row[4] = units.Duration(t.Series(result.Hot).Median.Value), render.Cell{Text: wall, Strong: c.ByWall}
			if t.Series(result.Cold).Median.Open() {
				row[2].Text, row[3].Text, row[4].Text = "≥ "+row[2].Text, "≥ "+row[3].Text, "≥ "+wall
			}
			if t.On() == result.Predicted && has(result.CPU) { // the table is wide enough
				row[3].Text = ""
			}
		case result.CPU:
			row[4] = render.Cell{Text: wall, Strong: true}
		default:
			row[5] = render.Cell{Text: wall, Strong: true}
		}
		s := c.Speedups[i]
		verdict, spread := Verdict(s.Ratio, s.Verdict)
		switch {
		case s.Verdict == result.Baseline && mixed(points):
			verdict.Text = BasisName(t.On()) + " baseline"
		case t.On() == result.Emulator && verdict.Tone != render.Plain:
			verdict = render.Cell{Text: verdict.Text + " to emulate"}
		case s.Verdict != result.Baseline && unlike && (has(result.GPU) || has(result.Predicted)) && !c.ByWall:
			verdict.Text += " (" + string(s.Metric) + ")"
		}
		then := recordedCell(t, common)
		if twoMetrics && then.Text != "" {
			bold := map[bool]result.Metric{true: result.Cold, false: result.Wall}[t.OfGPU()]
			then.Text = recordedCell(t, bold).Text + " " + string(bold)
		}
		table.Rows = append(table.Rows, slices.Concat(row, rateCells(t, &c.Provenance), []render.Cell{{Text: boundOf(t)}, verdict, {Text: spread}, then}))
	}
	addTable(d, table, 200)
	if has(result.Predicted) && has(result.CPU) {
		d.Add(aside("A ratio of a GPU and a CPU sets a predicted wall time against a measured one."))
	}

	method := []string{"Times are medians; the plot's whiskers are their 95% intervals."}
	if i := slices.IndexFunc(c.Cases, func(t *result.Timing) bool { return t.Forecast != nil }); i >= 0 {
		method = []string{"The plot's whiskers show where the true times are likely to be.", derived(c.Cases[i].Forecast)}
	}
	switch {
	case common == result.Cold:
		method = append(method, "Verdicts compare cold times (L2 cache flushed).")
	case c.ByWall:
		method = append(method, "Verdicts compare wall times.")
	case has(result.GPU) || has(result.Predicted):
		method = append(method, "Two GPU cases are compared by cold time (L2 cache flushed), a GPU and a CPU by wall time.")
	}
	if mixed(points) {
		method = append(method, "Emulated cases are compared only with each other.")
	}
	if c.Verified {
		method = append(method, verifiedNote)
	}
	warn(d, c)
	d.Add(folded(methodTitle(c.Verified), aside(join(" ", method...))))

	d.Add(render.Figure{Alt: "A bar for each case's " + sharedMetricName(points, common) + ": " + some(times(c, common)), Plot: func() *plot.Plot {
		bars := make([]chart.Bar, len(c.Cases))
		for i, t := range c.Cases {
			e, s := t.Series(common).Median, c.Speedups[i]
			bars[i] = chart.Bar{Name: t.Name, Value: e.Value, Low: e.Low, High: e.High, Color: basisColor(t.On()), Note: units.Duration(e.Value)}
			if e.Open() {
				bars[i].High, bars[i].Note = math.Inf(1), "≥ "+bars[i].Note
			}
			unsaid := slices.DeleteFunc(strings.Split(BasisName(t.On()), ", "), func(word string) bool { return strings.Contains(t.Name, word) })
			if unlike && len(unsaid) > 0 {
				bars[i].Name += " (" + strings.Join(unsaid, ", ") + ")"
			}
			verdict, _ := Verdict(s.Ratio, s.Verdict)
			switch bars[i].Note += " · " + verdict.Text; {
			case s.Verdict == result.Baseline:
			case t.On() == result.Emulator:
				bars[i].Note += " to emulate"
			case s.Metric != common:
				bars[i].Note += " (" + string(s.Metric) + ")"
			}
		}
		return chart.Bars(head(d), chart.Axis{Label: strings.TrimSuffix(sharedMetricName(points, common), partlyPredicted), Time: true}, bars)
	}})
	return tabulate(d, c, timingRecords)
}

// leaders names the quickest case, and any that may be as quick.
func leaders(c *result.Comparison, m result.Metric) string {
	cases := slices.SortedStableFunc(slices.Values(c.Cases), func(a, b *result.Timing) int { return cmp.Compare(a.Series(m).Median.Value, b.Series(m).Median.Value) })
	bounded := slices.DeleteFunc(slices.Clone(cases), func(t *result.Timing) bool { return t.Series(m).Median.Open() })
	if len(bounded) == 0 {
		return c.Name
	}
	best := bounded[0].Series(m).Median
	var names []string
	for _, t := range bounded {
		e := t.Series(m).Median
		// The intervals of two predictions share most of their doubt.
		if e.Value <= 1.05*best.Value || t.Forecast == nil && e.Low <= best.High {
			names = append(names, t.Name)
		}
	}
	if len(names) == len(cases) {
		return fmt.Sprintf("All %d cases take about the same time", len(cases))
	}
	return fmt.Sprintf("Quickest of %d: %s", len(cases), some(names))
}

func times(c *result.Comparison, m result.Metric) (list []string) {
	for _, t := range c.Cases {
		list = append(list, t.Name+" "+units.Duration(t.Series(m).Median.Value))
	}
	return list
}

func methodTitle(verified bool) string {
	if verified {
		return "Method; all outputs were verified"
	}
	return "Method"
}

// boundOf returns what bounds a predicted time, or nothing for any other.
func boundOf(t *result.Timing) string {
	if t.Forecast == nil {
		return ""
	}
	return t.Forecast.Longest().Bound
}

// RatioInterval heads the intervals that Verdict gives.
var RatioInterval = render.Column{Name: "99% interval", Optional: true}

// Verdict words a speed-up, in which above 1 is faster, and its interval. A
// slow-down is given as the factor by which it is slower.
func Verdict(ratio result.Estimate, v result.Verdict) (verdict render.Cell, interval string) {
	switch v {
	case result.Baseline:
		return render.Cell{Text: string(v)}, ""
	case result.Faster:
		return render.Cell{Text: factor(ratio.Value) + " faster", Tone: render.Good}, ratios(ratio.Value, ratio.Low, ratio.High)
	case result.Slower:
		return render.Cell{Text: factor(1/ratio.Value) + " slower", Tone: render.Bad}, ratios(1/ratio.Value, 1/ratio.High, 1/ratio.Low)
	case result.TooFew:
		return render.Cell{Text: string(v)}, ""
	}
	return render.Cell{Text: string(v)}, ratios(ratio.Value, ratio.Low, ratio.High)
}

// ratios writes the interval of a ratio, which a time that is only a lower bound leaves open at one end.
func ratios(value, low, high float64) string {
	const open = 1000
	switch {
	case low < value/open && high > value*open:
		return "any"
	case low < value/open:
		return "at most " + units.Ratio(high)
	case high > value*open:
		return "at least " + units.Ratio(low)
	}
	return units.Range(low, high, "×")
}

// factor writes a ratio above 1, as a percentage where it would round to 1.00.
func factor(ratio float64) string {
	if ratio >= 1 && ratio < 1.01 {
		return units.Percent(ratio - 1)
	}
	return units.Ratio(ratio)
}

func basisColor(b result.Basis) color.RGBA {
	return map[result.Basis]color.RGBA{result.GPU: chart.Sky, result.CPU: chart.Orange, result.Emulator: chart.Silver, result.Predicted: chart.Purple}[b]
}
