package predict

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gpunb/toolkit/internal/analysis/count"
	"github.com/gpunb/toolkit/internal/analysis/replay"
	"github.com/gpunb/toolkit/internal/analysis/timeline"
	"github.com/gpunb/toolkit/internal/engine"
	"github.com/gpunb/toolkit/internal/result"
)

// The limits of one call.
const (
	mostSteps = 1_000_000
	// mostStale is how often the function may read results that were not computed. It may be waiting for them to change.
	mostStale = 10_000
)

// Preparation is the longest stretch of a function's own code that counts as part of the operation after it.
const Preparation = 50 * time.Microsecond

// A call is the gate and the observer of one call of the function.
type call struct {
	*studies
	Plan
	Outcome
	timeline.Describer

	mu      sync.Mutex
	engine  *engine.Engine
	backlog backlog
	steps   []timeline.Step
	holding bool
	studied int64
	stale   int
	last    time.Time // when the function's own code last went on
	closed  bool
	clock   *timeline.Clock
	paced   bool // a whole program tells its own time
}

func newCall(s *studies, plan Plan) *call {
	return &call{studies: s, Plan: plan, holding: !plan.Really}
}

func (c *call) run(f func()) (err error) {
	watchers := engine.Current().Watchers()
	end, err := watchers.Begin(c.admit)
	if err != nil {
		return err
	}
	watchers.Introduce(c)
	stop := watchers.Observe(c)
	defer func() {
		stop()
		end()
		c.mu.Lock()
		defer c.mu.Unlock()
		c.resume()
		c.closed, c.Skipped = true, c.backlog.unrun
		err = errors.Join(err, c.backlog.close())
		c.writes++
	}()
	if c.Live != nil {
		c.Live.call = c
	}
	c.last = time.Now()
	f()
	slices.SortFunc(c.Sources, func(a, b result.Source) int {
		return cmp.Or(cmp.Compare(a.Kernel, b.Kernel), cmp.Compare(a.Hash, b.Hash))
	})
	return nil
}

// resume ends a stretch of the function's own code.
func (c *call) resume() {
	now := time.Now()
	if !c.paced {
		c.spend(now.Sub(c.last))
	}
	c.last = now
}

func (c *call) spend(own time.Duration) {
	if own > Preparation {
		if c.Own += own; c.Live != nil {
			c.Live.line.Host += own.Seconds()
		}
	}
}

// Pace is told by a whole program how long its own code has run since it last said so. Serving it then takes no time.
func (c *call) Pace(own time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.paced = true
	c.spend(own)
}

// Drive implements timeline.Keeper.
func (c *call) Drive(clock *timeline.Clock) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clock = clock
	clock.Stop(c.Failed)
}

// Annotate lets a whole program write in the result.
func (c *call) Annotate(write func(*result.Header)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	h := result.Header{Warnings: c.Warnings, Program: c.Program}
	write(&h)
	c.Warnings, c.Program = h.Warnings, h.Program
}

// Before implements engine.Observer.
func (c *call) Before(*engine.Op) {}

// After implements engine.Observer.
func (c *call) After(op *engine.Op) {
	c.mu.Lock()
	defer c.mu.Unlock()
	took := time.Since(c.last)
	switch c.last = time.Now(); {
	case c.closed || op.Err != nil || op.Perform == nil:
	case op.Kind == engine.Alloc && c.engine != nil:
		c.backlog.made(op.Writes)
	case c.Live != nil && op.Kind <= engine.Load:
		if op.Kind == engine.Context {
			took = opening
		}
		c.Live.tell(op, &timeline.Step{Kind: op.Kind, Host: took.Seconds()})
	}
}

// admit is an engine.Gate.
func (c *call) admit(op *engine.Op, own bool) (proceed bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := engine.Current()
	switch {
	case c.closed || e == nil:
		return true, nil
	case !own && !c.Everyone:
		if op.Perform = nil; op.Call != nil {
			c.warn(replay.StrayRule, "%s was left out, and ran as usual: it was launched meanwhile by a goroutine that the function did not start.",
				"If it belongs to the function, launch it there, or start its goroutine there.", op.Name)
		}
		return true, nil
	case c.engine == nil:
		c.engine, c.card = e, cmp.Or(c.card, &e.Info.Card)
		c.backlog = backlog{engine: e, budget: float64(c.Budget), undo: !c.Really, clock: &c.writes, born: c.writes}
	}
	c.resume()
	defer func() { c.Spent, c.last = c.Spent+time.Since(c.last), time.Now() }()
	if c.Asked.Add(e, op); c.Failed != nil {
		return true, nil
	}
	proceed, err = c.decide(op)
	if err != nil && !c.holding && !errors.Is(err, context.Canceled) { // the real launch will say more, or may work
		c.Failed, c.steps = err, nil
		c.clock.Stop(err)
		return true, nil
	}
	return proceed, err
}

