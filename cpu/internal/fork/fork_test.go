package fork

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

func TestEveryTaskRunsOnce(t *testing.T) {
	for n := range 40 {
		for workers := range 10 {
			runs := make([]int, n)
			Run(n, workers, func(i int) { runs[i]++ })
			for i, count := range runs {
				if count != 1 {
					t.Fatalf("%d tasks, %d workers: task %d ran %d times", n, workers, i, count)
				}
			}
		}
	}
}

// together runs one task on each of four workers, the caller among them, and
// reports how the caller's goroutine ended.
func together(task func(i int)) (returned bool, panicked any) {
	const workers = 4
	var begun, caller sync.WaitGroup
	begun.Add(workers)
	caller.Go(func() {
		defer func() { panicked = recover() }()
		Run(workers, workers, func(i int) {
			begun.Done()
			begun.Wait()
			task(i)
		})
		returned = true
	})
	caller.Wait()
	return returned, panicked
}

func TestFailureReachesCallerAfterTheOthersEnd(t *testing.T) {
	for _, value := range []any{"boom", nil} {
		for failing := range 4 {
			var ended atomic.Int32
			returned, panicked := together(func(i int) {
				switch {
				case i != failing:
					for range 100 {
						runtime.Gosched()
					}
					ended.Add(1)
				case value == nil:
					runtime.Goexit()
				default:
					panic(value)
				}
			})
			if returned || panicked != value || ended.Load() != 3 {
				t.Errorf("task %d failing with %v: returned %v, panicked with %v, %d others ended", failing, value, returned, panicked, ended.Load())
			}
		}
	}
}

func TestEveryWorkerMayPanic(t *testing.T) {
	if _, panicked := together(func(int) { panic("all") }); panicked != "all" {
		t.Errorf("panicked with %v", panicked)
	}
}

func TestTasksAfterAPanicAreSkipped(t *testing.T) {
	var begun atomic.Int32
	defer func() {
		if recover() == nil || begun.Load() > 3 {
			t.Errorf("%d tasks began on 3 workers, or the panic was lost", begun.Load())
		}
	}()
	Run(1000, 3, func(int) {
		begun.Add(1)
		panic("boom")
	})
}
