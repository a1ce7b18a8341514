package difftest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator writes random kernels whose results are fully defined: unsigned
// arithmetic, rounded floats, arrays, loops and jumps, with exchanges between
// threads wherever all of them are sure to come.
type generator struct {
	*rand.Rand
	loops int
	masks bool // the kernel records which lanes run together, instead of exchanging values
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// fill replaces each E by an expression, C by a condition, V by a variable and N by a number.
func (g *generator) fill(pattern string, depth int) string {
	var s strings.Builder
	for _, c := range pattern {
		switch c {
		case 'E':
			s.WriteString(g.expression(depth - 1))
		case 'C':
			s.WriteString(g.fill(g.pick("E % 3 == 0", "(E & 4) != 0", "(int)E < (int)E", "V % 3 == 1 && E % 5 < 3", "V % 4 == 2 || E % 3 == 1"), depth))
		case 'V':
			s.WriteString(g.pick("a", "b", "c"))
		case 'N':
			fmt.Fprintf(&s, "%du", 1+g.Uint32()>>(1+g.UintN(31)))
		default:
			s.WriteRune(c)
		}
	}
	return s.String()
}

func (g *generator) expression(depth int) string {
	if depth <= 0 || g.masks {
		return g.fill(g.pick("V", "V", "(V * N >> 9)", "(V + t)", "list[V % 8]"), 0)
	}
	return g.fill(g.pick(
		"(E + E)", "(E - N)", "(E * E)", "(E ^ E)", "(E | N)", "(E / (E | 1))", "(E % N)", "(E << E % 32)",
		"(unsigned)((int)E >> E % 32)", "(unsigned)((int)E / 7)", "(unsigned)(short)E", "(unsigned)(signed char)E", "min(E, E)",
		"(C ? E : E)", "(unsigned)((u64)E * E * N >> 29)", "(unsigned)__popc(E)", "__brev(E)", "mix(E, E)",
		"__float_as_uint(__fmaf_rn(E, 0.37f, (int)E))", "(unsigned)__dsqrt_rn(__dmul_rn(E, E))", "__float2uint_rn(__fdiv_rn(E, E | 1))",
	), depth)
}

func (g *generator) block(depth int) string {
	s := "{\n"
	for range 1 + g.IntN(3) {
		s += g.statement(depth-1) + "\n"
	}
	return s + "}"
}

func (g *generator) statement(depth int) string {
	switch n := g.IntN(10); {
	case depth > 0 && n < 2:
		return g.fill("if (C) ", 1) + g.block(depth)
	case depth > 0 && n < 4:
		return g.fill("if (C) ", 1) + g.block(depth) + " else " + g.block(depth)
	case depth > 0 && n < 6:
		g.loops++
		defer func() { g.loops-- }()
		return g.fill("for (unsigned i = 0, n = E % 5; i < n; i++) ", 1) + g.block(depth)
	case depth > 0 && n < 7 && !g.masks:
		s := g.fill("switch (E % 7) {\n", 1)
		for i := range 6 {
			s += fmt.Sprintf("case %d: %s %s\n", i, g.statement(0), g.pick("break;", "break;", ""))
		}
		return s + "}"
	case g.loops > 0 && n > 6:
		return g.fill("if (C) "+g.pick("break;", "continue;", "{ V += N; break; }"), 1)
	case g.masks:
		return g.fill("V += E; out[t] = out[t] * 31 + __activemask();", 1)
	}
	return g.fill(g.pick("V = E;", "V += E;", "V ^= E;", "list[V % 8] = E;"), 2)
}

const generatedPrelude = `typedef unsigned long long u64;
__device__ __noinline__ unsigned mix(unsigned x, unsigned y) { return x % 3 ? x * 2654435761u + y : y >> 3; }
`

func (g *generator) kernel(name string) string {
	s := `extern "C" __global__ void ` + name + `(const u64* in, u64* out) {
__shared__ unsigned board[64];
unsigned t = blockIdx.x * 64 + threadIdx.x, a = in[t], b = in[t] >> 32, c = t, list[8];
for (int i = 0; i < 8; i++) list[i] = a * i + b;
`
	for range 3 {
		if s += g.block(3) + "\n"; g.masks {
			s += "out[t] = out[t] * 31 + __activemask();\n"
			continue
		}
		s += g.fill(g.pick(
			"V += __shfl_xor_sync(~0u, V, N % 32);",
			"V ^= __ballot_sync(~0u, C);",
			"V += __syncthreads_count(C);",
			"board[t % 64] = V; __syncthreads(); V += board[E % 64]; __syncthreads();",
			"board[t % 64] = 0; __syncthreads(); atomicAdd(&board[E % 64], V); __syncthreads(); V += board[t % 64]; __syncthreads();",
		), 1) + "\n"
	}
	return s + "out[t] += ((u64)a << 32 | b) ^ c * 977 ^ list[a % 8];\n}\n"
}

func generatedProbes(prefix string, count int, masks bool) (probes []probe) {
	source := generatedPrelude
	for seed := range count {
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 5)), masks: masks}
		source += g.kernel(fmt.Sprint(prefix, seed))
	}
	for seed := range count {
		probes = append(probes, bothBuilds(source, fmt.Sprint(prefix, seed), 2, 64, 1, nil)...)
	}
	return probes
}
