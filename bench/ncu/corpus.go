package main

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"

	"github.com/gpunb/toolkit/gpunb"
)

var (
	//go:embed global.cu
	globalKernels string
	//go:embed shared.cu
	sharedKernels string
)

// An entry is one launch of the corpus.
type entry struct {
	name    string
	pattern bool // a single access to shared memory, not a whole kernel
	launch  func()
}

var launchComment = regexp.MustCompile(`// launch (\d+)x(\d+) (\d+)x(\d+)\n__global__ void (\w+)`)

// patterns give each lane's index in an array in shared memory, or -1 for none.
var patterns = []struct {
	name  string
	index func(lane int) int
}{
	{"in order", func(l int) int { return l }},
	{"all alike", func(int) int { return 5 }},
	{"neighbours alike", func(l int) int { return l / 2 }},
	{"second neighbours alike", func(l int) int { return l/4*2 + l%2 }},
	{"halves alike", func(l int) int { return l % 16 }},
	{"quarters alike", func(l int) int { return l % 8 }},
	{"neighbours alike, stride 2", func(l int) int { return l / 2 * 2 }},
	{"fours alike, stride 16", func(l int) int { return l / 4 * 16 }},
	{"one index a half, one bank", func(l int) int { return l / 16 * 16 }},
	{"neighbours alike in one half", func(l int) int { return min(l, 16+l/2-8) }},
	{"halves interleaved", func(l int) int { return l%16*2 + l/16 }},
	{"stride 16", func(l int) int { return l * 16 }},
	{"even lanes", func(l int) int { return l * (1 - l%2*2) }},
	{"eight lanes", func(l int) int { return l * (1 - min(l/8, 1)*2) }},
	{"eight lanes, stride 16", func(l int) int { return 16 * l * (1 - min(l/8, 1)*2) }},
	{"squares", func(l int) int { return l * l % 97 }},
}

// corpus prepares its arrays, and returns the launches.
func corpus() []entry {
	const n = 1 << 16
	random := rand.New(rand.NewPCG(1, 2))
	values, indices := make([]float32, 8*n), make([]int32, n)
	for i := range values {
		values[i] = random.Float32()
	}
	for i := range indices {
		indices[i] = random.Int32N(n)
	}
	in, out, index := gpunb.FromSlice(values), gpunb.Zeros[float32](8*n), gpunb.FromSlice(indices)
	text := globalKernels + sharedKernels
	module := gpunb.Source(text)

	var entries []entry
	for _, m := range launchComment.FindAllStringSubmatch(text, -1) {
		var extents [4]int
		for i := range extents {
			extents[i], _ = strconv.Atoi(m[i+1]) // the pattern admits only digits
		}
		cfg := gpunb.Config{Grid: gpunb.Dim{X: extents[0], Y: extents[1]}, Block: gpunb.Dim{X: extents[2], Y: extents[3]}}
		k := module.Kernel(m[5])
		entries = append(entries, entry{name: m[5], launch: func() { k.Launch(cfg, in, out, index, n) }})
	}
	warp := gpunb.Config{Grid: gpunb.Dim{X: 1}, Block: gpunb.Dim{X: 32}, Shared: 8192}
	for _, p := range patterns {
		lanes := make([]int32, 32)
		for lane := range lanes {
			lanes[lane] = int32(p.index(lane))
		}
		index := gpunb.FromSlice(lanes)
		for _, element := range []string{"float2", "float4"} {
			for _, access := range []string{"load", "store"} {
				k := module.Kernel(fmt.Sprintf("pattern<%s, %t>", element, access == "store"))
				name := fmt.Sprintf("%s %s: %s", element, access, p.name)
				entries = append(entries, entry{name, true, func() { k.Launch(warp, in, out, index, n) }})
			}
		}
	}
	return entries
}
