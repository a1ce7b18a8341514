package nvrtc

import (
	"fmt"
	"testing"

	"github.com/gpunb/toolkit/internal/card"
	"github.com/gpunb/toolkit/internal/nvidia/cudalib"
)

// Each installed compiler takes exactly the cards that its version is said to serve, and has nothing to say of them.
func TestCompilersServeTheCardsExpected(t *testing.T) {
	if _, err := Locate(cudalib.Target{Arch: card.Default().Arch()}); err != nil {
		t.Fatal(err)
	}
	for _, lib := range installed().List {
		c, err := open(lib)
		if err != nil {
			t.Fatal(err)
		}
		if c.Major != lib.Major || c.Minor != lib.Minor {
			t.Errorf("%s is NVRTC %d.%d, not %v", lib.Path, c.Major, c.Minor, lib.Version)
		}
		for _, k := range card.All() {
			out, err := c.Compile(Input{Name: "k.cu", Text: "__global__ void k() {}", Options: []string{fmt.Sprint("--gpu-architecture=sm_", k.Arch())}})
			if refusal := lib.Serves(cudalib.Target{Arch: k.Arch()}); (err == nil) != (refusal == nil) || err == nil && out.Log != "" {
				t.Errorf("NVRTC %v for the %s: %v, with log %q; expected %v", lib.Version, k.Name, err, out.Log, refusal)
			}
		}
		t.Log("NVRTC", lib.Version)
	}
}
