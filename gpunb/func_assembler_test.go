package gpunb_test

import (
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/gpunb/toolkit/gpu"
	"github.com/gpunb/toolkit/gpunb"
)

func goEdges(_ gpu.Thread, in, out []int64) {
	var zero float32
	out[0], out[1] = int64(math.Float32bits(min(gpu.Sqrt(zero), -zero))), int64(math.Float32bits(max(-zero, gpu.Sqrt(zero))))
	v := int16(in[0])
	product, quotient := v, v/int16(in[1])
	product *= -1
	out[2], out[3], out[4], out[5] = int64(-v), int64(product), int64(quotient), int64(int16(-int32(in[0])))
	out[6] = int64(float32(uint32(int16(in[0]))))
}

func TestFuncAtTheEdgesWhereNVIDIAsToolsDiffer(t *testing.T) {
	out, k := gpunb.Zeros[int64](7), gpunb.Func(goEdges)
	k.Launch(gpunb.Grid(1, 1), gpunb.FromSlice([]int64{-32768, -1}), out)
	equal(t, "results", out.Host(), []int64{1 << 31, 0, -32768, -32768, -32768, -32768, 1<<32 - 32768})
	if strings.Contains(k.PTX(), "neg.s16") || strings.Contains(k.SASS(), "I2F.S16") { // which the emulator gets right
		t.Error("the kernel negates or converts in 16 bits")
	}
}

func goLeast(_ gpu.Thread, in, out []int32) { out[0] = min(in[0], 0-in[1], in[2]) }

func leastByIf(least, b, c int32) int32 {
	for _, v := range [...]int32{b, c} {
		if v < least {
			least = v
		}
	}
	return least
}

func goLeastByIf(_ gpu.Thread, in, out []int32)  { out[0] = leastByIf(in[0], -in[1], in[2]) }
func goLeastBySub(_ gpu.Thread, in, out []int32) { out[0] = leastByIf(in[0], 0-in[1], in[2]) }
func goLeastByMul(_ gpu.Thread, in, out []int32) { out[0] = leastByIf(in[0], in[1]*-1, in[2]) }

func goMostIsFirst(_ gpu.Thread, in, out []int32) {
	var late struct { // so that the compiler learns of its zero too late to drop the max
		zero  uint16
		cells [4]int32
	}
	for i := range in[0] {
		late.cells[i&3]++
	}
	most := max(uint16(in[1]), late.zero)
	if most == 0 {
		most = 1
	}
	out[0] = -int32(most) * late.cells[in[2]&1^1]
}

// Only a GPU gets these wrong, so the machine code is looked at too.
func TestFuncKeepsMinAndMaxFromBeingMerged(t *testing.T) {
	negates, compares := regexp.MustCompile(`-R\d`), regexp.MustCompile(`16x2 R\d+, P`)
	for _, k := range []*gpunb.Kernel{gpunb.Func(goLeast), gpunb.Func(goLeastByIf), gpunb.Func(goLeastBySub), gpunb.Func(goLeastByMul), gpunb.Func(goMostIsFirst)} {
		out := gpunb.Zeros[int32](1)
		k.Launch(gpunb.Grid(1, 1), gpunb.FromSlice([]int32{1, 2, 3}), out)
		equal(t, k.String(), out.Host(), []int32{-2})
		if code := k.SASS(); !negates.MatchString(code) || compares.MatchString(code) {
			t.Errorf("a negation is lost, or a 16-bit max also compares:\n%s", code)
		}
	}
}

func goFibonacci(n int) int {
	if n < 2 {
		return n
	}
	return goFibonacci(n-1) + goFibonacci(n-2)
}

func goVotesAfterRecursion(t gpu.Thread, out []uint32) {
	v := t.Lane()
	if v%3 != 0 {
		if v = goFibonacci(v % 5); v > 1 {
			v += goFibonacci(t.Lane() % 7)
		}
		v += goFibonacci(v % 4)
	}
	out[t.Index()] = t.Ballot(v&1 == 0) + gpu.ShuffleXor(t, uint32(goFibonacci(t.Lane()%6)), 1)
}

func TestFuncWaitsForTheWarpAfterRecursion(t *testing.T) {
	got, want := likeGo(gpunb.Grid(2, 40), 80, goVotesAfterRecursion)
	equal(t, "results", got, want)
	if code := gpunb.Func(goVotesAfterRecursion, gpunb.Unchecked()).SASS(); strings.Count(code, "BRA.DIV") < 2 {
		t.Errorf("the vote or the shuffle takes the warp to be together:\n%s", code)
	}
}
