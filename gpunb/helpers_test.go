package gpunb_test

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gpunb/toolkit/gpunb"
	"github.com/gpunb/toolkit/internal/engine"
)

// The tests of this package run on whichever device the build and
// GPUNB_DEVICE choose: the emulator in CI, and the GPU under -tags cuda.

func onGPU(t testing.TB) bool {
	t.Helper()
	e, err := engine.Open()
	if err != nil {
		t.Fatal(err)
	}
	return !e.Info.Emulated
}

func equal[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d elements, want %d", what, len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Fatalf("%s: element %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}

// fails checks that f panics with an *Error whose message has all the parts.
func fails(t *testing.T, f func(), parts ...string) {
	t.Helper()
	err := gpunb.Try(f)
	if !errors.As(err, new(*gpunb.Error)) {
		t.Errorf("got %v, want an *Error with %q", err, parts)
		return
	}
	holds(t, err.Error(), parts...)
	if strings.Contains(err.Error(), "\x00") {
		t.Errorf("a NUL is in %q", err)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	if i := slices.IndexFunc(parts, func(p string) bool { return !strings.Contains(text, p) }); i >= 0 {
		t.Errorf("%q is missing from:\n%s", parts[i], text)
	}
}

// cell returns a command that runs f in a new process, as a notebook would. In
// that process the call runs f and exits, so a test tells its cells apart by name.
func cell(t *testing.T, name string, f func(), env ...string) *exec.Cmd {
	t.Helper()
	if os.Getenv("GPUNB_TEST_CELL") == name {
		f()
		os.Exit(0)
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = slices.Concat(os.Environ(), env, []string{"GPUNB_TEST_CELL=" + name})
	return cmd
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	return string(out)
}
