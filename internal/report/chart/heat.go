package chart

import (
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/gpunb/toolkit/internal/units"
	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Grid is a matrix of values, row by row from the top. Values that are not
// finite are grey.
type Grid struct {
	Rows, Cols int
	Values     []float64
	Texts      []string // optional; written in the cells if all fit
	Low, High  float64  // the ends of a Matrix's colours; if equal, those of the values
}

// ramp is the viridis colour map, whose lightness rises evenly, in 64 steps.
func ramp(t float64) color.RGBA {
	stops := [...][3]float64{
		{68, 1, 84}, {71, 45, 123}, {59, 82, 139}, {44, 114, 142}, {33, 145, 140},
		{40, 174, 128}, {94, 201, 98}, {173, 220, 48}, {253, 231, 37},
	}
	t = math.Round(min(max(near(t), 0), 1)*63) / 63 * float64(len(stops)-1)
	i := min(int(t), len(stops)-2)
	mix := func(c int) uint8 { return uint8(stops[i][c] + (t-float64(i))*(stops[i+1][c]-stops[i][c]) + 0.5) }
	return color.RGBA{mix(0), mix(1), mix(2), 255}
}

// A shading maps values to colours.
type shading struct {
	extent
	axis          Axis
	log, reversed bool
}

// place returns where v lies in the range, from 0 to 1.
func (s shading) place(v float64) float64 {
	switch {
	case s.lo == s.hi:
		return 0.5
	case s.log:
		return logScale{}.Normalize(s.lo, s.hi, v)
	}
	return (v/2 - s.lo/2) / (s.hi/2 - s.lo/2) // Halves cannot overflow.
}

func (s shading) colorAt(place float64) color.RGBA {
	if s.reversed {
		place = 1 - place
	}
	return ramp(place)
}

func (s shading) color(v float64) color.RGBA {
	if !units.Finite(v) {
		return Silver
	}
	return s.colorAt(s.place(v))
}

// bar draws the scale to the right of the data.
func (s shading) bar() layer {
	const gap, barWidth, steps = 12, 12, 64
	var ticks []plot.Tick
	switch {
	case !s.any:
		return layer{draw: func(area) {}}
	case s.lo == s.hi && s.axis.Time:
		ticks = []plot.Tick{{Value: s.lo, Label: units.Duration(s.lo)}}
	case s.lo == s.hi:
		ticks = []plot.Tick{{Value: s.lo, Label: units.Number(s.lo)}}
	case s.log:
		ticks = s.axis.logTicks(s.lo, s.hi, slideHeight)
	default:
		ticks = s.axis.linearTicks(s.lo, s.hi)
	}
	sty := style(smallSize, Ink, draw.XLeft, draw.YCenter)
	var widest vg.Length
	for _, t := range ticks {
		widest = max(widest, sty.Width(t.Label))
	}
	return layer{right: gap + barWidth + 5 + widest, draw: func(a area) {
		x := a.Max.X + gap
		for i := range steps {
			c := s.colorAt(float64(i) / (steps - 1))
			if s.lo == s.hi {
				c = s.color(s.lo)
			}
			// Each step overlaps the next, or a seam would show between them.
			a.FillPolygon(c, corners(x, a.Y(float64(i)/steps), x+barWidth, a.Y(min(float64(i+2)/steps, 1))))
		}
		for _, t := range ticks {
			if y := a.Y(near(s.place(t.Value))); !t.IsMinor() {
				a.StrokeLine2(pen(Grey, 0.5), x+barWidth, y, x+barWidth+3, y)
				a.label(sty, x+barWidth+5, y, t.Label)
			}
		}
	}}
}

// texts writes the grid's texts in its cells, whose centres are at whole numbers.
func (g Grid) texts(a area, s shading) {
	cellWidth, cellHeight := a.x(1)-a.x(0), a.y(0)-a.y(1)
	sty := style(smallSize, Ink, draw.XCenter, draw.YCenter)
	for _, t := range g.Texts {
		for sty.Width(t) > cellWidth-4 || sty.Font.Size > cellHeight-2 {
			if sty.Font.Size--; sty.Font.Size < 8 {
				return
			}
		}
	}
	for i, t := range g.Texts {
		if at := a.at(float64(i%g.Cols), float64(i/g.Cols)); a.Contains(at) {
			sty.Color = inkOn(s.color(g.Values[i]))
			a.label(sty, at.X, at.Y, t)
		}
	}
}

// TimeMap draws times over the steps of two axes, the shortest brightest, and
// frames the cell with index best.
func TimeMap(h Head, x, y Axis, g Grid, best int) *plot.Plot {
	s := shading{axis: Axis{Time: true}, reversed: true}
	s.add(g.Values...)
	s.log = s.wide(5)
	height := frameHeight + min(max(36*vg.Length(g.Rows), 110), 300)
	p := newPlot(h, height)
	bar := s.bar()

	length := inner - bar.right - 40 - p.Y.Tick.Label.Width(slices.MaxFunc(append(units.Steps(y.Steps), ""), byLength))
	Axis{Label: x.Label}.apply(&p.X, extent{-0.5, float64(g.Cols) - 0.5, true}, false, length)
	ticks := make([]plot.Tick, len(x.Steps))
	for i, label := range units.Steps(x.Steps) {
		ticks[i] = plot.Tick{Value: float64(i), Label: label}
	}
	p.X.Tick.Marker = thinned(&p.X, ticks, length)
	names := make([]string, g.Rows)
	for i, label := range units.Steps(y.Steps) {
		if i%(1+g.Rows/21) == 0 {
			names[i] = label
		}
	}
	rows(&p.Y, names, inner)
	p.Y.Label.Text = wrap(p.Y.Label.TextStyle, y.Label, height-frameHeight, 1)

	p.Add(bar, layer{draw: func(a area) {
		cell := func(i int) (x0, y0, x1, y1 vg.Length) {
			col, row := float64(i%g.Cols), float64(i/g.Cols)
			return a.x(col-0.5) + 0.5, a.y(row+0.5) + 0.5, a.x(col+0.5) - 0.5, a.y(row-0.5) - 0.5
		}
		for i, v := range g.Values {
			x0, y0, x1, y1 := cell(i)
			a.box(s.color(v), x0, y0, x1, y1)
		}
		frame := corners(cell(best))
		a.line(pen(Vermilion, 2.5), append(frame, frame[:2]...)...)
		g.texts(a, s)
	}})
	return p
}

func byLength(a, b string) int { return len(a) - len(b) }

// Matrix draws a grid that stands for an array of the given size, which may be
// larger. Its axes count the array's rows and columns.
func Matrix(h Head, g Grid, nRows, nCols int) *plot.Plot {
	var s shading
	if g.Low < g.High {
		s.add(g.Low, g.High)
	} else {
		s.add(g.Values...)
	}
	bar := s.bar()
	// Cells are square where the shape allows, and never slivers.
	const tallest, shortest, narrowest = 270, 90, 160
	widest := inner - bar.right - 70
	aspect := vg.Length(nRows) / vg.Length(nCols)
	height := min(max(widest*aspect, shortest), tallest)
	spare := widest - min(max(height/aspect, narrowest), widest)
	if len(g.Texts) > 0 {
		spare = 0
	}
	p := newPlot(h, frameHeight+height)
	head := p.Title.TextStyle.Handler.(heading)
	head.inset = spare / 2
	p.Title.TextStyle.Handler = head

	index := func(a *plot.Axis, label string, n int, length vg.Length) {
		Axis{Label: label}.apply(a, extent{-0.5, float64(n) - 0.5, true}, false, length)
		ticks := Axis{}.linearTicks(0, max(float64(n-1), 5))
		for i, t := range ticks {
			if t.Value >= float64(n) {
				ticks = ticks[:i]
				break
			}
		}
		a.Tick.Marker = plot.ConstantTicks(ticks)
		if a == &p.X {
			a.Tick.Marker = thinned(a, ticks, length)
		}
	}
	index(&p.X, "column", nCols, widest-spare)
	index(&p.Y, "row", nRows, height)
	p.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}

	p.Add(bar, layer{draw: func(a area) {
		cells := image.NewRGBA(image.Rect(0, 0, g.Cols, g.Rows))
		for i, v := range g.Values {
			cells.SetRGBA(i%g.Cols, i/g.Cols, s.color(v))
		}
		// Canvases blur what they enlarge, so the cells are enlarged first.
		size := a.Size()
		large := image.NewRGBA(image.Rect(0, 0, int(size.X.Dots(dpi)), int(size.Y.Dots(dpi))))
		xdraw.NearestNeighbor.Scale(large, large.Rect, cells, cells.Rect, xdraw.Src, nil)
		a.DrawImage(a.Rectangle, large)
		g.texts(a, s)
	}})
	return p
}
