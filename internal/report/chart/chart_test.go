package chart

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"
	"gonum.org/v1/plot/vg/vgimg"

	"github.com/gpunb/toolkit/internal/result/store/storetest"
)

// A proof is a canvas that notes where text goes.
type proof struct {
	recorder.Canvas
	w, h   vg.Length
	turned bool
	texts  []string
	boxes  []vg.Rectangle
}

func (c *proof) Size() (w, h vg.Length) { return c.w, c.h }
func (c *proof) Rotate(float64)         { c.turned = true }
func (c *proof) Pop()                   { c.turned = false }

func (c *proof) FillString(f font.Face, at vg.Point, s string) {
	box := vg.Rectangle{
		Min: at.Add(vg.Point{X: 0.01, Y: -0.2 * f.Font.Size}),
		Max: at.Add(vg.Point{X: f.Width(s) - 0.01, Y: 0.73 * f.Font.Size}),
	}
	if c.turned {
		box = vg.Rectangle{Min: vg.Point{X: -box.Max.Y, Y: box.Min.X}, Max: vg.Point{X: -box.Min.Y, Y: box.Max.X}}
	}
	c.texts, c.boxes = append(c.texts, s), append(c.boxes, box)
}

func proofOf(p *plot.Plot) *proof {
	c := new(proof)
	c.w, c.h = width, heightOf(p)
	paint(p, c)
	return c
}

// gallery returns a chart of each kind, with the names and with values from a function of an index.
func gallery(names []string, value func(i int) float64) map[string]*plot.Plot {
	long := strings.Join(names, " ")
	h, ax := Head{Title: long, Origin: long}, Axis{Label: long, Time: true}
	var (
		bars    []Bar
		series  []Series
		marks   []Mark
		lanes   []Lane
		steps   []int
		samples []float64
	)
	g := Grid{Rows: len(names), Cols: len(names)}
	for i, name := range names {
		v, s := value(i), Series{Name: name}
		for j := range names {
			y := value(i + j)
			s.Points = append(s.Points, Point{X: float64(1000 * (1 + j) * (1 + j)), Y: y, Low: 0.9 * y, High: 1.1 * y})
			g.Values, g.Texts = append(g.Values, y), append(g.Texts, "10.2 µs")
		}
		bars = append(bars, Bar{Name: name, Value: v, Low: 0.9 * v, High: 1.1 * v, Color: Sky, Note: name})
		lanes = append(lanes, Lane{Name: name, Spans: []Span{{Name: name, End: v}, {Name: name, Start: v, End: 2 * v}}})
		series, steps, samples = append(series, s), append(steps, 1000*(1+i)*(1+i)), append(samples, v)
		marks = append(marks, Mark{X: float64(1000 * (len(names) - i) * (len(names) - i)), Label: name})
	}
	x := Axis{Label: long, Steps: steps}
	return map[string]*plot.Plot{
		"bars":      Bars(h, ax, bars),
		"lines":     Lines(h, x, ax, series, marks),
		"log-log":   LogLog(h, Axis{Label: long}, Axis{Label: long}, series, nil),
		"histogram": Histogram(h, ax, []Samples{{names[0], samples, samples[0]}, {long, samples, samples[0]}}),
		"time map":  TimeMap(h, x, x, g, 0),
		"matrix":    Matrix(h, g, g.Rows, g.Cols),
		"tall":      Matrix(h, Grid{Rows: g.Rows, Cols: g.Cols, Values: g.Values}, 1<<30, 100_000),
		"timeline":  Timeline(h, lanes, []Class{{long, Blue}}, 2*value(len(names))),
	}
}

func TestLabelsNeitherOverlapNorLeaveThePicture(t *testing.T) {
	for _, n := range []int{1, 2, 12, 45} {
		for _, growth := range []float64{1, 1.0001, 1.2, 5} {
			charts := gallery(storetest.Names(n), func(i int) float64 { return 1.234e-5 * math.Pow(growth, float64(i%13)) })
			for name, p := range charts {
				c := proofOf(p)
				for i, a := range c.boxes {
					if a.Min.X < 0 || a.Min.Y < 0 || a.Max.X > c.w || a.Max.Y > c.h {
						t.Errorf("%s of %d, growth %g: %q is clipped", name, n, growth, c.texts[i])
					}
					for j, b := range c.boxes[:i] {
						if a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y {
							t.Errorf("%s of %d, growth %g: %q overlaps %q", name, n, growth, c.texts[i], c.texts[j])
						}
					}
				}
			}
		}
	}
}

func TestOddValuesKeepTheOrigin(t *testing.T) {
	odd := []float64{0, -1, math.NaN(), math.Inf(1), math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64, 1}
	for _, a := range odd {
		for _, b := range odd {
			for name, p := range gallery([]string{"a", "b"}, func(i int) float64 { return []float64{a, b}[i%2] }) {
				if name == "matrix" || name == "tall" {
					continue // Their pictures take long, and package report tests odd arrays.
				}
				if c := proofOf(p); c.texts[1] != "a b" {
					t.Errorf("%s of %g and %g has the texts %q", name, a, b, c.texts)
				}
			}
		}
	}
}

