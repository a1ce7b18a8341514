package difftest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gpunb/toolkit/internal/device/devicetest"
	"github.com/gpunb/toolkit/internal/ptx"
)

// forms lists instructions as "code: result operand...". Brackets give
// alternatives, and T stands for the last type in the code. A code without
// operands gets d, a, b and so on; otherwise it may also use p and t, and @
// for an address. Left out are set.f32.f32 and atomic sums of pairs in shared
// memory, which CUDA 13.0 assembles wrongly next to a conversion to or from u64.
const forms = `
[add sub mul.lo mul.hi div rem min max].[s u][16 32 64]: T T T
[add sub].sat.s32: T T T
[add min max].[s u]16x2: T T T
[min max].relu.[s32 s16x2]: T T T
[mad.lo mad.hi sad].[s u][16 32 64]: T T T T
[mad mad24].hi.sat.s32: T T T T
mul.wide.[s u]16: b32 T T
mul.wide.[s u]32: b64 T T
mad.wide.[s u]16: b32 T T b32
mad.wide.[s u]32: b64 T T b64
mul24.[lo hi].[s u]32: T T T
mad24.[lo hi].[s u]32: T T T T
[abs neg].s[16 32 64]: T T
[and or xor].[b16 b32 b64 pred]: T T T
not.[b16 b32 b64 pred]: T T
cnot.b[16 32 64]: T T
[shl.b shr.b shr.s shr.u][16 32 64]: T T count
[popc.b clz.b bfind.s bfind.u bfind.shiftamt.s bfind.shiftamt.u][32 64]: b32 T
brev.b[32 64]: T T
bfe.[s u][32 64]: T T count count
bfi.b[32 64]: T T T count count
bmsk.[clamp wrap].b32: T count count
szext.[clamp wrap].[s u]32: T T count
shf.[l r].[clamp wrap].b32: T T T count
fns.b32: T T lane count
lop3.b32 d, a, b, c, [0x80 0x1a 0xe8 0x96]: T T T T
prmt.b32[- .f4e .b4e .rc8 .ecl .ecr .rc16]: T T T T
vabsdiff4.u32.u32.u32[- .add]: T T T T
[dp4a dp2a.lo dp2a.hi].[s u]32.[s u]32: b32 b32 b32 b32
add.cc.u32 t, a, b; [addc.u32 addc.s32] d, c, 1: b32 b32 b32 b32
sub.cc.u32 t, a, b; subc.cc.u32 t, c, a; subc.u32 d, t, 0: b32 b32 b32 b32
add.cc.u64 t, a, b; addc.cc.u64 t, c, a; addc.u64 d, t, 0: b64 b64 b64 b64
sub.cc.u64 t, a, b; subc.cc.u64 t, c, a; subc.u64 d, t, 0: b64 b64 b64 b64
mad.[lo hi].cc.u32 t, a, b, c; madc.[lo hi].cc.s32 t, a, b, t; madc.hi.u32 d, a, c, t: b32 b32 b32 b32
mad.lo.cc.u64 t, a, b, c; madc.hi.[s u]64 d, a, b, t: b64 b64 b64 b64
mov.b64 d, {a, b}: b64 b32 b32
mov.b64 d, {a, b, c, e}: b64 b16 b16 b16 b16
mov.b32 {_, d}, a: b16 b32
mov.b64 {t, _, d, _}, a: b16 b64
selp.[b16 b32 f64]: T T T pred
slct.b32.[s32 f32]: b32 b32 b32 T
slct.ftz.b32.f32: b32 b32 b32 T
setp.[eq ne lt le gt ge].[s u][16 32 64]: pred T T
setp.[lo ls hi hs].u32: pred T T
setp.[eq ne lt le gt ge equ neu ltu leu gtu geu num nan].[f16 bf16 f32 ftz.f32 f64]: pred T T
setp.lt.[and or xor].[s32 f32] [p|d d|p], a, b, !c: pred T T pred
setp.geu.[f16x2 bf16x2] [p|d d|p], a, b: pred T T
set.[lt ne].[u32.s32 u32.f32 u32.f64 f32.s32 f32.f64]: b32 T T
set.gt.xor.s32.u16: b32 T T pred
set.[le neu].[u32 f16x2].f16x2: b32 T T
set.le.[u32 bf16x2].bf16x2: b32 T T
set.ge.[f16 u16].f16: b16 T T
[add sub mul].[rn rz rm rp].[f32 ftz.f32 sat.f32 f64]: T T T
fma.[rn rz rm rp].[f32 ftz.f32 sat.f32 f64]: T T T T
mad.rn.[f32 f64]: T T T T
div.[rn rz rm rp].[f32 ftz.f32 f64]: T T T
[rcp sqrt].[rn rz rm rp].[f32 ftz.f32 f64]: T T
[abs neg].[f32 ftz.f32 f64 f16 ftz.f16 f16x2 bf16 bf16x2]: T T
[min max].[f32 ftz.f32 NaN.f32 xorsign.abs.f32 NaN.xorsign.abs.f32 f64 f16 ftz.f16 NaN.f16 f16x2 bf16 NaN.bf16x2]: T T T
copysign.[f32 f64]: T T T
testp.[finite infinite number notanumber normal subnormal].[f32 f64]: pred T
[add sub mul].rn.[f16 ftz.f16 sat.f16 f16x2 bf16 bf16x2]: T T T
fma.rn.[f16 ftz.f16 sat.f16 relu.f16 f16x2 bf16 relu.bf16 bf16x2]: T T T T
[rcp sqrt rsqrt sin cos lg2 ex2].approx[- .ftz].f32: T T
tanh.approx.[f32 f16 bf16]: T T
ex2.approx.[f16 ftz.bf16]: T T
[rcp.approx.ftz rsqrt.approx.ftz rsqrt.approx].f64: T T
div.[approx full][- .ftz].f32: T T T
cvt.[s u][8 16 32].[s u][8 16 32 64]: b32 T
cvt.[s u]64.[s u][8 16 32 64]: b64 T
cvt.sat.[s u][8 16].[s u][32 64]: b32 T
cvt.sat.[s32.s64 s32.u64 u32.s64 u32.u64 u32.s32 s32.u32 u16.s8]: b32 T
cvt.sat.[u64.s64 s64.u64 u64.s32]: b64 T
cvt.[rn rz rm rp].[f16 bf16].[s16 u16 s32 u32 s64 u64]: b16 T
cvt.[rn rz rm rp].f32.[s8 u8 s16 u16 s32 u32 s64 u64]: b32 T
cvt.[rn rz rm rp].f64.[s16 s32 u32 s64 u64]: b64 T
cvt.rn.sat.f32.s32: b32 T
cvt.[rni rzi rmi rpi].[s u]16.[f16 bf16 f32 f64]: b16 T
cvt.[rni rzi rmi rpi].[s u]32.[f16 bf16 f32 f64]: b32 T
cvt.[rni rzi].[s u]8.[f16 f32 f64]: b32 T
cvt.[rni rzi rmi rpi].[s u]64.[f16 bf16 f32 f64]: b64 T
cvt.[rmi rpi].ftz.s32.f32: b32 T
cvt.[rni rzi rmi rpi].[f16.f16 bf16.bf16 f32.f32 ftz.f32.f32 f64.f64]: T T
cvt.[sat.f32.f32 ftz.f32.f32 sat.f64.f64]: T T
cvt.[rn rz rm rp].[f16 bf16].[f32 f64]: b16 T
cvt.[rn rz].[relu satfinite].[f16 bf16].f32: b16 T
cvt.[rn.ftz rp.ftz rn.sat].f16.f32: b16 T
cvt.rn.[f16.bf16 bf16.f16]: b16 T
cvt.[rn rz][- .relu].[f16x2 bf16x2].f32: b32 T T
cvt.[rn rz rm rp][- .ftz].f32.f64: b32 T
cvt.f32.[f16 bf16]: b32 T
cvt.[f64.f16 f64.bf16 f64.f32 ftz.f64.f32]: b64 T
cvt.[rna rn rz].tf32.f32: b32 T
cvt.rn.satfinite[- .relu].[e4m3x2 e5m2x2].f32: b16 T T
cvt.rn.satfinite.[e4m3x2 e5m2x2].f16x2: b16 T
cvt.rn.f16x2.[e4m3x2 e5m2x2]: b32 b16
st.SPACE.b32 @, a; atom.SPACE.[add.u32 add.f32 min.s32 max.s32 min.u32 max.u32 inc.u32 dec.u32 and.b32 or.b32 xor.b32 exch.b32] t, @, b; ld.SPACE.b32 d, @: T T T
st.global.b32 @, a; atom.global.add.noftz.[f16x2 bf16x2] t, @, b; ld.global.b32 d, @: T T T
st.SPACE.b64 @, a; atom.SPACE.[add.u64 add.f64 min.s64 max.s64 min.u64 max.u64 and.b64 exch.b64] t, @, b; ld.SPACE.b64 d, @: T T T
st.SPACE.b16 @, a; atom.SPACE.add.noftz.[f16 bf16] t, @, b; ld.SPACE.b16 d, @: T T T
st.SPACE.b16 @, a; atom.SPACE.cas.b16 t, @, b, c; ld.SPACE.b16 d, @: T T T T
st.SPACE.b32 @, a; atom.SPACE.cas.b32 t, @, b, c; ld.SPACE.b32 d, @: T T T T
st.SPACE.b64 @, a; atom.SPACE.cas.b64 t, @, b, c; ld.SPACE.b64 d, @: T T T T
st.SPACE.b32 @, a; red.SPACE.[add.f32 max.s32] @, b; ld.SPACE.b32 d, @: T T T
st.SPACE.b64 @, a; ld.volatile.SPACE.[s u][8 16 32] d, @: b64 b64
shfl.sync.[up down bfly idx].b32 d, a, b, c, -1: b32 b32 b32 b32
shfl.sync.[up down bfly idx].b32 _t|d, a, b, c, -1: pred b32 b32 b32
vote.sync.[all any uni].pred d, [a !a], -1: pred pred
vote.sync.ballot.b32 d, a, -1: b32 pred
match.[any all].sync.b[32 64] d, a, -1: b32 T
redux.sync.[add.s32 min.s32 max.s32 min.u32 max.u32 and.b32 or.b32 xor.b32] d, a, -1: T T
`

