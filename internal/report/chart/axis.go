package chart

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/gpunb/toolkit/internal/units"
)

// An Axis says what one direction of a chart measures.
type Axis struct {
	Label string
	Time  bool // the values are seconds, and each tick names its unit
	// Steps, if any, are the only places for ticks: the values that were tried.
	Steps []int
}

// An extent is the range of some values.
type extent struct {
	lo, hi float64
	any    bool
}

func (e *extent) add(values ...float64) {
	for _, v := range values {
		switch {
		case !units.Finite(v):
		case e.any:
			e.lo, e.hi = min(e.lo, v), max(e.hi, v)
		default:
			*e = extent{v, v, true}
		}
	}
}

// wide reports whether the values are positive and span more than a factor.
func (e extent) wide(factor float64) bool { return e.lo > 0 && e.hi > factor*e.lo }

// padded widens e by a fraction at each end. A range from zero still starts there.
func (e extent) padded(fraction float64, log bool) extent {
	if log {
		by := max(math.Pow(e.hi/e.lo, fraction), 1.1)
		return extent{e.lo / by, e.hi * by, true}
	}
	by := (e.hi - e.lo) * fraction
	if by <= math.Abs(e.hi)*1e-9 {
		by = math.Abs(e.hi) * fraction
	}
	if by == 0 {
		by = 1
	}
	if e.lo == 0 {
		return extent{0, e.hi + by, true}
	}
	return extent{e.lo - by, e.hi + by, true}
}

// logScale is gonum's, except that it puts what is not positive far off the chart.
type logScale struct{}

func (logScale) Normalize(lo, hi, v float64) float64 { return near(math.Log(v/lo) / math.Log(hi/lo)) }

// apply sets up a gonum axis of about the given length.
func (ax Axis) apply(a *plot.Axis, e extent, log bool, length vg.Length) {
	a.Label.Text = wrap(a.Label.TextStyle, ax.Label, length, 1)
	a.Min, a.Max = e.lo, e.hi
	if log {
		a.Scale = logScale{}
	}
	a.Tick.Marker = plot.TickerFunc(func(lo, hi float64) []plot.Tick {
		// The user may have changed the scale.
		switch a.Scale.(type) {
		case logScale, plot.LogScale:
			if lo > 0 && hi > 4*lo {
				return ax.logTicks(lo, hi, length)
			}
		}
		return ax.linearTicks(lo, hi)
	})
	if len(ax.Steps) > 0 {
		ticks := make([]plot.Tick, len(ax.Steps))
		for i, label := range units.Steps(ax.Steps) {
			ticks[i] = plot.Tick{Value: float64(ax.Steps[i]), Label: label}
		}
		a.Tick.Marker = thinned(a, ticks, length)
		a.Tick.Label.Handler = powers{a.Tick.Label.Handler}
		a.Label.Padding += 4
	}
}

// powers raises the exponent of a centred label such as "2^24".
type powers struct{ text.Handler }

func (h powers) Draw(c vg.Canvas, label string, sty text.Style, at vg.Point) {
	base, exponent, ok := strings.Cut(label, "^")
	if !ok {
		h.Handler.Draw(c, label, sty, at)
		return
	}
	small := sty
	small.Font.Size *= 0.8
	joint := at.X + (sty.Width(base)-small.Width(exponent))/2
	sty.XAlign, small.XAlign = text.XRight, text.XLeft
	h.Handler.Draw(c, base, sty, vg.Point{X: joint, Y: at.Y - 3})
	h.Handler.Draw(c, exponent, small, vg.Point{X: joint, Y: at.Y})
}

// thinned keeps every nth tick of a horizontal axis, for the least n at which no labels touch.
func thinned(a *plot.Axis, ticks []plot.Tick, length vg.Length) plot.ConstantTicks {
	const most = 20
	for n := 1 + (len(ticks)-1)/most; ; n++ {
		var kept []plot.Tick
		fits := true
		for i := 0; i < len(ticks); i += n {
			if i > 0 {
				t, prev := ticks[i], ticks[i-n]
				room := vg.Length(a.Norm(t.Value)-a.Norm(prev.Value)) * length
				fits = fits && room > (a.Tick.Label.Width(t.Label)+a.Tick.Label.Width(prev.Label))/2+6
			}
			kept = append(kept, ticks[i])
		}
		if fits {
			return kept
		}
	}
}

// linearTicks returns three to six ticks at round numbers.
func (ax Axis) linearTicks(lo, hi float64) []plot.Tick {
	rough := hi/5.5 - lo/5.5
	if !units.Finite(rough) || rough <= 1e-300 {
		return nil
	}
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, m := range []float64{1, 2, 5, 10} {
		if step*m >= rough {
			step *= m
			break
		}
	}
	unit, length := "", 1.0
	if ax.Time {
		unit, length = units.TimeUnit(max(-lo, hi))
		unit = " " + unit
	}
	var ticks []plot.Tick
	for i := range 7 {
		v := (math.Ceil(lo/step-1e-9) + float64(i)) * step
		if v > hi+step*1e-9 {
			break
		}
		label := "0"
		if v != 0 {
			label = tickNumber(v/length, step/length) + unit
		}
		ticks = append(ticks, plot.Tick{Value: v, Label: label})
	}
	return ticks
}

// logTicks labels powers of ten: with values between them if there is room, and not all if they are many.
func (ax Axis) logTicks(lo, hi float64, length vg.Length) []plot.Tick {
	decades := math.Log10(hi) - math.Log10(lo)
	if !units.Finite(decades) {
		return nil
	}
	const label = 48 // the room that one takes
	every, room := int(decades/7)+1, float64(length)/decades
	fine, halves := decades < 2 && room*math.Log10(2) > label, decades < 3.2 && room*math.Log10(3) > label
	var ticks []plot.Tick
	for exp := int(math.Floor(math.Log10(lo))); exp <= int(math.Ceil(math.Log10(hi))); exp++ {
		for m := 1; m < 10; m++ {
			t := plot.Tick{Value: float64(m) * math.Pow10(exp)}
			if t.Value < lo || t.Value > hi || m > 1 && every > 1 {
				continue
			}
			if m == 1 && exp%every == 0 || fine && (m == 2 || m == 5) || !fine && halves && m == 3 {
				t.Label = tickNumber(t.Value, math.Pow10(exp))
				if unit, length := units.TimeUnit(t.Value); ax.Time {
					t.Label = tickNumber(t.Value/length, math.Pow10(exp)/length) + " " + unit
				}
			}
			ticks = append(ticks, t)
		}
	}
	return ticks
}

// tickNumber writes a multiple of step with just the digits that it needs.
func tickNumber(v, step float64) string {
	decimals := -int(math.Floor(math.Log10(step) + 1e-9))
	switch size := math.Abs(v); {
	case size >= 1e9 || size < 1e-4:
		return strconv.FormatFloat(v, 'g', min(max(int(math.Log10(size/step))+2, 1), 15), 64)
	case decimals <= 0:
		return units.Count(int64(math.Round(v)))
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}

// rows makes a's values count rows from the top, each one unit high, and names them.
func rows(a *plot.Axis, names []string, room vg.Length) {
	a.Min, a.Max = -0.5, float64(len(names))-0.5
	a.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	ticks := make(plot.ConstantTicks, len(names))
	for i, name := range names {
		ticks[i] = plot.Tick{Value: float64(i), Label: wrap(a.Tick.Label, name, room, 2)}
	}
	a.Tick.Marker = ticks
}
