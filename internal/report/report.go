// Package report turns results into documents, and shows, saves and loads them.
//
// It never measures, and it computes no statistics. Every document and every
// figure says what its numbers are (see origin), and emulator time is always
// called that.
//
// A kind of result has one function here, from it to a render.Doc, which Document
// lists. It can then be shown, and saved in every format.
package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"

	"github.com/gpunb/toolkit/internal/report/chart"
	"github.com/gpunb/toolkit/internal/report/render"
	"github.com/gpunb/toolkit/internal/result"
	"github.com/gpunb/toolkit/internal/result/store"
	"github.com/gpunb/toolkit/internal/whole"
)

// Document returns what is shown for a result.
func Document(r result.Result) (*render.Doc, error) {
	if err := r.Validate(); err != nil {
		return nil, fmt.Errorf("the result is inconsistent: %w", err)
	}
	doc := cmp.Or(
		when(r, timingDoc), when(r, comparisonDoc), when(r, sweepDoc), when(r, tuningDoc), when(r, traceDoc),
		when(r, rooflineDoc), when(r, deviceDoc), when(r, diagnosisDoc), when(r, verdictsDoc), when(r, predictionDoc),
	)
	if doc == nil {
		return nil, fmt.Errorf("a %s has no document", r.Kind())
	}
	if beside := r.Head().Beside; beside != nil {
		note := aside("Beside it, the same work from an earlier run. " + Origin(beside) + ".")
		if r.Head().EditedSince(beside) {
			note = render.Note{Tone: render.Warn, Label: "Recorded before your edit", Text: "Those times are of the same launches, " +
				"but the Go has changed, and with it perhaps the data. Claims do not use them. " + Origin(beside) + "."}
		}
		doc.Blocks = slices.Insert(doc.Blocks, 0, render.Block(note))
	}
	return doc, nil
}

// when returns r's document if r is of the kind that document takes.
func when[R result.Result](r result.Result, document func(R) *render.Doc) *render.Doc {
	if own, ok := r.(R); ok {
		return document(own)
	}
	return nil
}

// Show displays a result in the notebook, whose file then also holds the
// result's JSON, or else prints it.
func Show(r result.Result) error {
	doc, err := Document(r)
	if err != nil {
		return err
	}
	return show(doc, r, nil)
}

// show displays r's document, with r's JSON and any other attachments.
func show(doc *render.Doc, r result.Result, attachments map[string]string) error {
	if !render.InNotebook() {
		return doc.Show(nil)
	}
	data, err := store.Encode(r)
	if err != nil {
		return err
	}
	all := map[string]string{store.MediaType: string(data)}
	maps.Copy(all, attachments)
	return doc.Show(all)
}

// Text returns a result as plain text without a final newline, or why it has none.
func Text(r result.Result) string {
	doc, err := Document(r)
	if err != nil {
		return err.Error()
	}
	return strings.TrimSuffix(doc.Text(), "\n")
}

// Plot returns a new copy of a result's main figure.
func Plot(r result.Result) (*plot.Plot, error) {
	doc, err := Document(r)
	if err != nil {
		return nil, err
	}
	figures := doc.Figures()
	if len(figures) == 0 {
		return nil, fmt.Errorf("this %s has no plot; show it, or save it as .html, .md, .csv or .json", r.Kind())
	}
	return figures[0].Plot(), nil
}

// ShowPlot displays any plot in the notebook. Elsewhere it prints a line that says it cannot.
func ShowPlot(p *plot.Plot) (err error) {
	if p == nil {
		return errors.New("the plot is nil")
	}
	defer func() {
		// gonum panics at what it cannot draw, such as zero on a logarithmic axis.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("cannot draw the plot: %v", cause)
		}
	}()
	doc := new(render.Doc)
	doc.Add(render.Figure{Alt: strings.TrimSpace("Plot: " + p.Title.Text), Plot: func() *plot.Plot { return p }})
	if !render.InNotebook() {
		doc.Add(render.Note{Text: fmt.Sprintf("The plot %q can be shown only in a notebook; its Save method writes it to a file.", p.Title.Text)})
	}
	return doc.Show(nil)
}

// Save writes a result in the format that the path's extension names, in any
// letter case. The file is replaced whole or not at all.
func Save(r result.Result, path string) error {
	data, err := encode(r, filepath.Ext(path))
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	return whole.WriteFile(path, data, 0o666)
}

func encode(r result.Result, extension string) ([]byte, error) {
	doc, err := Document(r)
	if err != nil {
		return nil, err
	}
	picture := func(draw func(*plot.Plot) ([]byte, error)) ([]byte, error) {
		p, err := Plot(r)
		if err != nil {
			return nil, err
		}
		return draw(p)
	}
	switch strings.ToLower(extension) {
	case ".json":
		return store.Encode(r)
	case ".txt", ".bench":
		return store.Benchmark(r)
	case ".trace":
		return store.Chrome(r, doc.Origin)
	case ".csv":
		return doc.CSV(), nil
	case ".md", ".markdown":
		doc.Add(setting(&r.Head().Provenance))
		return []byte(doc.Markdown()), nil
	case ".html", ".htm":
		doc.Add(setting(&r.Head().Provenance))
		return []byte(render.Page(doc.Title, doc)), nil
	case ".png":
		return picture(func(p *plot.Plot) ([]byte, error) { return chart.PNG(p), nil })
	case ".svg":
		return picture(chart.SVG)
	case ".pdf":
		return picture(chart.PDF)
	}
	return nil, fmt.Errorf("the extension %q names no format; use .json, .csv, .md, .html, .png, .svg, .pdf, .txt for Go's benchmark format, or .trace for Perfetto", extension)
}

// Load reads a result that was saved as JSON. It is shown as recorded, with its device and date.
func Load(path string) (result.Result, error) { return store.Load(path) }

// Progress is a bar that updates in place. Call Step after each step, and Done at the end.
type Progress = render.Progress

// NewProgress shows a bar for total steps, if this is a notebook or a terminal.
func NewProgress(label string, total int) *Progress { return render.NewProgress(label, total) }
