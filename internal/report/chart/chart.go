// Package chart builds the library's plots with gonum, and encodes any plot.
//
// A chart is an ordinary *plot.Plot that its user may change. It is opaque
// white, so it reads the same in light and dark themes. Keys and annotations
// have margins of their own and never cover data; long names are wrapped and
// then shortened. Colour is never the only thing that tells series apart.
// No input makes a chart panic: what cannot be placed is left out.
package chart

import (
	"fmt"
	"image/color"
	"strings"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Pixels is the width of a chart on a page, in CSS pixels.
const Pixels = 768

// Sizes, in points.
const (
	width       vg.Length = Pixels * 72 / 96
	slideHeight           = width * 9 / 16
	margin      vg.Length = 10
	inner                 = width - 2*margin
	frameHeight vg.Length = 110 // about what the heading, the x axis and the margins take

	titleSize vg.Length = 15
	labelSize vg.Length = 13
	tickSize  vg.Length = 12
	smallSize vg.Length = 11
)

// Okabe and Ito's colours, which stay distinct under the common kinds of
// colour blindness, and some neutral ones.
var (
	Blue      = color.RGBA{0, 114, 178, 255}
	Orange    = color.RGBA{230, 159, 0, 255}
	Green     = color.RGBA{0, 158, 115, 255}
	Vermilion = color.RGBA{213, 94, 0, 255}
	Purple    = color.RGBA{204, 121, 167, 255}
	Sky       = color.RGBA{86, 180, 233, 255}
	Yellow    = color.RGBA{240, 228, 66, 255}
	Sand      = color.RGBA{226, 211, 180, 255}
	Grey      = color.RGBA{110, 110, 110, 255}
	Silver    = color.RGBA{200, 200, 200, 255}
	Ink       = color.RGBA{34, 34, 34, 255}

	faint = color.RGBA{232, 232, 232, 255}
	white = color.RGBA{255, 255, 255, 255}
)

// seriesColor returns the colour of series i. Yellow is too pale for lines.
func seriesColor(i int) color.RGBA {
	cycle := [...]color.RGBA{Blue, Orange, Green, Vermilion, Purple, Sky, Ink}
	return cycle[i%len(cycle)]
}

func translucent(c color.RGBA, alpha uint8) color.Color { return color.NRGBA{c.R, c.G, c.B, alpha} }

// inkOn returns the text colour that reads best on a background.
func inkOn(c color.RGBA) color.RGBA {
	if 299*int(c.R)+587*int(c.G)+114*int(c.B) > 135_000 {
		return Ink
	}
	return white
}

// A Head is what stands above a chart.
type Head struct {
	Title  string
	Origin string // what the figures are, so that the picture says so wherever it is pasted
}

// first returns at most n items, and says so in the head if there were more.
func first[T any](h *Head, items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	h.Origin = fmt.Sprintf("First %d of %d shown · %s", n, len(items), h.Origin)
	return items[:n]
}

// heading draws a title with its origin below, so that a user can change the
// title and keep the origin. It also remembers the shape that suits the chart.
type heading struct {
	text.Handler
	origin string
	height vg.Length
	inset  vg.Length // left empty on each side of a narrow chart
}

func (h heading) Draw(c vg.Canvas, title string, sty text.Style, at vg.Point) {
	h.Handler.Draw(c, title, sty, at)
	at.Y -= sty.Height(title) + 6
	h.Handler.Draw(c, h.origin, style(smallSize, Grey, draw.XCenter, draw.YTop), at)
}

// widthless hides the width of an axis's label from gonum's layout, which on a
// logarithmic axis expects the label near the end and makes room for it there.
type widthless struct{ text.Handler }

func (h widthless) Box(s string, f font.Font) (width, height, depth vg.Length) {
	if s == " " { // gonum measures this for the gap beside the tick labels.
		return h.Handler.Box(s, f)
	}
	_, height, depth = h.Handler.Box(s, f)
	return 0, height, depth
}

// heightOf returns the height to draw any plot at.
func heightOf(p *plot.Plot) vg.Length {
	if head, ok := p.Title.TextStyle.Handler.(heading); ok {
		return head.height
	}
	return slideHeight
}

func style(size vg.Length, c color.Color, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: c, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler,
	}
}

func newPlot(h Head, height vg.Length) *plot.Plot {
	p := plot.New()
	title := style(titleSize, Ink, draw.XCenter, draw.YTop)
	title.Font.Weight = xfont.WeightBold
	small := style(smallSize, Grey, draw.XCenter, draw.YTop)
	origin := wrap(small, h.Origin, inner, 2)
	p.Title.Text = wrap(title, h.Title, inner, 1)
	title.Handler = heading{Handler: title.Handler, origin: origin, height: height}
	p.Title.TextStyle = title
	p.Title.Padding = small.Height(origin) + 12
	p.Legend.TextStyle.Font = small.Font
	for _, a := range []*plot.Axis{&p.X, &p.Y} {
		a.Label.TextStyle = style(labelSize, Ink, draw.XCenter, draw.YBottom)
		a.Label.TextStyle.Handler = widthless{plot.DefaultTextHandler}
		a.Label.Padding = 6
		a.Tick.Label = style(tickSize, Ink, a.Tick.Label.XAlign, a.Tick.Label.YAlign)
		a.Tick.Length, a.Padding = 4, 0
		a.Color, a.Tick.Color = Grey, Grey
	}
	p.Y.Label.Padding = 9
	p.X.Tick.Label.YAlign -= 0.2 // clear of the tick marks
	return p
}

// wrap fits s into some lines of a width. It breaks between words where it
// can, and takes what is still too much out of the middle of the last line,
// because names often differ only at their ends.
func wrap(sty text.Style, s string, width vg.Length, lines int) string {
	const enough = 200 // characters, for any line
	sty.Handler = plot.DefaultTextHandler
	rest := []rune(strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r <= ' ' || r == 0x7f }), " "))
	if len(rest) > 2*enough {
		rest = append(rest[:enough], rest[len(rest)-enough:]...)
	}
	// most returns the largest n up to len(rest) for which try(n) fits.
	most := func(try func(n int) string) int {
		lo, hi := 0, len(rest)
		for lo < hi {
			if mid := (lo + hi + 1) / 2; sty.Width(try(mid)) <= width {
				lo = mid
			} else {
				hi = mid - 1
			}
		}
		return lo
	}
	out := ""
	for ; sty.Width(string(rest)) > width; lines-- {
		if lines == 1 {
			elide := func(n int) string { return string(rest[:n/2]) + "…" + string(rest[len(rest)-(n+1)/2:]) }
			return out + elide(most(elide))
		}
		n := most(func(n int) string { return string(rest[:n]) })
		for i := n; i > n/2; i-- {
			if rest[i] == ' ' || strings.ContainsRune("_,<(/-", rest[i-1]) && (i < 2 || rest[i-2] != ' ') {
				n = i
				break
			}
		}
		out += strings.TrimSpace(string(rest[:n])) + "\n"
		rest = []rune(strings.TrimSpace(string(rest[n:])))
	}
	return out + string(rest)
}
