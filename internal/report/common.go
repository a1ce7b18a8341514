package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gpunb/toolkit/internal/report/chart"
	"github.com/gpunb/toolkit/internal/report/render"
	"github.com/gpunb/toolkit/internal/result"
	"github.com/gpunb/toolkit/internal/units"
)

// Origin says what the times in a result are: on which device and, if recorded, when.
func Origin(r result.Result) string {
	if p, ok := r.(*result.Prediction); ok {
		var cards []string
		for _, f := range p.Forecasts {
			cards = append(cards, f.Card)
		}
		return result.PredictedFor(cards...) + p.Provenance.RecordedOn()
	}
	var bases []result.Basis
	if t, ok := r.(*result.Trace); ok {
		bases = append(bases, t.Shown().Basis)
	}
	for _, p := range r.Timings() {
		bases = append(bases, p.On())
	}
	return r.Head().Provenance.Origin(bases...)
}

// Setting lists what someone needs to know to repeat a measurement, as names and values.
func Setting(p *result.Provenance) [][2]string {
	return slices.DeleteFunc([][2]string{
		{"device", p.Device}, {"predictions for", p.Predicted}, {"CUDA driver", p.Driver}, {"compiler", p.Compiler},
		{"CPU", join(", ", p.CPU, known(p.Cores, func(n int) string { return units.Plural(n, "core") }), p.SIMD)},
		{"platform", p.Platform}, {"Go", p.Go}, {"gpunb", p.Version},
	}, func(fact [2]string) bool { return fact[1] == "" })
}

func setting(p *result.Provenance) render.Note {
	facts := []string{p.Date.UTC().Format("2006-01-02 15:04 MST")}
	for _, fact := range Setting(p) {
		facts = append(facts, fact[0]+" "+fact[1])
	}
	return aside(join(" · ", facts...))
}

// join joins the parts that are not empty.
func join(sep string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), sep)
}

func aside(text string) render.Note { return render.Note{Tone: render.Quiet, Text: text} }

// known formats v, or gives an empty cell for zero, which results use for "not known".
func known[T int | int64 | float64](v T, format func(T) string) string {
	if v <= 0 {
		return ""
	}
	return format(v)
}

// start returns an empty document, titled with the result's name or else a default.
func start(r result.Result, untitled string) *render.Doc {
	return &render.Doc{Title: cmp.Or(r.Head().Name, untitled), Origin: dated(Origin(r), &r.Head().Provenance)}
}

// dated adds the day to the origin of a measurement, which a notebook may show long after and far away.
func dated(origin string, p *result.Provenance) string {
	if p.Recorded || p.Date.IsZero() || !strings.Contains(strings.ToLower(origin), "measured on") {
		return origin
	}
	return origin + " · " + p.Date.Format(time.DateOnly)
}

// folded returns blocks that HTML hides behind a title.
func folded(title string, blocks ...render.Block) render.Fold {
	return render.Fold{Doc: &render.Doc{Title: title, Blocks: blocks}}
}

func head(d *render.Doc) chart.Head { return chart.Head{Title: d.Title, Origin: d.Origin} }

// MetricName names a time so that it cannot be taken for another.
func MetricName(b result.Basis, m result.Metric) string {
	switch {
	case b == result.Emulator:
		return "emulator time"
	case b == result.Predicted:
		return "predicted " + MetricName(result.GPU, m)
	case m == result.Cold:
		return "GPU time, cold"
	case m == result.Hot:
		return "GPU time, hot"
	}
	return string(m) + " time"
}

// partlyPredicted is too long for an axis, where the cases' own names say it.
const partlyPredicted = ", the GPU's predicted"

// sharedMetricName names a time that several points have.
func sharedMetricName(points []result.Point, m result.Metric) string {
	switch predicted := anyOn(points, result.Predicted); {
	case predicted && anyOn(points, result.CPU):
		return MetricName(result.GPU, m) + partlyPredicted
	case predicted:
		return MetricName(result.Predicted, m)
	case anyOn(points, result.GPU) || anyOn(points, result.CPU):
		return MetricName(result.GPU, m)
	}
	return MetricName(result.Emulator, m)
}

func anyOn(points []result.Point, b result.Basis) bool {
	return slices.ContainsFunc(points, func(p result.Point) bool { return p.On() == b })
}

