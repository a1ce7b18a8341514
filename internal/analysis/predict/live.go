package predict

import (
	"time"

	"github.com/gpunb/toolkit/internal/analysis/timeline"
	"github.com/gpunb/toolkit/internal/card"
	"github.com/gpunb/toolkit/internal/engine"
)

// opening is about how long a GPU takes to open, as seen with an H200. The emulator takes a hundredth of that.
const opening = 180 * time.Millisecond

// Live follows a first call as it goes: with a cold cache, and with the time that compiling and the function's own code take here.
type Live struct {
	// Tell is called for each operation, never concurrently.
	Tell func(*engine.Op, timeline.Placement)

	call  *call
	line  timeline.Line
	cache timeline.Cache
}

func (l *Live) tell(op *engine.Op, s *timeline.Step) {
	if l.line.Card, l.cache.Card = l.call.card, l.call.card; l.line.Card == nil {
		l.line.Card = card.Default() // for opening the device, whose time is no card's own
	}
	t, _ := s.Time(&l.cache)
	l.Tell(op, l.line.Place(s, t))
}

// Now returns the host's time, during the call.
func (l *Live) Now() float64 {
	l.call.mu.Lock()
	defer l.call.mu.Unlock()
	if !l.call.closed {
		l.call.resume()
	}
	return l.line.Host
}

// End returns the time at which the call's work has finished.
func (l *Live) End() float64 { return l.line.Finish() }
