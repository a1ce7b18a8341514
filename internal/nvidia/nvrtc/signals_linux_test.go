package nvrtc

import (
	"testing"

	"golang.org/x/sys/unix"

	"github.com/gpunb/toolkit/internal/nvidia/cudalib"
)

func TestCompilingLeavesAllSignalHandlersAlone(t *testing.T) {
	c, err := Load(cudalib.Target{Arch: 90})
	if err != nil {
		t.Fatal(err)
	}
	snapshot := func() (all [32]sigaction) {
		for sig := 1; sig < len(all); sig++ {
			swapHandler(unix.Signal(sig), nil, &all[sig])
		}
		return all
	}
	before := snapshot()
	for _, text := range []string{"__global__ void k(float* x) { *x = cosf(*x); }", "broken"} {
		out, err := c.Compile(Input{Name: "k.cu", Text: text, Options: []string{"--gpu-architecture=sm_80"}})
		if (err == nil) != (len(out.Cubin) > 0) {
			t.Fatalf("%q: got %v and %d bytes", text, err, len(out.Cubin))
		}
		for sig, after := range snapshot() {
			if after != before[sig] {
				t.Errorf("%q: the handler of signal %d went from %x to %x", text, sig, before[sig], after)
			}
		}
	}
}
