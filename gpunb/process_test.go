package gpunb_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"testing"
	"time"

	"github.com/gpunb/toolkit/gpunb"
	"github.com/gpunb/toolkit/internal/device/devicetest"
	"github.com/gpunb/toolkit/internal/engine"
)

func launchEmpty() {
	fmt.Println(gpunb.Try(func() { gpunb.Source("__global__ void k() {}").Kernel("k").Launch(gpunb.Grid(1, 1)) }))
}

func TestDeclaringOpensNothing(t *testing.T) {
	holds(t, output(t, cell(t, "lazy", func() {
		gpunb.Source("not CUDA").Kernel("k")
		gpunb.NewStream()
		fmt.Println(gpunb.Try(func() {}), engine.Current() == nil)
	})), "<nil> true")
}

func TestForcedDeviceIsNeverReplaced(t *testing.T) {
	holds(t, output(t, cell(t, "launch", launchEmpty, "GPUNB_DEVICE=cuda:99")), "GPUNB_DEVICE=cuda:99: ")
	holds(t, output(t, cell(t, "launch", launchEmpty, "GPUNB_DEVICE=gpu")), `"gpu" is not a device`)
	holds(t, output(t, cell(t, "launch", launchEmpty, "GPUNB_DEVICE=EMU")), "<nil>")
}

func TestMissingCompiler(t *testing.T) {
	holds(t, output(t, cell(t, "launch", launchEmpty, "GPUNB_CUDA="+t.TempDir())), "NVRTC is missing", "gpunb setup")
}

func TestPrintfNeedsNoSync(t *testing.T) {
	got := output(t, cell(t, "print", func() {
		fmt.Println("before")
		gpunb.Source(`__global__ void k(float f) { printf("thread %d: %.2f\n", threadIdx.x, f); }`).Kernel("k").Launch(gpunb.Grid(1, 2), 1.5)
		fmt.Println("after")
	}))
	if want := "before\nthread 0: 1.50\nthread 1: 1.50\nafter\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestIllegalAddress(t *testing.T) {
	got := output(t, cell(t, "fault", func() {
		x := gpunb.Full[float32](1, 4)
		gpunb.Sync()
		wild := gpunb.Source("__global__ void wild(float* x) {\n x[1ll << 40] = 1; }").Kernel("wild")
		fmt.Println(gpunb.Try(func() { wild.Launch(gpunb.Grid(1, 1), x) }))
		fmt.Println("then:", gpunb.Try(func() { x.Host() }))
	}))
	if onGPU(t) {
		holds(t, got, "kernel wild failed on the GPU", "illegal memory access", "next cell starts afresh", "then: gpunb: kernel wild")
	} else {
		holds(t, got, "wild", "source.cu:2", "then: <nil>")
	}
}

func TestInterruptedEndlessKernel(t *testing.T) {
	cmd := cell(t, "endless", func() {
		flag := gpunb.Zeros[int32](1)
		spin := gpunb.Source(`__global__ void spin(volatile int* flag, int stop) { for (unsigned i = 0; !stop && !flag[0]; i++) flag[0] = i >> 31 >> 1; }`,
			gpunb.Define("UNCACHED", os.Getpid()^int(time.Now().UnixNano()))).Kernel("spin") // NVRTC touches the signal handlers
		spin.Launch(gpunb.Grid(1, 1), flag, 1)
		signal.Notify(make(chan os.Signal, 1), os.Interrupt) // one that comes before the wait must not end the test
		fmt.Println("started")
		fmt.Println(gpunb.Try(func() {
			spin.Launch(gpunb.Grid(1, 1), flag, 0)
			flag.Host()
		}))
	})
	cmd.Stderr = os.Stderr
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	out := bufio.NewReader(pipe)
	if line, _ := out.ReadString('\n'); line != "started\n" {
		t.Fatalf("got %q", line)
	}
	go func() {
		for cmd.Process.Signal(os.Interrupt) == nil {
			time.Sleep(50 * time.Millisecond)
		}
	}()
	rest, _ := io.ReadAll(out)
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
	holds(t, string(rest), "interrupted while kernel spin was running")
}

