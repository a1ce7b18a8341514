package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpunb/toolkit/internal/report/render"
	"github.com/gpunb/toolkit/internal/result"
	"github.com/gpunb/toolkit/internal/units"
)

func verdictsDoc(v *result.Verdicts) *render.Doc {
	table := render.Table{Columns: []render.Column{
		{Name: "claim", Left: true}, {Name: "its figure", Optional: true}, {Name: "test", Left: true, Optional: true}, {Name: "holds if", Left: true},
		{Name: "found"}, {Name: "verdict", Left: true}, {Name: "recorded on a GPU", Left: true, Optional: true},
	}}
	tones := map[result.Outcome]render.Tone{result.Holds: render.Good, result.DoesNotHold: render.Bad, result.Inconclusive: render.Warn}
	var origins, recordings []string
	for _, c := range v.Claims {
		row := render.Cells(c.Text, c.Stated, c.Of, bounds(c), figure(c.Figure, c.Unit), verdictWords(&c.Judgement), "")
		counts, outcome := &row[5], c.Outcome
		origins = append(origins, c.Origin)
		if r := c.Recording; r != nil { // a measurement outweighs a prediction
			row[6].Text, counts, outcome = figure(r.Figure, c.Unit)+", "+string(r.Outcome), &row[6], r.Outcome
			recordings = append(recordings, r.Origin)
		}
		counts.Tone, counts.Strong = tones[outcome], outcome != result.NeedsGPU
		table.Rows = append(table.Rows, row)
	}

	d := &render.Doc{Title: "Claims", Origin: dated(strings.TrimPrefix(distinct(origins)+v.Provenance.RecordedOn(), " · "), &v.Provenance)}
	d.Records = func() ([]string, [][]any) { return claimRecords(v) }
	d.Add(table, aside("A verdict needs the figure's whole interval, widened by 5% for a measured one, on one side of the bound; otherwise it is inconclusive."))
	if recordings != nil {
		d.Add(aside("The last column is from an earlier run, and its verdict outweighs a prediction. It is blank for a count, for a CPU alone, and after an edit. " + distinct(recordings) + "."))
	}
	return d
}

// distinct joins origins, less each whose device another names with a second.
func distinct(origins []string) string {
	origins = slices.Compact(slices.Sorted(strings.SplitSeq(strings.ReplaceAll(strings.Join(origins, " · "), "CPU: m", "M"), " · ")))
	return join(" · ", slices.DeleteFunc(slices.Clone(origins), func(one string) bool {
		verb, device, _ := strings.Cut(one, " on ")
		return slices.ContainsFunc(origins, func(both string) bool {
			return strings.HasPrefix(both, one+" and ") || strings.HasPrefix(both, verb) && strings.HasSuffix(both, " and "+device)
		})
	})...)
}

func bounds(c result.Claim) string {
	switch {
	case c.AtMost == nil:
		return "≥ " + bound(*c.AtLeast, c.Unit)
	case c.AtLeast == nil:
		return "≤ " + bound(*c.AtMost, c.Unit)
	case *c.AtLeast == *c.AtMost:
		return "= " + bound(*c.AtMost, c.Unit)
	}
	return bound(*c.AtLeast, c.Unit) + " to " + bound(*c.AtMost, c.Unit)
}

// bound writes an amount without the zeros that would suggest it was measured.
func bound(v float64, unit result.Unit) string {
	text := amount(v, unit)
	end := strings.LastIndexAny(text, "0123456789") + 1
	if digits := text[:end]; strings.Contains(digits, ".") && !strings.Contains(digits, "e") {
		return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".") + text[end:]
	}
	return text
}

func figure(e *result.Estimate, unit result.Unit) string {
	if e == nil {
		return "–"
	}
	return amount(e.Value, unit)
}

func amount(v float64, unit result.Unit) string {
	switch unit {
	case result.Seconds:
		return units.Duration(v)
	case result.BytesPerSecond:
		return units.Bandwidth(v)
	case result.FlopsPerSecond:
		return units.FLOPS(v)
	case result.Times:
		return units.Ratio(v)
	case result.Fraction:
		return units.Percent(v)
	}
	if whole := int64(v); float64(whole) == v {
		return units.Count(whole)
	}
	return units.Number(v)
}

func claimRecords(v *result.Verdicts) (header []string, rows [][]any) {
	here := "this machine"
	if v.Provenance.Recorded {
		here = "found"
	}
	for _, c := range v.Claims {
		var recorded string
		if r := c.Recording; r != nil {
			recorded = figure(r.Figure, c.Unit) + ", " + string(r.Outcome)
		}
		if rows = append(rows, []any{c.Text, c.Stated, bounds(c), figure(c.Figure, c.Unit), c.Verdict(), recorded}); c.Predicted {
			here = "figure"
		}
	}
	return []string{"claim", "its figure", "holds if", here, "verdict", "in the recording"}, rows
}

func verdictWords(j *result.Judgement) string {
	if j.Predicted && j.Outcome == result.Inconclusive && j.Figure != nil {
		return string(result.TooClose) + " (predicted)"
	}
	return j.Verdict()
}

// ClaimVerdict returns a claim's verdict, with its figure and its bounds.
func ClaimVerdict(c *result.Claim) string {
	return fmt.Sprintf("%s: %s, for %s", verdictWords(&c.Judgement), figure(c.Figure, c.Unit), bounds(*c))
}
