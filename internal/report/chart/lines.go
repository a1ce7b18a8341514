package chart

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gpunb/toolkit/internal/units"
)

// A Series is a line through points, with a band where they have intervals.
type Series struct {
	Name   string
	Points []Point
	Dashed bool
	Bare   bool // without markers, for a line whose points were not measured
	// Limit draws a grey line without markers: a bound, not a measurement.
	Limit bool
}

// A Point is a value with its interval. Low and High are zero if it has none.
type Point struct{ X, Y, Low, High float64 }

// A Mark points out a place on the x axis.
type Mark struct {
	X     float64
	Label string
}

// Lines draws series against two axes, each logarithmic if its values are far
// apart. A linear y axis starts at zero.
func Lines(h Head, x, y Axis, series []Series, marks []Mark) *plot.Plot {
	xs, ys := extents(series)
	logX := xs.wide(7.9) && !evenSteps(x.Steps)
	return lines(h, x, y, series, marks, logX, ys.wide(20) || logX && ys.wide(8))
}

// Throughput is Lines with a y axis that is always linear, where the top of a range matters most.
func Throughput(h Head, x, y Axis, series []Series, marks []Mark) *plot.Plot {
	xs, _ := extents(series)
	return lines(h, x, y, series, marks, xs.wide(7.9) && !evenSteps(x.Steps), false)
}

// LogLog is Lines with both axes logarithmic, as for a roofline.
func LogLog(h Head, x, y Axis, series []Series, marks []Mark) *plot.Plot {
	xs, ys := extents(series)
	return lines(h, x, y, series, marks, xs.lo > 0, ys.lo > 0)
}

// evenSteps reports whether there are three or more steps and the last is no
// more than about the size of the second, so that they suit a linear axis.
func evenSteps(s []int) bool {
	n := len(s)
	return n > 3 && float64(s[n-1]-s[n-2]) < 1.5*float64(s[2]-s[1])
}

func extents(series []Series) (xs, ys extent) {
	for _, s := range series {
		for _, pt := range s.Points {
			xs.add(pt.X)
			ys.add(pt.Y)
		}
	}
	return xs, ys
}

func lines(h Head, x, y Axis, series []Series, marks []Mark, logX, logY bool) *plot.Plot {
	const mostSeries, mostMarks = 20, 4
	series = first(&h, series, mostSeries)
	xs, ys := extents(series)
	marks = slices.DeleteFunc(slices.Clone(marks), func(m Mark) bool { return !(m.X >= xs.lo && m.X <= xs.hi) })
	above := markLayer(marks[:min(len(marks), mostMarks)])

	entries, looks := make([]keyEntry, len(series)), make([]look, len(series))
	measured := 0
	for i, s := range series {
		looks[i] = look{s, measured}
		entries[i] = keyEntry{s.Name, looks[i].sample}
		if !s.Limit {
			measured++
		}
	}
	legend, keyHeight := key(entries)
	height := max(slideHeight, frameHeight-30+keyHeight+above.top)
	p := newPlot(h, height)
	if !logY {
		ys.add(0)
	}
	x.apply(&p.X, xs.padded(0.03, logX), logX, inner-legend.right-70)
	y.apply(&p.Y, ys.padded(0.06, logY), logY, height-frameHeight-above.top)
	p.Add(grid(true), above, legend, layer{draw: func(a area) {
		for _, l := range looks {
			l.band(a)
		}
		for _, l := range looks {
			l.draw(a)
		}
	}})
	return p
}

// A look is a series with its place among colours and markers.
type look struct {
	Series
	index int
}

func (l look) pen() draw.LineStyle {
	sty := pen(seriesColor(l.index), 1.8)
	if l.Limit {
		sty.Color = Grey
	}
	if l.Dashed {
		sty.Dashes = []vg.Length{5, 3}
	}
	return sty
}

func (l look) sample(a area, at vg.Point) {
	if len(l.Points) > 1 {
		a.StrokeLine2(l.pen(), at.X-sampleWidth/2, at.Y, at.X+sampleWidth/2, at.Y)
	}
	if !l.Limit && !l.Bare {
		a.marker(l.index, seriesColor(l.index), at, 3.5)
	}
}

func (l look) band(a area) {
	var upper, lower []vg.Point
	for _, pt := range l.Points {
		if pt.High > pt.Low {
			upper, lower = append(upper, a.at(pt.X, pt.High)), append(lower, a.at(pt.X, pt.Low))
		} else {
			upper, lower = append(upper, a.at(pt.X, pt.Y)), append(lower, a.at(pt.X, pt.Y))
		}
	}
	if len(upper) > 1 && !slices.Equal(upper, lower) {
		slices.Reverse(lower)
		a.FillPolygon(translucent(seriesColor(l.index), 56), a.ClipPolygonXY(append(upper, lower...)))
	}
}

func (l look) draw(a area) {
	const mostMarkers = 40
	var path []vg.Point
	for _, pt := range l.Points {
		if units.Finite(pt.X) && units.Finite(pt.Y) {
			path = append(path, a.at(pt.X, pt.Y))
		}
	}
	a.line(l.pen(), path...)
	radius := vg.Length(3)
	if len(path) == 1 {
		radius = 4.5
	}
	for i := 0; i < len(path) && !l.Limit && !l.Bare; i += 1 + len(path)/mostMarkers {
		if a.Contains(path[i]) {
			a.marker(l.index, seriesColor(l.index), path[i], radius)
		}
	}
}

// markLayer draws each mark as a dotted line that ends at a row of its own above the data.
func markLayer(marks []Mark) layer {
	const rowHeight = 14
	slices.SortFunc(marks, func(a, b Mark) int { return cmp.Compare(b.X, a.X) })
	return layer{top: rowHeight * vg.Length(len(marks)), draw: func(a area) {
		// Lines to the right are shorter, so a label that runs rightwards crosses none.
		for i, m := range marks {
			x, y := a.x(m.X), a.Max.Y+rowHeight*(vg.Length(i)+0.5)
			if !a.ContainsX(x) {
				continue
			}
			a.StrokeLine2(pen(Grey, 1, 2, 2), x, a.Min.Y, x, y+4)
			sty := style(smallSize, Ink, draw.XLeft, draw.YCenter)
			a.label(sty, x+3, y, wrap(sty, m.Label, max(width-margin-x-3, 40), 1))
		}
	}}
}
