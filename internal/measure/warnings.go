package measure

import (
	"fmt"
	"math"

	"github.com/gpunb/toolkit/internal/analysis/replay"
	"github.com/gpunb/toolkit/internal/nvidia/nvml"
	"github.com/gpunb/toolkit/internal/result"
	"github.com/gpunb/toolkit/internal/result/stats"
	"github.com/gpunb/toolkit/internal/units"
)

// Where the warnings begin.
const (
	noisySpread      = 0.15   // between the quartiles, over the median
	noisyUncertainty = 0.05   // of the median
	driftLimit       = 0.05   // between the first and the last third
	timerJitter      = 0.3e-6 // less than this is the GPU timer's own doing
	slowLaunch       = 50e-6  // no launch costs the host as much
)

var emulatorWarning = result.Warning{
	Rule:    "emulator",
	Message: "This is the time that the emulator took on the CPU. It says nothing about a GPU.",
	Remedy:  "Run this on a GPU.",
}

var blockingWarning = result.Warning{
	Rule: "blocking-launches",
	Message: "Each launch waits for its kernel to end. So the host's times include the GPU's, streams do not overlap, " +
		"and a time read from events is some microseconds too long for each operation.",
	Remedy: "Unset CUDA_LAUNCH_BLOCKING, and run without a profiler or debugger.",
}

var strayWarning = result.Warning{
	Rule:    replay.StrayRule,
	Message: "A goroutine that the function did not start gave the device work meanwhile, which counts as the function's.",
	Remedy:  "Unless it works for the function, let it finish before you measure.",
}

func debugWarning(kernel string) result.Warning {
	return result.Warning{
		Rule:    "debug-build",
		Message: fmt.Sprintf("Kernel %s was compiled for debugging, with no optimisation.", kernel),
		Remedy:  "Drop the Debug option before you time it.",
	}
}

// timingWarnings returns the reasons to doubt t. Busy is the host's time outside
// waits, and limit the card's theoretical bandwidth.
func timingWarnings(t *result.Timing, call tally, busy, limit float64) (all []result.Warning) {
	if t.Basis == result.Emulator {
		return []result.Warning{emulatorWarning}
	}
	if call.debug != "" {
		all = append(all, debugWarning(call.debug))
	}
	found := []*result.Warning{steadiness(t)}
	if t.Basis == result.GPU {
		found = append(found, aboveLimit(t, limit), hostBound(t, call.queued, busy))
	}
	for _, w := range found {
		if w != nil {
			all = append(all, *w)
		}
	}
	return all
}

func aboveLimit(t *result.Timing, limit float64) *result.Warning {
	bytes := float64(t.Work.Bytes)
	switch cold, hot := bytes/t.Series(result.Cold).Median.Value, bytes/t.Series(result.Hot).Median.Value; {
	case limit <= 0:
	case cold > limit:
		return &result.Warning{
			Rule: "above-limit",
			Message: fmt.Sprintf("The cold time implies %s, but this card's memory cannot exceed %s.",
				units.Bandwidth(cold), units.Bandwidth(limit)),
			Remedy: fmt.Sprintf("Check that a call really moves %s. If so, the L2 cache served repeated reads or still holds the writes: use larger arrays.",
				units.Bytes(bytes)),
		}
	case hot > limit:
		return &result.Warning{
			Rule: "cached",
			Message: fmt.Sprintf("The hot time implies %s, above the memory's limit of %s: the data stayed in the L2 cache.",
				units.Bandwidth(hot), units.Bandwidth(limit)),
			Remedy: "Quote the cold time, unless your program also finds its data in the cache.",
		}
	}
	return nil
}

func hostBound(t *result.Timing, queued int, busy float64) *result.Warning {
	device := t.Hot.Median.Value
	switch {
	case busy <= device:
		return nil
	case busy/float64(queued) > slowLaunch:
		return &result.Warning{
			Rule:    "host-bound",
			Message: fmt.Sprintf("The host works for %s and the GPU for %s, so device time is the lesser part.", units.Duration(busy), units.Duration(device)),
			Remedy:  "Go by the wall time, or move the host's work out of the function. Profile shows what it is.",
		}
	}
	return &result.Warning{
		Rule:    "launch-bound",
		Message: fmt.Sprintf("The host takes %s to queue work that the GPU does in %s, so in a loop the GPU would wait.", units.Duration(busy), units.Duration(device)),
		Remedy:  "Give each launch more work, or fuse kernels.",
	}
}

// steadiness warns of drift or, failing that explanation, of noise.
func steadiness(t *result.Timing) *result.Warning {
	s := t.Series(t.Headline())
	floor := 0.0
	if t.Basis == result.GPU {
		floor = timerJitter / s.Median.Value
	}
	if change := stats.Drift(s.Samples) - 1; math.Abs(change) > max(driftLimit, floor) {
		w := &result.Warning{
			Rule:    "drift",
			Message: fmt.Sprintf("The last calls took %s longer than the first.", units.Percent(change)),
			Remedy:  "If the function changes its own input, add Restore or Setup. Otherwise the machine got hot or busy: measure again.",
		}
		if change < 0 {
			w.Message = fmt.Sprintf("The last calls took %s less time than the first.", units.Percent(-change))
			w.Remedy = "If the function changes its own input, add Restore or Setup. Otherwise it was still warming up: raise the Budget."
		}
		return w
	}
	if (s.Q3-s.Q1)/s.Median.Value > max(noisySpread, floor) || stats.Uncertainty(s.Median) > max(noisyUncertainty, floor) {
		return &result.Warning{
			Rule: "noise",
			Message: fmt.Sprintf("The times vary: the middle half of %s runs from %s, and the median is uncertain by %s.",
				units.Plural(len(s.Samples), "sample"), units.Interval(s.Q1, s.Q3), units.Percent(stats.Uncertainty(s.Median))),
			Remedy: "Close other programs, or raise the Budget.",
		}
	}
	return nil
}

func stateWarnings(s nvml.State) (all []result.Warning) {
	if s.Others > 0 {
		all = append(all, result.Warning{
			Rule:    "shared-gpu",
			Message: fmt.Sprintf("This GPU is also open in %s, whose work can delay yours.", units.Plural(s.Others, "other program")),
			Remedy:  "Find them with nvidia-smi, and measure while they are idle.",
		})
	}
	if s.Throttled != "" {
		all = append(all, result.Warning{
			Rule:    "throttling",
			Message: fmt.Sprintf("The GPU has lowered its clocks because of %s.", s.Throttled),
			Remedy:  "Let it rest and measure again, or rely on Compare, whose cases suffer alike.",
		})
	}
	return all
}
