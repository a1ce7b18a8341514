//go:build linux

package grade

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/gpunb/toolkit/internal/card"
	"github.com/gpunb/toolkit/internal/compile"
	"github.com/gpunb/toolkit/internal/course/judge"
	"github.com/gpunb/toolkit/internal/device"
	"github.com/gpunb/toolkit/internal/nvidia/cudalib"
	"github.com/gpunb/toolkit/internal/nvidia/nvrtc"
	"github.com/gpunb/toolkit/internal/units"
)

// Limits bound the compiling and running of one answer.
type Limits struct {
	CPU    time.Duration // of processor time, so that a busy machine gives the same grades
	Memory int64         // bytes
}

// Workers says how answers are judged.
type Workers struct {
	Command []string // starts a process that calls Work
	Jobs    int      // at a time
	Limits
}

type job struct {
	Limits
	Task   *judge.Task
	Answer string
	Cache  string // an empty folder, so that answers leave nothing in the teacher's cache
}

// Work is the whole life of a worker: it reads a job, limits its own process, and writes a verdict.
func Work(in io.Reader, out io.Writer) error {
	var j job
	if err := gob.NewDecoder(in).Decode(&j); err != nil {
		return fmt.Errorf("reading a job from \"gpunb grade\": %w", err)
	}
	// The compiler is found by way of the teacher's own cache folder, and of relative paths.
	if _, err := nvrtc.Load(cudalib.Target{Arch: card.Default().Arch()}); err != nil {
		return err
	}
	err := errors.Join(os.Setenv("GPUNB_CACHE", j.Cache), os.Chdir(j.Cache))
	for resource, most := range map[int]uint64{
		syscall.RLIMIT_CPU: uint64(math.Ceil(j.CPU.Seconds())), syscall.RLIMIT_DATA: uint64(j.Memory), syscall.RLIMIT_CORE: 0,
	} {
		var old syscall.Rlimit
		err = errors.Join(err, syscall.Getrlimit(resource, &old))
		most = min(most, old.Max)
		err = errors.Join(err, syscall.Setrlimit(resource, &syscall.Rlimit{Cur: most, Max: most}))
	}
	if err != nil {
		return err
	}
	debug.SetMemoryLimit(j.Memory / 2)
	v, err := judge.Run(j.Task, j.Answer)
	if err != nil {
		return err
	}
	return gob.NewEncoder(out).Encode(v)
}

// death is a worker that ended without a verdict.
type death struct {
	killed bool   // as at the limit on time; one that is refused memory ends by itself
	log    []byte // for the teacher only: it may name files
	err    error
}

func (d *death) Error() string {
	first, _, _ := bytes.Cut(d.log, []byte("\n"))
	return cmp.Or(string(bytes.TrimPrefix(first, []byte("gpunb: "))), d.err.Error())
}

// run has a new worker fill v.
func (w Workers) run(ctx context.Context, t *judge.Task, answer string, v *judge.Verdict) error {
	dir, err := os.MkdirTemp("", "gpunb-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	j := job{Limits: w.Limits, Task: t, Answer: answer}
	if j.Cache, err = filepath.Abs(dir); err != nil {
		return err
	}
	var in, out bytes.Buffer
	if err := gob.NewEncoder(&in).Encode(j); err != nil {
		return err
	}
	// The clock only ends a worker that is stuck without using the processor.
	limited, cancel := context.WithTimeout(ctx, 10*w.CPU+2*time.Minute)
	defer cancel()
	log := &judge.Head{}
	cmd := exec.CommandContext(limited, w.Command[0], w.Command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = &in, &out, log, append(os.Environ(), "GOMAXPROCS=1")
	// In a group of its own, a worker cannot mistake the teacher's Ctrl-C for the answer's doing.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, new(*exec.ExitError)):
		return &death{cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL, *log, err}
	case err != nil:
		return err
	}
	return gob.NewDecoder(&out).Decode(v)
}

// judge is run, with a worker's death put down to the answer.
func (w Workers) judge(ctx context.Context, t *judge.Task, answer string, v *judge.Verdict) error {
	err := w.run(ctx, t, answer, v)
	d, died := errors.AsType[*death](err)
	if !died {
		return err
	}
	detail := fmt.Sprintf("Compiling or running the answer crashed, most likely at the limit of %s of memory.", units.Bytes(w.Memory))
	if d.killed {
		detail = fmt.Sprintf("Compiling or running the answer was stopped, most likely at the limit of %v of processor time.", w.CPU)
	}
	*v = *judge.Failure(t, answer, judge.Limits, detail, "Look for a macro, a template, an unrolled loop or an array that is far too large, and for printf in a long loop.")
	return nil
}

// try has a worker judge a right answer, so that a machine on which none can
// pass is an error, and not a class of failures.
func (w Workers) try(ctx context.Context) error {
	one := [3]int{1, 1, 1}
	t := &judge.Task{Name: "k", Instructions: 1000, Trials: []judge.Trial{{
		Plans: [][]judge.Launch{{{Kernel: "k", Shape: device.Shape{Grid: one, Block: one}, Args: []int{0}}}},
		Args:  []judge.Arg{{Name: "y", Role: judge.Output, Type: compile.Scalar{Class: compile.Signed, Size: 1}, Bytes: 1, Want: []byte{1}}},
	}}}
	var v judge.Verdict
	err := w.run(ctx, t, "__global__ void k(char* y) { *y = 1; }", &v)
	if err == nil && !v.Passed() {
		err = errors.New(v.Doc().Text())
	}
	if err != nil {
		return fmt.Errorf("not even a one-line kernel can be judged here, within %v and %s: %w", w.CPU, units.Bytes(w.Memory), err)
	}
	return nil
}