// intervalName heads the intervals of one time.
func intervalName(b result.Basis) string {
	if b == result.Predicted {
		return "likely within"
	}
	return "95% interval"
}

// mixed reports whether only some of the points are emulated, which then need a mark each.
func mixed(points []result.Point) bool {
	emulated := 0
	for _, p := range points {
		if p.On() == result.Emulator {
			emulated++
		}
	}
	return emulated > 0 && emulated < len(points)
}

// cautions are the rules that only qualify a figure, with a few words for each. The others say that it may be wrong.
var cautions = map[string]string{
	"noise": "the times vary", "drift": "the times drift", "cached": "hot times are the cache's", "launch-bound": "launching takes longer than the work",
	"host-bound": "the host is the slower", "shared-gpu": "the GPU was shared", "throttling": "the GPU was throttled",
	"not-verified": "an output was not verified", "not-run": "work was predicted but not done",
}

// warn adds a result's warnings. Cautions share one line, which opens to show them.
func warn(d *render.Doc, r result.Result) {
	if r.Head().Interrupted {
		d.Add(render.Note{Tone: render.Warn, Label: "Warning", Text: "The measurement was interrupted; this is what it had by then."})
	}
	var words []string
	more := folded("")
	eachWarning(r, func(w result.Warning, label string) {
		note := render.Note{Tone: render.Warn, Label: label, Text: w.Message, Remedy: w.Remedy}
		if cautions[w.Rule] == "" {
			d.Add(note)
			return
		}
		if r.Head().Provenance.Recorded { // the reader cannot act on another's run
			note.Remedy = ""
		}
		if more.Add(note); !slices.Contains(words, cautions[w.Rule]) {
			words = append(words, cautions[w.Rule])
		}
	})
	if more.Title = "Read with care: " + strings.Join(words, "; "); words != nil {
		d.Add(more)
	}
}

// eachWarning gives a result's warnings, and those of the timings inside it. Of the
// latter each rule is given once, with the timings that it applies to.
func eachWarning(r result.Result, add func(w result.Warning, label string)) {
	for _, w := range r.Head().Warnings {
		add(w, "Warning")
	}
	if _, lone := r.(*result.Timing); lone {
		return
	}
	type group struct {
		first result.Warning
		names []string
		alike bool
	}
	var rules []string
	groups := map[string]*group{}
	points := r.Timings()
	for _, p := range points {
		for _, w := range p.Warnings {
			g := groups[w.Rule]
			if g == nil {
				g = &group{first: w, alike: true}
				groups[w.Rule], rules = g, append(rules, w.Rule)
			}
			g.names, g.alike = append(g.names, p.Label()), g.alike && w == g.first
		}
	}
	for _, rule := range rules {
		switch g := groups[rule]; {
		case slices.Contains(r.Head().Warnings, g.first):
		case g.alike && len(g.names) == len(points):
			add(g.first, "Warning")
		case g.alike || len(g.names) == 1:
			add(g.first, "Warning for "+some(g.names))
		default:
			g.first.Message += " Likewise for " + some(g.names[1:]) + "."
			add(g.first, "Warning for "+g.names[0])
		}
	}
}

// some lists the first few names and counts the rest.
func some(names []string) string {
	const few = 3
	if len(names) > few+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], "; "), len(names)-few)
	}
	return strings.Join(names, "; ")
}

// addTable adds a table of at most limit rows, and says how to get the rest.
func addTable(d *render.Doc, t render.Table, limit int) {
	if len(t.Rows) == 0 {
		return
	}
	rest := len(t.Rows) - limit
	t.Rows = t.Rows[:min(len(t.Rows), limit)]
	d.Add(t)
	if rest > 0 {
		d.Add(aside(units.Plural(rest, "more row") + " not shown; save the result as .json for all."))
	}
}

// rateColumns and rateCells give a timing's throughput.
var rateColumns = []render.Column{
	{Name: "GB/s", Optional: true}, {Name: "of copy bandwidth", Optional: true}, {Name: "GFLOP/s", Optional: true},
}

func rateCells(t *result.Timing, p *result.Provenance) []render.Cell {
	return render.Cells(known(t.Bandwidth()/1e9, units.Number), known(t.Share(p), units.Percent), known(t.FlopRate()/1e9, units.Number))
}

func interval(e result.Estimate) string {
	if e.Open() {
		return units.Duration(e.Low) + " or any more"
	}
	return units.Interval(e.Low, e.High)
}
