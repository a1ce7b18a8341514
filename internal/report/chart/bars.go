package chart

import (
	"cmp"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Bar is a value with its interval, if that is not zero.
type Bar struct {
	Name             string
	Value, Low, High float64
	Color            color.RGBA
	Note             string // written at the right
}

// Bars draws a row for each value, from zero. Values too far apart for that
// are dots on a logarithmic axis, where a bar's length would mean nothing.
func Bars(h Head, x Axis, bars []Bar) *plot.Plot {
	const (
		mostBars            = 40
		nameWidth vg.Length = 170
		noteWidth vg.Length = 150
	)
	bars = first(&h, bars, mostBars)
	rowHeight := min(max(220/vg.Length(max(len(bars), 1)), 27), 38)
	p := newPlot(h, frameHeight+rowHeight*vg.Length(len(bars)))

	var values, all extent
	names, notes := make([]string, len(bars)), make([]string, len(bars))
	sty := style(tickSize, Ink, draw.XLeft, draw.YCenter)
	var right vg.Length
	for i, b := range bars {
		values.add(b.Value)
		all.add(b.Value, cmp.Or(b.Low, b.Value), cmp.Or(b.High, b.Value))
		names[i], notes[i] = b.Name, wrap(sty, b.Note, noteWidth, 2)
		right = max(right, sty.Width(notes[i])+8)
	}
	log := values.wide(40) && all.lo > 0
	if log {
		x.Label += " (log scale)"
	} else {
		all.add(0)
	}
	x.apply(&p.X, all.padded(0.05, log), log, inner-nameWidth-right)
	p.X.Label.Text = wrap(p.X.Label.TextStyle, x.Label, inner-nameWidth-40, 1) // it may reach under the notes
	rows(&p.Y, names, nameWidth)

	p.Add(grid(log), layer{right: right, draw: func(a area) {
		for i, b := range bars {
			y := a.y(float64(i))
			if !a.ContainsY(y) {
				continue
			}
			a.label(sty, a.Max.X+8, y, notes[i])
			if b.Value == 0 {
				continue
			}
			if !log {
				a.box(b.Color, a.x(0), a.y(float64(i)-0.3), a.x(b.Value), a.y(float64(i)+0.3))
			} else if dot := a.at(b.Value, float64(i)); a.Contains(dot) {
				a.marker(0, b.Color, dot, 6)
			}
			if b.High == 0 {
				continue
			}
			lo, hi := a.x(b.Low), a.x(b.High)
			a.box(Ink, lo, y-0.5, hi, y+0.5)
			a.box(Ink, lo-0.5, y-4, lo+0.5, y+4)
			a.box(Ink, hi-0.5, y-4, hi+0.5, y+4)
		}
	}})
	return p
}
