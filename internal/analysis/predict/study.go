package predict

import (
	"errors"
	"fmt"

	"github.com/gpunb/toolkit/internal/analysis/count"
	"github.com/gpunb/toolkit/internal/analysis/replay"
	"github.com/gpunb/toolkit/internal/analysis/timeline"
	"github.com/gpunb/toolkit/internal/card"
	"github.com/gpunb/toolkit/internal/device"
	"github.com/gpunb/toolkit/internal/engine"
	"github.com/gpunb/toolkit/internal/ptx/flow"
	"github.com/gpunb/toolkit/internal/result"
)

var (
	fullEffort  = count.Effort{Whole: 200_000, Sample: 300_000, Block: 2_000_000, Uneven: 5_000_000}
	leastEffort = count.Effort{Whole: 20_000, Sample: 20_000, Block: 400_000}
)

// studies holds those of one function.
type studies struct {
	settings replay.Settings
	card     *card.Card // nil until the device is open, unless one was named
	lab      *replay.Lab
	session  count.Session[*timeline.Study]
	steering map[*engine.Bound]flow.Origins
	known    map[launchKey]*timeline.Study
	latest   map[launchKey]*timeline.Study // by kernel and shape alone
	writes   int                           // counts those that were really done
}

type launchKey struct {
	kernel  *engine.Bound
	shape   device.Shape
	params  string
	version int // of the memory that steers it
}

func newStudies(s replay.Settings) studies {
	return studies{
		settings: s, card: s.Card, lab: replay.NewLab(s.Card),
		steering: map[*engine.Bound]flow.Origins{}, known: map[launchKey]*timeline.Study{}, latest: map[launchKey]*timeline.Study{},
	}
}

// steeredBy returns the memory whose contents decide what a launch does.
func (s *studies) steeredBy(op *engine.Op) (flow.Origins, error) {
	from, known := s.steering[op.Call.Kernel]
	if known {
		return from, nil
	}
	errLearnt := errors.New("nothing is to be kept")
	err := s.lab.Study(op, func(l *replay.Launch) error {
		_, err := s.session.Study(l, func(subject *count.Subject) (*timeline.Study, error) {
			from = subject.Static.Steering
			return nil, errLearnt
		})
		return err
	})
	if !errors.Is(err, errLearnt) {
		return 0, err
	}
	s.steering[op.Call.Kernel] = from
	return from, nil
}

// study returns what is known of a launch, whose steering memory has the given version.
func (c *call) study(op *engine.Op, version int) (s *timeline.Study, err error) {
	alike := launchKey{kernel: op.Call.Kernel, shape: op.Call.Shape}
	key := launchKey{alike.kernel, alike.shape, string(op.Call.Params), version}
	if s = c.known[key]; s != nil {
		return s, nil
	}
	effort := fullEffort
	if c.studied > timeline.StudyBudget/4 {
		effort = leastEffort
	}
	if s = c.latest[alike]; s != nil && c.studied > timeline.StudyBudget {
		c.warn("not-studied", "Later launches of %s were taken to be like an earlier one of the same shape, although their arguments or data differ.",
			"Predict fewer launches at a time.", op.Name)
		return s, nil
	}
	err = c.lab.Study(op, func(l *replay.Launch) (err error) {
		s, err = c.session.Study(l, func(subject *count.Subject) (*timeline.Study, error) { return c.measure(subject, effort) })
		return err
	})
	if errors.Is(err, device.ErrFault) {
		err = fmt.Errorf("%w. Only a kernel that works can be predicted: Check says more about the fault", err)
	}
	if err == nil {
		c.known[key], c.latest[alike] = s, s
	}
	return s, err
}

func (c *call) measure(subject *count.Subject, effort count.Effort) (_ *timeline.Study, err error) {
	var counted *count.Count
	if c.settings.Unsampled {
		counted, err = subject.Whole(c.settings.Instructions)
	} else {
		counted, err = subject.Measure(effort)
	}
	if err != nil {
		return nil, err
	}
	s, err := timeline.NewStudy(subject, counted)
	if err == nil {
		c.studied += s.Cost
		if subject.Kernel.Request.Options.Debug { // the assembler's code is far longer than the PTX
			s.Short = &result.Warning{
				Rule: "debug-build", Remedy: "Drop the Debug option.",
				Message: *subject.Name + " was compiled for debugging, with no optimisation, so the prediction is only a lower bound.",
			}
		}
	}
	return s, err
}
