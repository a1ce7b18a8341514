package measure

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Case is a function to time. Only Name and Run are required.
type Case struct {
	Name string
	Run  func()
	// Before each call, outside the timing, Restore is put back as it was at the
	// start and then Setup runs. Restore is also put back at the end.
	Restore []Data
	Setup   []func()
	// Outputs are verified on the first call: against Expect, or else against
	// the first case's. Tolerance, if not nil, replaces the default for their type.
	Outputs, Expect []Data
	Tolerance       *float64

	Bytes, Flops int64 // of one call
	// BytesStated keeps the emulator from counting them, even if Bytes is 0.
	BytesStated bool
	// Budget is the time to spend on this case; zero means the default.
	Budget time.Duration
	// ByWall has all the cases ranked by wall time, even if they use a GPU.
	ByWall bool
}

func anyByWall(cases []Case) bool {
	return slices.ContainsFunc(cases, func(c Case) bool { return c.ByWall })
}

// checkCases reports what is wrong with a list of cases, before any is run.
func checkCases(cases []Case) error {
	if len(cases) == 0 {
		return errors.New("there is nothing to measure: pass at least one Case")
	}
	seen := make(map[string]bool)
	for _, c := range cases {
		switch first := cases[0]; {
		case c.Run == nil:
			return fmt.Errorf("the function of %q is nil", c.Name)
		case seen[c.Name]:
			return fmt.Errorf("two cases are named %q: give each its own name", c.Name)
		case len(c.Expect) > 0 && len(c.Expect) != len(c.Outputs):
			return fmt.Errorf("%q has %d in Expect but %d in Output: name what it writes with Output, one for each", c.Name, len(c.Expect), len(c.Outputs))
		case len(c.Outputs) != len(first.Outputs):
			return fmt.Errorf("%q has %d in Output but %q has %d: to be verified, all cases need as many", c.Name, len(c.Outputs), first.Name, len(first.Outputs))
		}
		seen[c.Name] = true
	}
	return nil
}
