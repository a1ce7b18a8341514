//go:build cuda

package cuda

/*
#define _GNU_SOURCE
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

// The driver writes what kernels print to C's stdout, a piece of each format at a time.
static FILE *out;
static struct printed { long pieces, lines, bytes; char *text; size_t size; } printed;
static FILE *held; // writes printed.text
static int diverted;

static ssize_t relay(void *cookie, const char *text, size_t n) {
	printed.pieces++, printed.bytes += n;
	for (size_t i = 0; i < n; i++) printed.lines += text[i] == '\n';
	if (diverted && !held) held = open_memstream(&printed.text, &printed.size);
	return fwrite(text, 1, n, held ? held : out);
}

static void watch(void) {
	if (out) return;
	out = stdout;
	stdout = fopencookie(NULL, "w", (cookie_io_functions_t){.write = relay});
	setvbuf(stdout, NULL, _IONBF, 0);
}

static void divert(int on) {
	flockfile(stdout);
	diverted = on;
	funlockfile(stdout);
}

static struct printed flush(void) {
	flockfile(stdout);
	if (held) fclose(held);
	held = NULL;
	struct printed so_far = printed;
	printed = (struct printed){0};
	fflush(out);
	funlockfile(stdout);
	return so_far;
}
*/
import "C"

import (
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// The driver drops without a word what its buffer cannot hold. A call takes about
// 140 bytes of it, besides its text and up to 32 arguments, so these always fit.
const (
	printfBuffer = 128 << 20
	surePrints   = 300_000
	sureBytes    = 32 << 20
)

// printfRoom is the size that the buffer has.
var printfRoom atomic.Int64

// widenPrintf must precede the first kernel that calls the driver, be that to print, assert or allocate.
// Where a library's kernel came first, the driver refuses, and the limits shrink to fit.
func widenPrintf() error {
	C.watch()
	C.cuCtxSetLimit(C.CU_LIMIT_PRINTF_FIFO_SIZE, printfBuffer)
	var size C.size_t
	err := result(C.cuCtxGetLimit(&size, C.CU_LIMIT_PRINTF_FIFO_SIZE))
	printfRoom.Store(min(int64(size), printfBuffer))
	return err
}

// diversions are the writers given to Divert. The latest gets all text, since the driver does not say which kernel printed it.
var diversions struct {
	sync.Mutex
	to []*io.Writer
}

func (*gpu) Divert(w io.Writer) (restore func()) {
	change := func(edit func([]*io.Writer) []*io.Writer) {
		diversions.Lock()
		defer diversions.Unlock()
		diversions.to = edit(diversions.to)
		C.divert(C.int(len(diversions.to)))
	}
	change(func(to []*io.Writer) []*io.Writer { return append(to, &w) })
	return func() {
		change(func(to []*io.Writer) []*io.Writer {
			return slices.DeleteFunc(to, func(other *io.Writer) bool { return other == &w })
		})
	}
}

// flushPrintf passes on what kernels printed, and says if there was more than is sure to arrive.
func flushPrintf() {
	got := C.flush()
	if got.text != nil {
		defer C.free(unsafe.Pointer(got.text))
		diversions.Lock()
		defer diversions.Unlock()
		if n := len(diversions.to); n > 0 {
			_, _ = (*diversions.to[n-1]).Write(unsafe.Slice((*byte)(unsafe.Pointer(got.text)), got.size)) // as with printf, nobody hears of a failure
		}
	}
	calls := got.lines
	if got.pieces > 33*calls { // more than a call a line can make
		calls = got.pieces
	}
	room := printfRoom.Load()
	if lines, bytes := surePrints*room/printfBuffer, sureBytes*room/printfBuffer; int64(calls) > lines || int64(got.bytes) > bytes {
		fmt.Fprintf(os.Stderr, "gpunb: a launch printed over %d lines or %.3g MiB, which is all that the GPU is sure to deliver: some may be lost.\n",
			lines, float64(bytes)/(1<<20))
	}
}
