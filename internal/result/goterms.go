package result

import (
	"regexp"
	"slices"
	"strings"
)

// goTerms turns advice for CUDA C into advice for a kernel written in Go. Of two phrases that start alike, the longer is first.
var goTerms = strings.NewReplacer(
	// Indices and guards.
	"blockIdx.x * blockDim.x + threadIdx.x", "t.Index()", "gridDim.x * blockDim.x", "t.Stride()",
	"for (j = threadIdx.x; j < n; j += blockDim.x)", "for j := t.ThreadIdx().X; j < n; j += t.BlockDim().X",
	"if (threadIdx.x == 0)", "if t.ThreadIdx().X == 0", "if (threadIdx.x % 32 == 0)", "if t.Lane() == 0",
	"if (i < n)", "if i < len(x)", "if (i < active)", "if i < active", "if (i % step == 0)", "if i%step == 0", "if (lane + d < count)", "if lane+d < count",
	"if (t < d) s[t] += s[t + d]", "if i < d { s[i] += s[i+d] }",
	"threadIdx.x", "t.ThreadIdx().X", "threadIdx.y", "t.ThreadIdx().Y", "threadIdx.z", "t.ThreadIdx().Z", "threadIdx", "t.ThreadIdx()",
	"blockIdx.x", "t.BlockIdx().X", "blockIdx.y", "t.BlockIdx().Y", "blockIdx.z", "t.BlockIdx().Z", "blockIdx", "t.BlockIdx()", "blockDim.x", "the launch's Block.X",
	// Barriers, warps and atomics.
	"for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);", "for d := 16; d > 0; d /= 2 { v += gpu.ShuffleDown(t, v, d) }",
	"while (!done) if (atomicCAS(lock, 0, 1) == 0) { …; done = true; }", "for !done { if gpu.AtomicCAS(lock, 0, 1) == 0 { …; done = true } }",
	"The mask must name exactly the lanes that make the call: move the call out of the branch, or take the mask from __ballot_sync of the condition, before the branch.",
	"Every lane of the warp that has not returned must make the call: move it out of the branch.",
	"__syncthreads()", "t.Sync()", "__syncwarp()", "t.SyncWarp()", "__threadfence()", "t.Fence()", "__shfl_down_sync", "gpu.ShuffleDown",
	"atomicAdd", "gpu.AtomicAdd", "atomicMax", "gpu.AtomicMax", "atomicCAS", "gpu.AtomicCAS",
	"Make it volatile or atomic", "Read it with gpu.AtomicLoad, set it with gpu.AtomicSwap", "make the data volatile", "read the data with gpu.AtomicLoad",
	"making the pointer volatile", "using gpu.AtomicLoad and gpu.AtomicSwap", ", even with volatile", "", ", or give that the order memory_order_release", "",
	// Memory.
	"as a float4 or an int4", "with gpu.Load4 and gpu.Store4", "move whole float2 or float4 values", "move four values at once with gpu.Load4", "read float4", "read with gpu.Load4",
	"#pragma unroll", "the comment //gpu:unroll", ", unroll less, or cap the registers with __launch_bounds__", ", or unroll less",
	"Empty, like cudaMalloc, does", "Empty does", "Zeros or cudaMemset", "Zeros",
	// Arithmetic.
	"If float is precise enough, write constants as 0.1f, not 0.1, declare variables and parameters float, and call the float functions, such as sqrtf and powf.",
	"If float32 is precise enough, declare variables with it, since x := 0.1 is a float64, and call package gpu's functions, such as gpu.Sqrt, in place of package math's.",
	"no double is stored", "no float64 is stored", "Use float wherever", "Use float32 wherever",
	"make the variable a size_t or long long, and cast an operand before the arithmetic, as in (size_t)row * n + col", "make the variable an int, and convert before the arithmetic, as in int(row)*n + col",
	"a constant, with a template or Define", "a const", "Use 32-bit integers if", "An int has 64 bits: use int32 or uint32 if", "use 32-bit indices", "use int32 indices",
	"Otherwise __powf is", "Otherwise the option FastMath is", "for pow(", "for gpu.Pow(", "pow works", "Pow works",
	"rsqrtf", "gpu.Rsqrt", "sqrtf", "gpu.Sqrt", "exp2f", "gpu.Exp2", "expf", "gpu.Exp", "printf", "gpu.Printf",
)

// translatedName matches what the translation to CUDA C adds to the name of a slice.
var translatedName = regexp.MustCompile(`(\w)(?:\.ptr|_shared)\b`)

// WrittenInGo has Reword put the advice for a kernel into the terms of Go.
func (d *Diagnosis) WrittenInGo(kernel string) {
	if !slices.Contains(d.goKernels, kernel) {
		d.goKernels = append(d.goKernels, kernel)
	}
}

func (d *Diagnosis) rewordForGo() {
	inGo := func(texts ...*string) {
		for _, text := range texts {
			*text = goTerms.Replace(translatedName.ReplaceAllString(*text, "$1"))
		}
	}
	named := func(text string) bool {
		return slices.ContainsFunc(d.goKernels, func(name string) bool {
			return regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`).MatchString(text)
		})
	}
	for i := range d.Findings {
		if f := &d.Findings[i]; slices.Contains(d.goKernels, f.Kernel) {
			inGo(&f.Message, &f.Fix)
			f.Array = translatedName.ReplaceAllString(f.Array, "$1")
		}
	}
	for i := range d.Warnings {
		if w := &d.Warnings[i]; named(w.Message) {
			inGo(&w.Message, &w.Remedy)
		}
	}
	for i := range d.Unjudged {
		if named(d.Unjudged[i]) {
			inGo(&d.Unjudged[i])
		}
	}
	for _, k := range d.Kernels {
		if k.Outlook != nil && slices.Contains(d.goKernels, k.Name) {
			inGo(&k.Outlook.Next)
		}
	}
	d.goKernels = nil
}
