// Package result holds what measurements find, as plain data.
//
// Times are in seconds, sizes in bytes and rates per second. No number is NaN or
// infinite. The JSON names are a stored format: add fields, never change one.
// A result names no user, host or path. Everything that a table or a plot shows
// is stored or is simple arithmetic on what is, so drawing needs no statistics.
package result

import (
	"fmt"
	"time"
)

// Result is a pointer to one of this package's kinds of result.
type Result interface {
	Kind() Kind
	// Head returns the part that all results have.
	Head() *Header
	// Timings lists the repeated timings inside, which can be exported, compared and claimed on.
	Timings() []Point
	// Validate reports whether a result read from a file is whole: if it returns
	// nil, every index is in range, every pointer not marked optional is set and
	// no method panics.
	Validate() error
}

// Kind describes a type of result.
type Kind struct {
	Name string // in files
	From string // the public functions that return it, for the manual
	// Counted is set if it is the same with or without a GPU, so that no recording stands in for it.
	Counted bool
}

func (k Kind) String() string { return k.Name }

// Kinds returns an empty result of each kind, to decode into.
//
// A new kind needs its type here, its document in package report and its public
// type in package gpunb. TestEveryKindIsWhole, in the folder api, names what is missing.
func Kinds() []Result {
	return []Result{new(Timing), new(Comparison), new(Sweep), new(Tuning), new(Trace), new(Roofline), new(Device), new(Diagnosis), new(Verdicts), new(Prediction)}
}

// Header is the part that all results have.
type Header struct {
	Name string `json:"name"`
	// Provenance is empty in a Timing that is part of another result.
	Provenance Provenance `json:"provenance,omitzero"`
	// Warnings of a Timing that is part of another result are not repeated in that result's.
	Warnings []Warning `json:"warnings,omitempty"`
	// Program names the whole program that was run, if any.
	Program string `json:"program,omitempty"`
	// Asked is what one call asked of the device, in a Timing or a Trace. Equal lists mean equal kernels, launch shapes, sizes and scalars.
	Asked []string `json:"asked,omitempty"`
	// Cell is a digest of the Go that a notebook's cell ran to record this, or empty if that is not known.
	Cell string `json:"cell,omitempty"`
	// Beside is a GPU's recording of the same work, if one is shown with this: a result of the same kind.
	Beside Result `json:"-"`
	// Interrupted is set if the measurement was cut short and kept what it had.
	Interrupted bool `json:"interrupted,omitempty"`
}

// EditedSince reports whether the cell's Go is known to differ from what made a recording.
func (h *Header) EditedSince(recording Result) bool {
	then := recording.Head().Cell
	return then != "" && h.Cell != "" && then != h.Cell
}

// Head returns h.
func (h *Header) Head() *Header { return h }

// Warn adds a warning, unless the result has it or has many of its rule.
func (h *Header) Warn(w Warning) {
	const most = 8
	alike := 0
	for _, old := range h.Warnings {
		if old == w {
			return
		}
		if old.Rule == w.Rule {
			alike++
		}
	}
	if alike < most {
		h.Warnings = append(h.Warnings, w)
	}
}

// Timings returns none. Kinds that have some override it.
func (*Header) Timings() []Point { return nil }

// Provenance says where and when a result was measured.
type Provenance struct {
	Date time.Time `json:"date"`
	// Recorded is set by whoever reads a result from a file: its figures are
	// from Date and Device, not from this machine now.
	Recorded bool `json:"-"`

	Device   string `json:"device,omitempty"` // a card's name or "emulator"; empty if none was used
	Emulated bool   `json:"emulated,omitempty"`
	Driver   string `json:"driver,omitempty"`   // the driver's CUDA version, such as "13.0"
	Compiler string `json:"compiler,omitempty"` // such as "NVRTC 12.9"
	// Predicted is the card that predicted times are for, if there are any.
	Predicted string `json:"predicted,omitempty"`
	// L2 and Ceilings are empty unless Device is a GPU, or times are predicted.
	L2       int64    `json:"l2,omitempty"`
	Ceilings Ceilings `json:"ceilings,omitzero"`

	CPU      string `json:"cpu,omitempty"`
	Cores    int    `json:"cores,omitempty"`   // that Go may use
	SIMD     string `json:"simd,omitempty"`    // the path that package cpu takes, such as "AVX2"
	Platform string `json:"platform"`          // such as "linux/amd64"
	Go       string `json:"go"`                // such as "go1.26.0"
	Version  string `json:"version,omitempty"` // of gpunb: see host.Version

	// Sources lists the kernels that ran, sorted by name and hash.
	Sources []Source `json:"sources,omitempty"`
}

// Source ties a kernel to the text and options that it was compiled from.
type Source struct {
	Kernel string `json:"kernel"`
	Hash   string `json:"hash"`
}

// Ceilings are a card's top rates. Zero means not known.
type Ceilings struct {
	Theoretical float64 `json:"theoretical,omitempty"` // memory bandwidth from clock and bus width
	Copy        float64 `json:"copy,omitempty"`        // measured bandwidth of a large copy, reads plus writes
	Float32     float64 `json:"float32,omitempty"`     // measured operations a second; a multiply-add is two
	Float64     float64 `json:"float64,omitempty"`
}

// Basis says what did the work that was timed.
type Basis string

// The bases. Emulator time says nothing about any GPU.
const (
	GPU      Basis = "gpu"
	CPU      Basis = "cpu"
	Emulator Basis = "emulator"
	// Predicted is the basis of the times that are shown for emulated work. It is stored only in a predicted Trace.
	Predicted Basis = "predicted"
)

func (b Basis) validate() error {
	if b != GPU && b != CPU && b != Emulator {
		return fmt.Errorf("unknown basis %q", b)
	}
	return nil
}

// Warning is a reason to doubt a figure, or to read it with care.
type Warning struct {
	Rule    string `json:"rule"`    // a fixed name, such as "noise"
	Message string `json:"message"` // what was seen: a sentence
	Remedy  string `json:"remedy"`  // what to do: a sentence
}

// Estimate is a figure with its confidence interval, of 95% or more. With too
// few samples for that (under six), the interval is their range.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}
