package engine

import (
	"context"
	"time"

	"github.com/gpunb/toolkit/internal/device"
)

// stream returns s, or the default stream for nil.
func (e *Engine) stream(s device.Stream) device.Stream {
	if s == nil {
		return e.Device.Default()
	}
	return s
}

// NewStream returns a stream that lasts as long as the process.
func (e *Engine) NewStream() (s device.Stream, err error) {
	err = e.Do(&Op{Kind: Alloc, Name: "create stream", Blocks: true}, func() error {
		s, err = e.Device.NewStream()
		return err
	})
	return s, err
}

// Record returns a new event, recorded on s (nil: the default stream).
func (e *Engine) Record(s device.Stream) (event device.Event, err error) {
	s = e.stream(s)
	err = e.Do(&Op{Kind: Order, Name: "record event", Stream: s}, func() error {
		if event, err = e.Device.NewEvent(); err != nil {
			return err
		}
		return s.Record(event)
	})
	return event, err
}

// WaitFor makes later work on s wait for event.
func (e *Engine) WaitFor(s device.Stream, event device.Event) error {
	s = e.stream(s)
	return e.Do(&Op{Kind: Order, Name: "stream waits for event", Stream: s}, func() error { return s.Wait(event) })
}

// Sync waits for stream s, or for all work if s is nil.
func (e *Engine) Sync(s device.Stream) error {
	if s != nil {
		return e.Await("wait for stream", s.Sync)
	}
	err := e.Await("wait for device", e.Device.Sync)
	if err == nil {
		e.launched.clear()
	}
	return err
}

// Await performs a wait that the user can interrupt.
func (e *Engine) Await(name string, wait func(context.Context) error) error {
	return e.Do(&Op{Kind: Wait, Name: name, Blocks: true}, func() error {
		ctx := &patient{Context: context.Background(), since: time.Now()}
		defer ctx.release()
		return wait(ctx)
	})
}