func (c *call) decide(op *engine.Op) (proceed bool, err error) {
	if len(c.steps) >= mostSteps {
		return false, fmt.Errorf("the function has over %d operations: predict a part of it", mostSteps)
	}
	s, matters := c.Describe(op)
	cost := op.Effort
	if op.Kind == engine.Launch {
		study, err := c.prepare(op)
		if err != nil {
			return false, err
		}
		s.Runs(study)
		cost = study.Instructions
	}
	if op.Product != [3]int{} && op.Call != nil {
		s.Name, s.Uses, s.Study, s.Shape = "MatMul (cuBLAS)", count.Declared(op), nil, nil
	}
	if matters {
		c.add(op, s)
	}
	switch op.Kind {
	case engine.Context, engine.Compile, engine.Load, engine.Record, engine.Alloc, engine.Order:
		return true, nil
	case engine.Free:
		return !c.backlog.delaysFree(op), nil
	case engine.Download, engine.Wait:
		return true, c.deliver(op)
	case engine.Launch, engine.Library:
		c.Launches++
	}
	if c.holding = c.holding || cost > c.backlog.budget; c.holding {
		return c.backlog.hold(op, cost), nil
	}
	c.backlog.passes(op, cost)
	return true, nil
}

// prepare computes what steers a launch, and studies it.
func (c *call) prepare(op *engine.Op) (*timeline.Study, error) {
	call := op.Call
	if source := (result.Source{Kernel: op.Name, Hash: call.Kernel.Hash}); op.Product == [3]int{} && !slices.Contains(c.Sources, source) {
		c.Sources, c.Compiler = append(c.Sources, source), call.Kernel.Program.Compiler
	}
	from, err := c.steeredBy(op)
	if err != nil {
		return nil, err
	}
	steering := call.Reach(from)
	ok, err := c.backlog.compute(steering)
	if err != nil {
		return nil, err
	}
	if !ok {
		c.warn("stale-input", "The addresses or branches of %s depend on what earlier work writes, which was too much to run. It was predicted on the data as they were before.",
			"Run the earlier work first, and then predict only this launch; or raise MaxInstructions.", op.Name)
	} else if c.stale > 0 && !c.paced {
		c.warn("stale-result", "The function read results that were too much to compute, and then went on. What it did next may not be what it does on a GPU.",
			"Raise MaxInstructions if its later launches depend on those results.")
	}
	s, err := c.study(op, c.backlog.version(steering))
	if err == nil && s.Short != nil {
		c.warn(s.Short.Rule, "%s", s.Short.Remedy, s.Short.Message)
	}
	return s, err
}

// deliver computes what the host is about to read.
func (c *call) deliver(op *engine.Op) error {
	wanted := c.backlog.mapped
	if op.Kind == engine.Download {
		wanted = wanted.With(op.Reads[0].Ranges())
	}
	ok, err := c.backlog.compute(wanted)
	if c.backlog.mapped = nil; !ok {
		if c.stale++; c.paced {
			c.warn("stale-result", "The program read results that were too much to compute, so what it printed of them is wrong, and it may have gone on otherwise than on a GPU.",
				"Raise MaxInstructions if its later launches depend on those results.")
		}
	}
	if err == nil && c.stale > mostStale {
		return fmt.Errorf("the function has read results %d times that were too much to compute, and may be waiting for them to change: predict one step of its loop", mostStale)
	}
	return err
}

func (c *call) add(op *engine.Op, s timeline.Step) {
	if c.clock.Add(c.card, &s); c.Live != nil {
		c.Live.tell(op, &s)
	} else {
		c.steps = append(c.steps, s)
	}
}

func (c *call) warn(rule, format, remedy string, args ...any) {
	if w := (result.Warning{Rule: rule, Message: fmt.Sprintf(format, args...), Remedy: remedy}); !slices.Contains(c.Warnings, w) {
		c.Warnings = append(c.Warnings, w)
	}
}
