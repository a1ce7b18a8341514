package gpunb_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gpunb/toolkit/gpunb"
)

// testPrefixSum scans views that start at 0 or at odd, in place and not, and
// checks the elements round them too.
func testPrefixSum[T gpunb.Elem](t *testing.T, odd int) {
	rng := rand.New(rand.NewPCG(3, 4))
	for trial := range 24 {
		n, at := oddLength(rng, 17), trial%2*odd
		want := wholeNumbers[T](rng, at+n+5)
		whole := gpunb.FromSlice(want)
		dst := whole.View(at, at+n)
		src := dst
		if trial%4 >= 2 {
			src = dst.Clone()
			dst.Fill(0)
		}
		for i := at + 1; i < at+n; i++ {
			want[i] += want[i-1]
		}
		gpunb.PrefixSum(dst, src)
		equal(t, "sums", whole.Host(), want)
	}
}

func TestPrefixSum(t *testing.T) {
	t.Run("float32", func(t *testing.T) { testPrefixSum[float32](t, 3) })
	t.Run("int8 wraps", func(t *testing.T) { testPrefixSum[int8](t, 16) })

	inf := float32(math.Inf(1))
	x := gpunb.FromSlice([]float32{1e8, 1, -1e8, 1, 1, inf, 1, 1, 1, -inf, 1, 1}, 3, 4)
	got := gpunb.PrefixSum(nil, x).Host()
	equal(t, "cancelling and infinite", got[:9], []float32{1e8, 1e8, 1, 2, 3, inf, inf, inf, inf})
	same(t, "NaN goes on", math.IsNaN(float64(got[11])), true)

	fails(t, func() { gpunb.PrefixSum(x.View(0, 2), x.View(1, 3)) }, "overlap in part")
	fails(t, func() { gpunb.PrefixSum(x.View(0, 2), x) }, "[3 4]", "[2 4]")
}

// With more chunks than a block has threads; on a GPU, with longer chunks too.
func TestLongPrefixSum(t *testing.T) {
	n := 300<<12 + 1
	if onGPU(t) {
		n = 1<<28 + 1
	}
	x := gpunb.Full[float32](1, n)
	defer x.Free()
	gpunb.PrefixSum(x, x)
	same(t, "wrong sums", gpunb.MapReduce[int64]("x != (float)(i + 1)", "a + b", 0, gpunb.Vars{"x": x}), 0)
}

func TestArangeAndFill(t *testing.T) {
	a := gpunb.Arange[uint8](16, 16)
	a.View(1, 15).Fill(7)
	got := a.Host()
	equal(t, "first rows", got[14:18], []uint8{14, 15, 7, 7})
	equal(t, "last rows", got[238:242], []uint8{7, 7, 240, 241})
	same(t, "empty", gpunb.Arange[uint8](0).Len(), 0)
	fails(t, func() { gpunb.Arange[int8](129) }, "up to 128", "int8 ends at 127")
	a.Free()
	fails(t, func() { a.Fill(0) }, "Fill: the array was freed")
}
