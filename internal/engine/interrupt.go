package engine

import (
	"context"
	"os"
	"os/signal"
	"time"
)

// The interrupt signal is caught only once a wait has lasted this long: short
// waits stay cheap, and outside a wait the signal keeps its usual effect.
const shortWait = 10 * time.Millisecond

// Interruptible returns a context that Ctrl-C or a notebook's stop button ends.
func Interruptible() (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	timer := time.AfterFunc(shortWait, func() {
		caught, release := signal.NotifyContext(ctx, os.Interrupt)
		<-caught.Done()
		release()
		cancel()
	})
	return ctx, func() {
		timer.Stop()
		cancel()
	}
}

// patient is Interruptible for one goroutine that polls Err. It needs no timer,
// which would add microseconds to every wait for a GPU.
type patient struct {
	context.Context
	since time.Time
	stop  func()
}

func (p *patient) Err() error {
	if p.stop == nil && time.Since(p.since) > shortWait {
		p.listen()
	}
	return p.Context.Err()
}

func (p *patient) Done() <-chan struct{} {
	if p.stop == nil {
		p.listen()
	}
	return p.Context.Done()
}

func (p *patient) listen() { p.Context, p.stop = signal.NotifyContext(p.Context, os.Interrupt) }

func (p *patient) release() {
	if p.stop != nil {
		p.stop()
	}
}
