package kernel

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Guard values cannot show a read whose result is dropped; a closed page can.
func TestNoReadPastTheEnd(t *testing.T) {
	size := os.Getpagesize()
	pages, err := unix.Mmap(-1, 0, 2*size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Munmap(pages) //nolint:errcheck // the process is about to end
	if err := unix.Mprotect(pages[size:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	open := unsafe.Slice((*float32)(unsafe.Pointer(&pages[0])), size/4)
	eachPath(t, func(t *testing.T, p *Path) {
		for n := range longest {
			x := open[len(open)-n:]
			clear(x)
			p.Sin(x, x)
			p.Cos(x, x)
			p.Scale(x, 0)
			p.Exp(x, x)
			p.Add(x, x)
			p.Square(x, x)
			if got, want := reductions(&p.Ops, x, x), [3]float64{4 * float64(n), 4 * float64(n), 16 * float64(n)}; got != want {
				t.Fatalf("length %d: got %v, want %v", n, got, want)
			}
		}
	})
}