func TestTryPassesOtherPanics(t *testing.T) {
	defer func() {
		if r := recover(); r != "mine" {
			t.Errorf("recovered %v", r)
		}
	}()
	t.Errorf("Try returned %v", gpunb.Try(func() { panic("mine") }))
}

func TestMuchPrinting(t *testing.T) {
	printing := func(lines int) string {
		return output(t, cell(t, fmt.Sprint(lines), func() {
			gpunb.Source(`__global__ void k() { printf("block %d, thread %d\n", blockIdx.x, threadIdx.x); }`).Kernel("k").Launch(gpunb.PerElement(lines))
		}))
	}
	many := 1 << 21 // past the emulator's limit
	if onGPU(t) {
		many = 1 << 19
	}
	if got := printing(262144); strings.Count(got, "\n") != 262144 || strings.Contains(got, "gpunb") {
		t.Errorf("got %d lines", strings.Count(got, "\n"))
	}
	if got := printing(many); !strings.Contains(got[len(got)-200:], "32 MiB") {
		t.Errorf("the output ends %q", got[len(got)-200:])
	}
}

// A GPU fixes the size of printf's buffer at the first kernel that could assert or allocate.
func TestPrintingAfterOtherCallsOfTheDriver(t *testing.T) {
	const lines = 1 << 17
	for _, first := range []string{"assert(n)", "*(volatile char*)malloc(n) = 0", "go"} {
		cmd := cell(t, first, func() {
			if x := gpunb.Zeros[float32](1); first == "go" {
				gpunb.Func(goAdd).Launch(gpunb.Grid(1, 1), x, x)
			} else {
				gpunb.Source("__global__ void k(int n) { "+first+"; }").Kernel("k").Launch(gpunb.Grid(1, 1), 1)
			}
			gpunb.Source(`__global__ void k() { printf("%d\n", threadIdx.x); }`).Kernel("k").Launch(gpunb.PerElement(lines))
		})
		if os.Getenv("GPUNB_TEST_CELL") == "" {
			equal(t, "lines after "+first, []int{strings.Count(output(t, cmd), "\n")}, []int{lines})
		}
	}
}

func TestUnreachableModulesAreUnloaded(t *testing.T) {
	const text = `__device__ int big[1 << 22]; __global__ void k(int v) { big[7] += v; }`
	got := output(t, cell(t, "modules", func() {
		kept := gpunb.Source(text)
		kept.Kernel("k").Launch(gpunb.Grid(1, 1), 5)
		for range 100 {
			gpunb.Source(text).Kernel("k").Launch(gpunb.Grid(1, 1), 1)
		}
		first := make([]int32, 8)
		kept.Get("big", first)
		fmt.Println(first[7], engine.Current().InUse() < 20<<24, engine.Current().InUse() >= 1<<24)
	}))
	holds(t, got, "5 true true")
}

func TestBuiltinsOnEveryArchitecture(t *testing.T) {
	devicetest.EachArchitecture(t, func(t *testing.T, card string) {
		got := output(t, cell(t, card, func() {
			x := gpunb.Arange[float32](64, 48)
			var sum float64
			d := gpunb.Check(func() {
				gpunb.Map("x = 2*x + 1", gpunb.Vars{"x": x})
				sum = gpunb.Sum(x)
				fmt.Print(gpunb.PrefixSum(nil, gpunb.Full[int32](1, 5000)).Host()[4999], gpunb.Max(x), " ")
				ones := gpunb.Full[float32](1, 48, 40)
				fmt.Print(gpunb.Transpose(nil, gpunb.MatMul(nil, x, ones)).Host()[0], " ")
			})
			fmt.Println(int(sum), len(d.Findings), d.Exact)
		}, "GPUNB_DEVICE=emu", "GPUNB_CARD="+card))
		if want := "5000 6143 2304 9437184 0 true\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
