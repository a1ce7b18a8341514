package engine

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpunb/toolkit/internal/device"
)

// Kind is a kind of operation.
type Kind int

// The kinds of operation.
const (
	Context Kind = iota
	Compile
	Load
	Alloc
	Free
	Upload
	Download
	Copy
	Memset
	Launch
	Library // work that a library such as cuBLAS queues
	Order   // an event recorded on a stream, or awaited by one
	Wait
)

func (k Kind) String() string {
	return [...]string{
		"context", "compile", "load", "alloc", "free", "upload", "download",
		"copy", "memset", "launch", "library", "order", "wait",
	}[k]
}

// Op is one operation. Operations do not nest.
type Op struct {
	Kind Kind
	Name string
	// Stream is where the operation queues work, or nil if it queues none.
	Stream device.Stream
	// Blocks is set if the call may wait for work queued earlier.
	Blocks bool
	// Bytes is the size of an allocation, copy or memset. For a launch or a
	// library call, Bytes and Flops are its least traffic and its arithmetic,
	// or both 0 if they are not known.
	Bytes, Flops int64
	// Call is set for a launch.
	Call *Call
	// Cached is set, by the time of After, for a compile that the disk answered.
	Cached bool
	// Err is the outcome, by the time of After.
	Err error
}

// Observer sees every operation, on the goroutine that performs it. It may use
// the device directly, but not the engine.
type Observer interface {
	Before(*Op)
	After(*Op)
}

var (
	observersMu sync.Mutex
	observers   atomic.Pointer[[]*Observer] // nil if there are none
)

// Observe adds o until stop is called. The newest observer is the innermost.
func Observe(o Observer) (stop func()) {
	change := func(edit func([]*Observer) []*Observer) {
		observersMu.Lock()
		defer observersMu.Unlock()
		var list []*Observer
		if old := observers.Load(); old != nil {
			list = slices.Clone(*old)
		}
		if list = edit(list); len(list) == 0 {
			observers.Store(nil)
		} else {
			observers.Store(&list)
		}
	}
	change(func(list []*Observer) []*Observer { return append(list, &o) })
	return func() {
		change(func(list []*Observer) []*Observer {
			return slices.DeleteFunc(list, func(p *Observer) bool { return p == &o })
		})
	}
}

func observed(op *Op, f func() error) error {
	list := observers.Load()
	if list == nil {
		return f()
	}
	for _, o := range *list {
		(*o).Before(op)
	}
	op.Err = f()
	for _, o := range slices.Backward(*list) {
		(*o).After(op)
	}
	return op.Err
}

// Do performs an operation on the device in view of the observers.
func (e *Engine) Do(op *Op, f func() error) error {
	if lost := e.lost.Load(); lost != nil {
		return *lost
	}
	return observed(op, func() error { return e.Blame(f()) })
}
