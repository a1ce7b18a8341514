package gpunb_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/gpunb/toolkit/gpunb"
	"github.com/gpunb/toolkit/internal/engine"
)

func roundTrip[T gpunb.Elem](t *testing.T) {
	data := make([]T, 37*3)
	for i := range data {
		data[i] = T(i)
	}
	a := gpunb.FromSlice(data, 37, 3)
	equal(t, "shape", a.Shape(), []int{37, 3})
	equal(t, "clone", a.Clone().Host(), data)
	equal(t, "rows", a.View(2, 5).Host(), data[6:15])
	equal(t, "zeros", gpunb.Zeros[T](5).Host(), make([]T, 5))
	equal(t, "full", gpunb.Full(T(7), 41).Host(), slices.Repeat([]T{7}, 41))

	path := filepath.Join(t.TempDir(), "a.NPY")
	a.Save(path)
	loaded := gpunb.LoadArray[T](path)
	equal(t, "loaded", loaded.Host(), data)
	equal(t, "loaded shape", loaded.Shape(), a.Shape())
}

func TestEveryElementType(t *testing.T) {
	for name, test := range map[string]func(*testing.T){
		"float32": roundTrip[float32], "float64": roundTrip[float64],
		"int8": roundTrip[int8], "int16": roundTrip[int16], "int32": roundTrip[int32], "int64": roundTrip[int64],
		"uint8": roundTrip[uint8], "uint16": roundTrip[uint16], "uint32": roundTrip[uint32], "uint64": roundTrip[uint64],
	} {
		t.Run(name, test)
	}
}

func TestViewsShareMemory(t *testing.T) {
	a := gpunb.Zeros[int32](2, 3)
	a.Reshape(6).View(1, 5).View(1, 3).Upload([]int32{8, 9})
	equal(t, "parent", a.Host(), []int32{0, 0, 8, 9, 0, 0})
	a.Shape()[0] = 99
	equal(t, "shape", a.Shape(), []int{2, 3})
}

// cgo refuses such memory unless it is passed as plain bytes.
func TestHostMemoryBesidePointers(t *testing.T) {
	host := &struct {
		next *int
		data [2]int32
	}{new(int), [2]int32{1, 2}}
	a := gpunb.FromSlice(host.data[:])
	gpunb.Map("a *= 3", gpunb.Vars{"a": a})
	a.Download(host.data[:])
	equal(t, "data", host.data[:], []int32{3, 6})
}

func TestEmptyArrays(t *testing.T) {
	a := gpunb.Rand[float32](1, 0, 4)
	gpunb.Map("a += 1", gpunb.Vars{"a": a})
	if a.Len() != 0 || len(a.Clone().Host()) != 0 || gpunb.FromSlice([]int8{}).Len() != 0 {
		t.Error("an empty array has elements")
	}
}

// The sequence is a promise: saved experiments name their inputs by seed.
func TestRandIsSplitMix64(t *testing.T) {
	mix := func(z uint64) uint64 {
		z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
		z = (z ^ z>>27) * 0x94d049bb133111eb
		return z ^ z>>31
	}
	const n = 1001
	for _, seed := range []uint64{0, 1, math.MaxUint64} {
		singles, doubles := make([]float32, n), make([]float64, n)
		for i := range uint64(n) {
			bits := mix(mix(seed) + (i+1)*0x9e3779b97f4a7c15)
			singles[i], doubles[i] = float32(bits>>40)/(1<<24), float64(bits>>11)/(1<<53)
		}
		equal(t, "float32", gpunb.Rand[float32](seed, n).Host(), singles)
		equal(t, "float64", gpunb.Rand[float64](seed, n).Host(), doubles)
	}
}

func TestOverTwoBillionElements(t *testing.T) {
	const n = 1<<31 + 100
	a := gpunb.Zeros[uint8](n)
	defer a.Free()
	if onGPU(t) {
		gpunb.Map("a = i >> 24", gpunb.Vars{"a": a})
	} else { // a whole pass would take the emulator a minute
		gpunb.Source(`__global__ void k(unsigned char* a, size_t from) { size_t i = from + threadIdx.x; a[i] = i >> 24; }`).
			Kernel("k").Launch(gpunb.Grid(1, 102), a, n-102)
	}
	equal(t, "end", a.View(n-102, n).Host(), append([]uint8{127, 127}, slices.Repeat([]uint8{128}, 100)...))
}

func TestUnreachableArraysAreReclaimed(t *testing.T) {
	kept := gpunb.Full[float32](3, 1000).View(10, 20)
	const each = 32 << 20
	for range 40 {
		gpunb.Zeros[uint8](each)
	}
	if used := engine.Current().InUse(); used > 20*each {
		t.Errorf("%d bytes are still in use", used)
	}
	equal(t, "view of a dropped array", kept.Host(), slices.Repeat([]float32{3}, 10))
}