var alternatives = regexp.MustCompile(`\[([^\]]*)\]`)

// expand returns every choice among the brackets of a form. A dash chooses nothing.
func expand(form string) (all []string) {
	if strings.Contains(form, "SPACE") {
		return append(expand(strings.ReplaceAll(form, "SPACE", "global")), expand(strings.ReplaceAll(form, "SPACE", "shared"))...)
	}
	at := alternatives.FindStringSubmatchIndex(form)
	if at == nil {
		return []string{form}
	}
	for choice := range strings.FieldsSeq(form[at[2]:at[3]]) {
		all = append(all, expand(form[:at[0]]+strings.TrimPrefix(choice, "-")+form[at[1]:])...)
	}
	return all
}

// instruction is one form with its choices made.
type instruction struct {
	code  string
	kinds []string // of the result and the operands
}

func parseInstruction(form string) instruction {
	code, kinds, _ := strings.Cut(form, ": ")
	statements := strings.Split(code, "; ")
	var last string
	for word := range strings.SplitSeq(strings.Fields(statements[len(statements)/2])[0], ".") {
		if ptx.Type(word).Bits() > 0 {
			last = word
		}
	}
	return instruction{code, strings.Fields(strings.ReplaceAll(kinds, "T", last))}
}

func widthOf(kind string) int {
	if kind == "count" || kind == "lane" {
		return 32
	}
	return ptx.Type(kind).Bits()
}

