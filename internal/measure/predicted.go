package measure

import (
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/gpunb/toolkit/internal/analysis/predict"
	"github.com/gpunb/toolkit/internal/result"
)

// emulatorRate is about how many instructions of a warp one core emulates in a second.
const emulatorRate = 20e6

// errNotRun is the outcome of a call that was predicted, but was too long for the emulator.
var errNotRun = errors.New("the call was not run")

var unverifiedWarning = result.Warning{
	Rule:    "not-verified",
	Message: "The output was not verified: that takes one real run, which is too long for the emulator.",
	Remedy:  "Verify it at a smaller size, or on a GPU.",
}

var notRunWarning = result.Warning{
	Rule:    "not-run",
	Message: "The work was predicted but not done, as the emulator would take too long. Its arrays do not hold its results.",
	Remedy:  "Call the function itself if you need them.",
}

func unpredictedWarning(why error) result.Warning {
	w := emulatorWarning
	w.Message += fmt.Sprintf(" No time could be predicted: %v.", why)
	return w
}

// guardedCall is warmCall where the emulator is the device. It studies each launch, and leaves out those that would take too long.
func (r *runner) guardedCall() error {
	budget := r.race.affordable
	if len(r.Outputs) > 0 {
		budget = max(budget, thorough.affordable/2)
	}
	var o *predict.Outcome
	err := r.warm(func(f func()) (spent time.Duration, err error) {
		if o, err = r.predictor.Call(f, predict.Plan{Really: true, Budget: budget, Everyone: true}); err != nil {
			return 0, err
		}
		return o.Spent, nil
	})
	if err != nil {
		return err
	}
	if r.outcome, r.asked = o, &o.Asked; o.Forecast == nil {
		return nil
	}
	r.basis = result.Emulator
	r.race.origin.predicted(o)
	if r.skipped = o.Skipped; o.Skipped > 0 {
		r.cost += o.Skipped / emulatorRate / float64(runtime.GOMAXPROCS(0))
		r.first[len(r.first)-1] = result.Call{Host: rounded(r.cost), Wall: rounded(r.cost)}
		return errNotRun
	}
	return nil
}

// predict stands in for the samples of an emulated case. A first call may do what later ones
// do not, so it predicts another. The emulator's own time is then taken from a few calls, or the first.
func (r *runner) predict(budget time.Duration) error {
	if err := r.prepare(); err != nil {
		return err
	}
	o, err := r.predictor.Call(r.Run, predict.Plan{Budget: r.race.affordable, Everyone: true})
	if err != nil {
		return err
	}
	if o.Own = min(o.Own, r.outcome.Own); o.Forecast != nil {
		r.outcome = o
	}
	for start := time.Now(); r.skipped == 0 && len(r.first) < firstCalls && time.Since(start).Seconds()+r.cost < budget.Seconds()/4; {
		if err := r.warmCall(); err != nil {
			return err
		}
		r.add(result.Wall, r.first[len(r.first)-1].Wall)
	}
	if r.batch = 1; len(r.series[result.Wall]) == 0 {
		r.add(result.Wall, r.cost)
	}
	return nil
}

// predicted reports whether the case's times are.
func (r *runner) predicted() bool { return r.outcome != nil && r.outcome.Forecast != nil }

// addForecast completes the timing of a case that was predicted.
func (r *runner) addForecast(t *result.Timing) {
	// Less than this may be the machine's noise, and would make predictions differ from run to run.
	const leastOwn = 2 * time.Millisecond
	o, f := r.outcome, r.outcome.Forecast
	counted := &f.Work
	if r.BytesStated && f.Work.From == "counted" { // as on a GPU
		counted = nil
	}
	if t.Forecast, t.Work, t.Launches, t.Warnings = f, workOf(r.Case, tally{}, counted), o.Launches, o.Warnings; f.Work.From == "built-in" {
		t.Work = workOf(r.Case, tally{bytes: f.Work.Bytes, flops: f.Work.Flops}, nil)
	}
	if own := o.Own.Seconds(); o.Own > leastOwn {
		f.Wall = result.Estimate{Value: rounded(f.Wall.Value + own), Low: rounded(f.Wall.Low + own/2), High: rounded(f.Wall.High + own)}
	}
	if w := aboveLimit(t, f.Ceilings.Theoretical); w != nil && !f.Cold.Open() {
		t.Warnings = append(t.Warnings, *w)
	}
	switch {
	case r.skipped > 0 && len(r.Outputs) > 0:
		t.Warnings = append(t.Warnings, unverifiedWarning)
	case r.skipped > 0:
		t.Warnings = append(t.Warnings, notRunWarning)
	case len(r.Outputs) > 0 && r.Expect == nil && r.race.verifier.secondhand:
		w := unverifiedWarning
		w.Message = "The output was not compared with the first case's, which is too long for the emulator."
		t.Warnings = append(t.Warnings, w)
	}
}
