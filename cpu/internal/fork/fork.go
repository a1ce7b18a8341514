// Package fork runs numbered tasks on several goroutines.
//
// Tasks begin in the order of their numbers, and the caller is one of the
// workers. It waits for tasks, never for workers, so a thread that is slow to
// wake costs nothing, and nested use cannot deadlock. No state outlives a call.
package fork

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Run calls task(i) for every i in [0, n) on at most the given number of
// goroutines, and returns when all calls have.
//
// If a task panics or calls runtime.Goexit, those not yet begun are skipped,
// and Run does likewise in the caller's goroutine once the others have ended.
func Run(n, workers int, task func(i int)) {
	workers = min(workers, n)
	if workers <= 1 {
		for i := range n {
			task(i)
		}
		return
	}
	j := &job{n: int64(n), task: task}
	j.pending.Add(n)
	for range workers - 1 {
		go j.work()
	}
	defer j.join() // deferred, because a task may end this goroutine too
	j.work()
}

type job struct {
	n       int64
	task    func(int)
	next    atomic.Int64
	pending sync.WaitGroup // tasks neither ended nor skipped
	failure atomic.Pointer[failure]
}

// A failure is a task's panic, or its call of runtime.Goexit if value is nil.
type failure struct{ value any }

func (j *job) work() {
	taken, finished := 0, false
	defer func() {
		if !finished {
			j.failure.CompareAndSwap(nil, &failure{recover()})
			taken += int(max(0, j.n-j.next.Swap(j.n)))
		}
		if taken > 0 {
			j.pending.Add(-taken)
		}
	}()
	for i := j.next.Add(1) - 1; i < j.n; i = j.next.Add(1) - 1 {
		taken++
		j.task(int(i))
	}
	finished = true
}

func (j *job) join() {
	j.pending.Wait()
	switch f := j.failure.Load(); {
	case f == nil:
	case f.value == nil:
		runtime.Goexit()
	default:
		panic(f.value)
	}
}