func TestFullDeviceCollectsAndRetries(t *testing.T) {
	if !onGPU(t) {
		t.Skip("needs a GPU: filling the emulator would fill this machine")
	}
	most := int(engine.Current().Info.Memory) / 10 * 6
	for range 3 {
		gpunb.Zeros[uint8](most)
	}
	held := gpunb.Zeros[uint8](most)
	fails(t, func() { gpunb.Zeros[uint8](most) }, "out of memory")
	held.Free()
	gpunb.Zeros[uint8](most).Free()
}

func TestFreeWaitsForQueuedWork(t *testing.T) {
	slow := gpunb.Source(`__global__ void k(const int* x, int* y) {
		for (int i = 0; i < 2000; i++) y[threadIdx.x] += ((volatile const int*)x)[threadIdx.x]; }`).Kernel("k")
	x, y := gpunb.Full[int32](1, 32), gpunb.Zeros[int32](32)
	slow.Launch(gpunb.Grid(1, 32).On(gpunb.NewStream()), x, y)
	x.Free()
	gpunb.Full[int32](1000, 32) // may take x's place
	equal(t, "sums", y.Host(), slices.Repeat([]int32{2000}, 32))
}

func TestAnyGoroutine(t *testing.T) {
	module := gpunb.Source(`template <int N> __global__ void add(int* x) { x[threadIdx.x] += N; }`)
	var wg sync.WaitGroup
	for g := range 8 {
		wg.Go(func() {
			for range 10 {
				a := gpunb.Full(int32(g), 64)
				module.Kernel(fmt.Sprintf("add<%d>", g%3)).Launch(gpunb.Grid(1, 64), a)
				gpunb.Map("a *= 2", gpunb.Vars{"a": a})
				if got, want := a.Host(), int32(2*(g+g%3)); got[0] != want || got[63] != want {
					t.Errorf("goroutine %d: got %v, want %d", g, got, want)
				}
				a.Free()
			}
		})
	}
	wg.Wait()
}

func TestStreamsAndPinnedMemory(t *testing.T) {
	const n = 1 << 16
	host := gpunb.Pinned[float32](n)
	want := make([]float32, n)
	for i := range host {
		host[i], want[i] = float32(i), 2*float32(i)+1
	}
	a := gpunb.Zeros[float32](n)
	first, second := gpunb.NewStream(), gpunb.NewStream()
	start := first.Record()
	a.UploadOn(first, host)
	first.Map("a *= 2", gpunb.Vars{"a": a})
	second.Wait(first.Record())
	second.Map("a += 1", gpunb.Vars{"a": a})
	a.DownloadOn(second, host)
	if d := second.Record().Since(start); d <= 0 {
		t.Errorf("the work took %v", d)
	}
	equal(t, "asynchronous", host, want)

	clear(host)
	a.Download(host)
	equal(t, "synchronous", host, want)
	fails(t, func() { gpunb.FreePinned(want) }, "did not come from Pinned")
	gpunb.FreePinned(host)
}

func TestKeepAndRecall(t *testing.T) {
	const name = "../odd name"
	dir := t.TempDir()
	output(t, cell(t, "keep", func() { gpunb.Keep(name, gpunb.FromSlice([]int16{1, 2, 3, 4}, 2, 2)) }, "GONB_TMP_DIR="+dir))
	t.Setenv("GONB_TMP_DIR", dir)
	a := gpunb.Recall[int16](name)
	equal(t, "elements", a.Host(), []int16{1, 2, 3, 4})
	equal(t, "shape", a.Shape(), []int{2, 2})
	fails(t, func() { gpunb.Recall[float32](name) }, "int16", "float32")
	fails(t, func() { gpunb.Recall[int16]("other") }, "nothing is kept", name)
}

func TestArrayErrors(t *testing.T) {
	a, freed := gpunb.Zeros[float32](4, 2), gpunb.Zeros[float32](4)
	view := freed.View(0, 2)
	freed.Free()
	freed.Free()
	fails(t, func() { gpunb.Zeros[int8]() }, "at least one dimension")
	fails(t, func() { gpunb.Zeros[int8](3, -1) }, "[3 -1]", "negative")
	fails(t, func() { gpunb.Zeros[int8](1<<32, 1<<32) }, "out of memory")
	fails(t, func() { gpunb.Zeros[float32](1 << 42) }, "out of memory", "16384.0 GiB")
	fails(t, func() { gpunb.Pinned[float32](1 << 50) }, "cannot pin")
	fails(t, func() { gpunb.FromSlice([]int8{1, 2, 3}, 2, 2) }, "holds 4", "has 3")
	fails(t, func() { a.View(3, 5) }, "View(3, 5)", "[4 2]")
	fails(t, func() { a.Reshape(7) }, "holds 7", "has 8")
	fails(t, func() { a.Upload(make([]float32, 3)) }, "3 elements", "array 8")
	fails(t, func() { a.Save("a.csv") }, ".npy")
	fails(t, func() { freed.Host() }, "freed")
	fails(t, func() { view.Show() }, "freed")
	fails(t, func() { (*gpunb.Array[int8])(nil).Host() }, "nil")
	holds(t, freed.String(), "freed")
	holds(t, gpunb.FromSlice([]int64{1<<62 + 1}).String(), "4611686018427387905")
}
