package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpunb/toolkit/internal/report/chart"
	"github.com/gpunb/toolkit/internal/report/render"
	"github.com/gpunb/toolkit/internal/result"
	"github.com/gpunb/toolkit/internal/units"
	"gonum.org/v1/plot"
)

func sweepDoc(s *result.Sweep) *render.Doc {
	d := start(s, "Sweep over "+s.Axis)
	points := s.Timings()
	metric := sharedMetricName(points, s.Metric)
	if len(s.Lines) > 3 && s.Name == fmt.Sprintf("%s vs %d others", s.Lines[0].Name, len(s.Lines)-1) {
		d.Title = fmt.Sprintf("How the time of %d cases changes with %s", len(s.Lines), s.Axis)
	}
	names := make([]string, len(s.Lines))
	table := render.Table{Caption: "Median " + metric, Columns: []render.Column{{Name: s.Axis}}}
	method := []string{"Bands in the plot are the medians' 95% intervals."}
	if anyOn(points, result.Predicted) {
		table.Caption, method = strings.ToUpper(metric[:1])+metric[1:], []string{"Bands in the plot show where the true times are likely to be."}
	}
	for i, line := range s.Lines {
		if names[i] = line.Name; mixed(points) && lineOn(line, result.Emulator) {
			names[i] += " (emulator)"
		} else if anyOn(points, result.CPU) && lineOn(line, result.Predicted) {
			names[i] += " (predicted)"
		}
		table.Columns = append(table.Columns, render.Column{Name: names[i]}, recordedColumn(s))
	}
	for i, value := range s.Values {
		row := render.Cells(units.Count(value))
		for _, line := range s.Lines {
			cell, recorded := render.Cell{Text: units.Missing}, render.Cell{}
			if t := line.Points[i]; t != nil {
				cell.Text, recorded = units.Duration(t.Series(s.Metric).Median.Value), recordedCell(t, s.Metric)
			}
			row = append(row, cell, recorded)
		}
		table.Rows = append(table.Rows, row)
	}
	addTable(d, table, 64)

	var marks []chart.Mark
	if s.L2At > 0 {
		marks = append(marks, chart.Mark{X: s.L2At, Label: join(", ", "L2 cache", known(s.Provenance.L2, units.Bytes))})
		method = append(method, fmt.Sprintf("A call moves as many bytes as the L2 cache holds at %s = %s.", s.Axis, roughly(s.L2At)))
	}
	if s.Verified {
		method = append(method, verifiedNote)
	}
	const mostBreakEvens = 6
	for _, b := range s.BreakEvens[:min(len(s.BreakEvens), mostBreakEvens)] {
		d.Add(render.Note{Label: "Break-even", Text: fmt.Sprintf("%s overtakes %s at about %s = %s (between %s and %s).",
			names[b.Winner], names[b.Loser], s.Axis, roughly(b.At.Value), units.Number(b.At.Low), units.Number(b.At.High))})
		marks = append(marks, chart.Mark{X: b.At.Value, Label: s.Lines[b.Winner].Name + " overtakes " + s.Lines[b.Loser].Name})
	}
	if rest := len(s.BreakEvens) - mostBreakEvens; rest > 0 {
		d.Add(aside(units.Plural(rest, "more break-even point") + " not shown; save the result as .json for all."))
	}
	warn(d, s)
	more := folded(methodTitle(s.Verified), aside(join(" ", method...)))

	x := chart.Axis{Label: s.Axis, Steps: s.Values}
	series := func(y func(t *result.Timing, e result.Estimate) chart.Point) []chart.Series {
		all := make([]chart.Series, len(s.Lines))
		for i, line := range s.Lines {
			all[i] = chart.Series{Name: names[i], Dashed: names[i] != line.Name}
			for j, t := range line.Points {
				if t != nil {
					pt := y(t, t.Series(s.Metric).Median)
					pt.X = float64(s.Values[j])
					all[i].Points = append(all[i].Points, pt)
				}
			}
		}
		return all
	}
	d.Add(render.Figure{Alt: "The " + metric + " of each case against " + s.Axis, Plot: func() *plot.Plot {
		return chart.Lines(head(d), x, chart.Axis{Label: strings.TrimSuffix(metric, partlyPredicted), Time: true}, series(func(_ *result.Timing, e result.Estimate) chart.Point {
			return chart.Point{Y: e.Value, Low: e.Low, High: e.High}
		}), marks)
	}})

	// Where the size grows, times all look alike and rates show the differences.
	grows := slices.ContainsFunc(points, func(p result.Point) bool { return p.Case == points[0].Case && p.Work.Bytes != points[0].Work.Bytes })
	if grows && !slices.ContainsFunc(points, func(p result.Point) bool { return p.Bandwidth() <= 0 }) {
		more.Title = "Bandwidth · " + more.Title
		more.Add(render.Figure{Alt: "The bandwidth of each case against " + s.Axis, Plot: func() *plot.Plot {
			rates := series(func(t *result.Timing, e result.Estimate) chart.Point {
				gb := float64(t.Work.Bytes) / 1e9
				return chart.Point{Y: gb / e.Value, Low: gb / e.High, High: gb / e.Low}
			})
			if roof := s.Provenance.Ceilings.Copy / 1e9; roof > 0 && s.Metric != result.Wall {
				rates = append(rates, chart.Series{Name: "copy bandwidth", Limit: true, Dashed: true, Points: []chart.Point{
					{X: float64(s.Values[0]), Y: roof}, {X: float64(s.Values[len(s.Values)-1]), Y: roof},
				}})
			}
			return chart.Throughput(head(d), x, chart.Axis{Label: "GB/s by " + metric}, rates, marks)
		}})
	}
	d.Add(more)
	return tabulate(d, s, timingRecords)
}

func lineOn(l result.Line, b result.Basis) bool {
	return slices.ContainsFunc(l.Points, func(t *result.Timing) bool { return t != nil && t.On() == b })
}

// roughly writes an interpolated value with two significant digits.
func roughly(v float64) string {
	if size := math.Abs(v); size >= 100 {
		step := math.Pow10(int(math.Log10(size)) - 1)
		v = math.Round(v/step) * step
	}
	return units.Number(v)
}