func TestTicks(t *testing.T) {
	for want, ticks := range map[string][]plot.Tick{
		"0|20 µs|40 µs|60 µs":                Axis{Time: true}.linearTicks(0, 65e-6),
		"9.98 ms|9.99 ms|10.00 ms":           Axis{Time: true}.linearTicks(9.973e-3, 10.005e-3),
		"-0.5|0|0.5|1.0":                     Axis{}.linearTicks(-0.9, 1.1),
		"100 ns|1 µs|10 µs|100 µs|1 ms":      Axis{Time: true}.logTicks(5e-8, 2e-3, inner),
		"500 µs|1 ms|2 ms|5 ms":              Axis{Time: true}.logTicks(4e-4, 6e-3, inner),
		"0.1|1|10":                           Axis{}.logTicks(0.1, 50, inner/3),
		"0.1|0.3|1|3|10|30":                  Axis{}.logTicks(0.1, 50, inner),
		"1|100|10,000|1,000,000|100,000,000": Axis{}.logTicks(1, 5e8, inner),
	} {
		var labels []string
		for _, tick := range ticks {
			if !tick.IsMinor() {
				labels = append(labels, tick.Label)
			}
		}
		if got := strings.Join(labels, "|"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhatIsLeftOutIsSaid(t *testing.T) {
	samples := slices.Concat(storetest.Series(1e-5, 100).Samples, []float64{1e-3, 2e-3})
	p := Histogram(Head{}, Axis{Label: "time"}, []Samples{{Values: samples}})
	if p.X.Max > 1.1e-5 || p.X.Label.Text != "time (2 samples off the scale)" {
		t.Errorf("the axis %q ends at %g", p.X.Label.Text, p.X.Max)
	}
	if c := proofOf(Bars(Head{"t", "o"}, Axis{}, make([]Bar, 50))); c.texts[1] != "First 40 of 50 shown · o" {
		t.Errorf("the origin is %q", c.texts[1])
	}
}

func TestANewTitleKeepsTheOrigin(t *testing.T) {
	p := Bars(Head{"old", "Emulator time"}, Axis{}, []Bar{{Value: 1}})
	p.Title.Text = "new"
	if c := proofOf(p); !slices.Equal(c.texts[:2], []string{"new", "Emulator time"}) {
		t.Errorf("got %q", c.texts)
	}
}

func TestPNGIsCloseToTheFullColourPicture(t *testing.T) {
	for _, name := range []string{"lines", "time map"} {
		p := gallery(storetest.Names(12), func(i int) float64 { return float64(1 + i) })[name]
		full := vgimg.NewWith(vgimg.UseWH(width, heightOf(p)), vgimg.UseDPI(dpi))
		paint(p, full)
		want := full.Image().(*image.RGBA)
		decoded, err := png.Decode(bytes.NewReader(PNG(p)))
		if err != nil {
			t.Fatal(err)
		}
		got, off := decoded.(*image.Paletted), 0
		for i, index := range got.Pix {
			c, w := got.Palette[index].(color.RGBA), want.Pix[4*i:]
			if max(math.Abs(float64(c.R)-float64(w[0])), math.Abs(float64(c.G)-float64(w[1])), math.Abs(float64(c.B)-float64(w[2]))) > 16 {
				off++
			}
		}
		if off > len(got.Pix)/200 {
			t.Errorf("%s: %d of %d pixels are visibly off", name, off, len(got.Pix))
		}
	}
}

func TestSVGKeepsTextAsText(t *testing.T) {
	const name = `<a href="x">&µ`
	data, err := SVG(Bars(Head{Title: name + "\x00"}, Axis{}, []Bar{{Value: 1}}))
	if err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(data, &svg); err != nil || svg.Texts[0] != name || !bytes.Contains(data, []byte("Arial")) {
		t.Errorf("got %q, %v", svg.Texts, err)
	}
}

// BenchmarkPNG sets our encoder beside gonum's, on the same picture.
func BenchmarkPNG(b *testing.B) {
	for _, n := range []int{3, 12} {
		p := gallery(storetest.Names(n), func(i int) float64 { return float64(1 + i) })["lines"]
		for name, encode := range map[string]func() []byte{
			"gpunb": func() []byte { return PNG(p) },
			"gonum": func() []byte {
				c := vgimg.NewWith(vgimg.UseWH(width, heightOf(p)), vgimg.UseDPI(dpi))
				paint(p, c)
				data, _ := written(vgimg.PngCanvas{Canvas: c})
				return data
			},
		} {
			b.Run(fmt.Sprintf("cases=%d/by=%s", n, name), func(b *testing.B) {
				var data []byte
				for b.Loop() {
					data = encode()
				}
				b.ReportMetric(float64(len(data)), "file-bytes")
			})
		}
	}
}
