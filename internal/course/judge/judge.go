package judge

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gpunb/toolkit/internal/analysis/check"
	"github.com/gpunb/toolkit/internal/card"
	"github.com/gpunb/toolkit/internal/device/emu"
	"github.com/gpunb/toolkit/internal/engine"
	"github.com/gpunb/toolkit/internal/nvidia/cudalib"
	"github.com/gpunb/toolkit/internal/nvidia/nvrtc"
	"github.com/gpunb/toolkit/internal/result"
	"github.com/gpunb/toolkit/internal/units"
)

// judgedAs is the card that every answer is compiled for and run as.
var judgedAs = *card.Default()

type judge struct {
	*Verdict
	task        *Task
	emu         *emu.Device
	engine      *engine.Engine
	file        string // what places in the answer are called
	kernels     map[string]*engine.Bound
	dynamic     map[string]bool // the kernels whose module has an extern __shared__ array
	combination int
	printed     Head
	// wrong is the trial whose results are, and culprits say where. They are shown unless Check finds a cause.
	wrong    *Trial
	culprits []Remark
	// slow holds the metrics that are over their budgets.
	slow []string
}

// newJudge returns a judge whose emulator the caller must close.
func newJudge(t *Task, answer string) *judge {
	j := &judge{Verdict: &Verdict{Name: t.Name, Title: t.Title, Answer: answer}, task: t, kernels: map[string]*engine.Bound{}, dynamic: map[string]bool{}}
	j.emu = emu.New(judgedAs, &j.printed)
	j.engine = engine.New(j.emu)
	return j
}

// open reports whether the answer can be launched. Its error is for a missing compiler.
func (j *judge) open() (ready bool, err error) {
	if ready = j.prepare(); !ready {
		_, err = nvrtc.Load(cudalib.Target{Arch: judgedAs.Arch(), Go: IsGo(j.Answer)})
	}
	return ready, err
}

// Run judges an answer. Whatever is wrong with the answer is in the verdict; an
// error means that the compiler is missing, or that the user interrupted.
func Run(t *Task, answer string) (*Verdict, error) {
	j := newJudge(t, answer)
	defer j.emu.Close()
	defer j.reword()
	if ready, err := j.open(); !ready {
		return j.Verdict, err
	}
	correct, err := j.criterion(Correct, t.Hint, (*run).results)
	if err != nil {
		return nil, err
	}
	if _, err := j.criterion(Clean, "", (*run).faults); err != nil {
		return nil, err
	}
	for i := range t.Trials {
		if err := j.budgets(&t.Trials[i], correct); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(j.time(correct), j.causes()); err != nil {
		return nil, err
	}
	if j.Remarks == nil {
		j.Remarks = j.culprits
	}
	if j.Launches == nil {
		j.show(&t.Trials[len(t.Trials)-1])
	}
	if j.Time.Own > 0 {
		j.show(t.timed())
	}
	return j.Verdict, nil
}

func (j *judge) add(c Criterion) { j.Criteria = append(j.Criteria, c) }

// show has the verdict give a trial's launches.
func (j *judge) show(t *Trial) {
	own := Launches{Trial: t.Name}
	for _, l := range j.plan(t) {
		own.Calls = append(own.Calls, use{t, &l}.call())
	}
	if !slices.ContainsFunc(j.Launches, func(l Launches) bool { return l.Trial == own.Trial && slices.Equal(l.Calls, own.Calls) }) {
		j.Launches = append(j.Launches, own)
	}
}

func isInterrupt(err error) bool { return errors.Is(err, context.Canceled) }

// try returns why test fails on a trial, if it does. Any error but an interrupt is the answer's fault.
func (j *judge) try(t *Trial, test func(*run) (why string, err error)) (why string, err error) {
	err = j.with(t, func(r *run) (err error) {
		why, err = test(r)
		return err
	})
	switch {
	case isInterrupt(err):
		return "", err
	case err != nil:
		why = sentence(err)
	case why == "":
		return "", nil
	}
	if t.Name != "" {
		why = "With " + t.Name + ": " + why
	}
	return why, nil
}

// criterion tries each trial in turn, until one fails.
func (j *judge) criterion(name, hint string, test func(*run) (string, error)) (passed bool, err error) {
	for i := range j.task.Trials {
		if why, err := j.try(&j.task.Trials[i], test); why != "" || err != nil {
			j.add(Criterion{name, Fail, why, hint})
			j.show(&j.task.Trials[i])
			return false, err
		}
	}
	j.add(Criterion{Name: name, Outcome: Pass, Detail: "In " + units.Plural(len(j.task.Trials), "trial") + "."})
	return true, nil
}

func sentence(err error) string {
	first, _, _ := strings.Cut(err.Error(), "\n")
	return strings.TrimRight(first, ".:") + "."
}

// faults has Check study the launches.
func (r *run) faults() (why string, err error) {
	d, err := r.diagnose(check.Run)
	if err != nil {
		return "", err
	}
	if len(d.Findings) == 0 {
		r.overflow(d)
		return unfinished(d), nil
	}
	r.remark(d.Findings)
	return "Check found a fault (" + d.Findings[0].Rule + ").", nil
}

// unfinished says why a diagnosis is not exact, if it is not.
func unfinished(d *result.Diagnosis) string {
	if d.Exact {
		return ""
	}
	i := slices.IndexFunc(d.Warnings, func(w result.Warning) bool { return w.Rule == "incomplete" })
	return sentence(errors.New(d.Warnings[max(i, 0)].Message))
}

func (j *judge) remark(findings []result.Finding) {
	for _, f := range findings {
		r := Remark{Label: f.Rule, Text: f.Message, Fix: f.Fix}
		for _, s := range append([]result.Site{{File: f.File, Line: f.Line}}, f.Threads...) {
			if s.File == j.file && s.Line > 0 {
				r.Lines = append(r.Lines, s.Line)
			}
		}
		// One missing guard overruns every array on its line.
		if !slices.ContainsFunc(j.Remarks, func(old Remark) bool { return old.Label == r.Label && slices.Equal(old.Lines, r.Lines) }) {
			j.Remarks = append(j.Remarks, r)
		}
	}
}

// Head keeps the start of what is written to it.
type Head []byte

// Write implements io.Writer.
func (h *Head) Write(p []byte) (int, error) {
	const most = 2 << 10
	*h = append(*h, p[:min(len(p), most-len(*h))]...)
	return len(p), nil
}

func (h Head) lines() (lines []string) {
	const most = 10
	for line := range strings.Lines(strings.ToValidUTF8(string(h), "?")) {
		if len(lines) < most {
			lines = append(lines, strings.TrimRight(line, "\n"))
		}
	}
	return lines
}