// asm returns inline PTX that reads operands %1 to %4, may use the memory at %5
// (global) or %6 (shared), and gives its result in %0.
func (in instruction) asm() string {
	var s strings.Builder
	names := []string{"d", "a", "b", "c", "e"}[:len(in.kinds)]
	result := max(widthOf(in.kinds[0]), 16)
	fmt.Fprintf(&s, "{ .reg .pred p; .reg .b64 x; .reg .b32 _t; .reg .b%d t; ", result)
	for i, name := range names {
		switch bits := max(widthOf(in.kinds[i]), 16); {
		case in.kinds[i] == "pred":
			fmt.Fprintf(&s, ".reg .pred %s; and.b64 x, %%%d, 1; setp.ne.b64 %[1]s, x, 0; ", name, max(i, 1))
		case i == 0:
			fmt.Fprintf(&s, ".reg .b%d d; ", bits)
		default:
			fmt.Fprintf(&s, ".reg .b%d %s; cvt.u%[1]d.u64 %[2]s, %%%d; ", bits, name, i)
		}
	}
	memory := "[%5]"
	if strings.Contains(in.code, "shared") {
		memory = "[%6]"
	}
	if s.WriteString(strings.ReplaceAll(in.code, "@", memory)); !strings.Contains(in.code, " ") {
		s.WriteString(" " + strings.Join(names, ", "))
	}
	if in.kinds[0] == "pred" {
		return s.String() + "; selp.b64 %0, 1, 0, d; }"
	}
	return s.String() + fmt.Sprintf("; cvt.u64.u%d %%0, d; }", result)
}

// instructionProbes makes a kernel of all instructions that take the same kinds of operand.
func instructionProbes() (probes []probe) {
	groups := map[string][]instruction{}
	for line := range strings.Lines(strings.TrimSpace(forms)) {
		for _, form := range expand(line) {
			in := parseInstruction(form)
			key := strings.Join(in.kinds[1:], " ")
			groups[key] = append(groups[key], in)
		}
	}
	source := fmt.Sprintf(`typedef unsigned long long u64;
__device__ u64 memory[%d];
#define ROW blockIdx.x * blockDim.x + threadIdx.x
#define START __shared__ u64 slots[128]; const u64* x = in + 4 * (ROW); u64 r, a = x[0], b = x[1], c = x[2], e = x[3];
#define RUN(n, code) asm volatile(code : "=l"(r) : "l"(a), "l"(b), "l"(c), "l"(e), "l"(__cvta_generic_to_global(memory + ROW)), \
    "r"((unsigned)__cvta_generic_to_shared(slots + threadIdx.x))); out[n * %[1]d + ROW] = r;
`, rows)
	for n, key := range slices.Sorted(maps.Keys(groups)) {
		p := probe{kernel: fmt.Sprint("group", n), shape: devicetest.Grid(rows/128, 128), input: operands(strings.Fields(key)), arity: len(strings.Fields(key))}
		source += fmt.Sprintf("extern \"C\" __global__ void %s(const u64* __restrict__ in, u64* out) { START\n", p.kernel)
		for i, in := range groups[key] {
			source += fmt.Sprintf("RUN(%d, %q)\n", i, in.asm())
			p.answers = append(p.answers, answer{name: in.code, words: rows, close: tolerance(in)})
		}
		source += "}\n"
		probes = append(probes, p)
	}
	for i := range probes {
		probes[i].source = source
	}
	return probes
}
