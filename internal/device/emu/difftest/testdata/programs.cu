// Kernels that run as 2 blocks of 72 threads. Each thread has a random word of
// input and writes up to 24 words with PUT.
typedef unsigned long long u64;
#define PROBE(name) extern "C" __global__ void name(const u64* in, u64* out)
#define T (blockIdx.x * blockDim.x + threadIdx.x)
#define LANE (threadIdx.x % 32)
#define PUT(n, value) out[(n) * gridDim.x * blockDim.x + T] = (value)

PROBE(warps) {
    unsigned v = in[T], live = __ballot_sync(~0u, 1), tile = 0xffu << LANE / 8 * 8;
    PUT(0, live);
    PUT(1, __shfl_sync(tile, v, 3, 8));
    PUT(2, __shfl_up_sync(tile, in[T], 2, 4));
    PUT(3, __ballot_sync(tile, v & 1));
    PUT(4, __all_sync(tile, v & 7) + 2 * __any_sync(tile, v % 9 == 0) + 4 * __uni_sync(tile, v & 15));
    PUT(5, __match_any_sync(live, v % 5));
    int same;
    PUT(6, __match_all_sync(tile, LANE < 12, &same));
    PUT(7, same);
    PUT(8, __reduce_add_sync(tile, v));
    PUT(9, __reduce_min_sync(live, (int)v));
    unsigned odd = __ballot_sync(live, v & 1);
    if (v & 1) PUT(10, __reduce_max_sync(odd, v));
    PUT(11, __syncthreads_count(v & 1) + 1000 * __syncthreads_and(v) + 2000 * __syncthreads_or(v == 1));
    if (v % 3 == 0) return;
    PUT(12, __ballot_sync(~0u, v & 2));
    PUT(13, __syncthreads_count(1) + 1000 * __syncthreads_and(1));
}

// PTX leaves these undefined, but beginners' reductions do it.
PROBE(absent_lanes) {
    unsigned v = in[T];
    PUT(0, __shfl_down_sync(~0u, v, 4));
    if (LANE < 6) PUT(1, __shfl_down_sync(0x3f, v + 1, 4));
}

PROBE(named_barriers) {
    __shared__ u64 box[32];
    if (threadIdx.x < 32) {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        PUT(0, box[31 - LANE]);
    } else if (threadIdx.x < 64) {
        box[LANE] = in[T];
        asm volatile("bar.arrive 1, 64;" ::: "memory");
    }
}

struct Shape {
    int size;
    __device__ virtual int area() const { return size * size; }
};
struct Triangle : Shape {
    __device__ int area() const override { return size * size / 2; }
};
struct Mixed { char c; double d; short s[3]; };

__device__ __noinline__ Mixed change(Mixed m, int i) { m.s[i] -= m.c; m.d /= 4; return m; }
__device__ unsigned is_odd(unsigned n);
__device__ __noinline__ unsigned is_even(unsigned n) { return n ? is_odd(n - 1) * 3 + n : 1; }
__device__ __noinline__ unsigned is_odd(unsigned n) { return n ? is_even(n - 1) ^ n : 0; }
__device__ __noinline__ int sum_of(const int* p, int n) { return n ? *p + sum_of(p + 1, n - 1) : 0; }
__constant__ int constants[4] = {3, -5, 7, 11};
__device__ int globals[4] = {100, 200};
__device__ const char* words[3] = {"zero", "one", "two"};
struct __attribute__((packed)) Packed { char c; const int* p; };
__device__ Packed packed = {'x', &globals[1]};

PROBE(language) {
    unsigned v = in[T];
    Shape square;
    Triangle triangle;
    Shape* shape = v & 1 ? &square : &triangle;
    shape->size = v % 100;
    PUT(0, shape->area());
    Mixed m = change(Mixed{(signed char)(v % 100), (double)v, {1, 2, 3}}, v % 3);
    PUT(1, m.s[0] + 1000 * m.s[1] + m.s[2] + (u64)m.d);
    PUT(2, is_even(v % 6));
    __shared__ int shared[4];
    int local[4] = {(int)T, 1, 2, 3};
    if (threadIdx.x < 4) shared[threadIdx.x] = 50 + threadIdx.x;
    __syncthreads();
    const int* places[4] = {constants, globals, shared, local};
    const int* p = places[v % 4];
    PUT(3, sum_of(p, 3));
    PUT(4, __isShared(p) + 2 * __isLocal(p) + 4 * __isConstant(p));
    PUT(5, words[v % 3][1] + *packed.p);
    PUT(6, __umul64hi(in[T], in[T + 1]) / (v | 1));
    char bytes[24];
    memset(bytes, v, 24);
    memcpy(bytes + v % 8, in + T, 8 + v % 5);
    PUT(7, (unsigned char)bytes[v / 8 % 24]);
    unsigned r = v;
    switch (v % 13) {
        case 0: r += 1;
        case 1: r *= in[0]; break;
        case 2: r ^= in[1]; break;
        case 3: r -= in[2];
        case 4: r = __brev(r); break;
        case 5: r /= 3; break;
        case 6: r = is_odd(3); break;
        case 7: r <<= 3; break;
        case 8: r |= in[5]; break;
        case 9: r %= 1001; break;
        case 10: r = __clz(r); break;
        case 11: r &= in[7]; break;
    }
    PUT(8, r);
    asm volatile("{ .reg .pred p; setp.lt.u32 p, %0, 0x40000000; @p add.u32 %0, %0, 9; @!p ld.u32 %0, [%1]; }" : "+r"(r) : "l"(in + T));
    PUT(9, r);
    asm volatile("{ table: .branchtargets x, y, z; brx.idx %1, table; x: add.u32 %0, %0, 1; y: mul.lo.u32 %0, %0, 3; z: }" : "+r"(r) : "r"(v % 3));
    PUT(10, r);
    uchar4 c = ((const uchar4*)in)[T];
    short2 s = __ldg((const short2*)in + T);
    ulonglong2 l = __ldcs((const ulonglong2*)in + T / 2);
    PUT(11, c.x + c.w * s.x + s.y + (l.x ^ l.y));
}

PROBE(simd) {
    unsigned a = in[T], b = in[T] >> 32;
    PUT(0, __vadd4(a, b)); PUT(1, __vaddss2(a, b)); PUT(2, __vsubus4(a, b)); PUT(3, __vabsdiffu4(a, b));
    PUT(4, __vavgs2(a, b)); PUT(5, __vcmpgts4(a, b)); PUT(6, __vmaxs2(a, b)); PUT(7, __vminu4(a, b));
    PUT(8, __vsadu4(a, b)); PUT(9, __vsads2(a, b)); PUT(10, __vsetleu2(a, b)); PUT(11, __vabsss4(a));
    PUT(12, __vnegss2(a)); PUT(13, __vhaddu4(a, b)); PUT(14, __vimax3_s32(a, b, a ^ b)); PUT(15, __viaddmin_s16x2_relu(a, b, a ^ b));
    PUT(16, __byte_perm(a, b, a >> 7)); PUT(17, __hadd((int)a, (int)b) + __urhadd(a, b)); PUT(18, __ffsll(in[T] << a % 64));
    PUT(19, __vabsdiffs2(a, b)); PUT(20, __vabsdiffs4(a, b)); PUT(21, __vavgu4(a, b)); PUT(22, __vsads4(a, b)); PUT(23, __vabs4(a));
}

struct alignas(16) Pair { u64 x, y; };

PROBE(wide_atomics) {
    __shared__ Pair pairs[72];
    __shared__ alignas(16) unsigned staged[72][4];
    Pair* p = pairs + threadIdx.x;
    *p = Pair{in[T], 1};
    Pair old = atomicCAS(p, Pair{in[T], T % 2}, Pair{5, 6});
    PUT(0, old.x + old.y);
    old = atomicExch(p, Pair{7, T});
    PUT(1, old.x + old.y + p->y);
    atomicAdd((float2*)&out[2 * 144 + T], make_float2(T, 0.5f));
    atomicAdd((float4*)&out[3 * 144], make_float4(T, 1, 2, 3));
    atomicInc_block((unsigned*)&out[4 * 144 + blockIdx.x], 10);
    unsigned to = __cvta_generic_to_shared(staged[threadIdx.x]);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2; cp.async.commit_group; cp.async.wait_all;"
                 :: "r"(to), "l"(__cvta_generic_to_global(in + T / 2 * 2)), "r"(T % 5 * 4) : "memory");
    PUT(5, staged[threadIdx.x][0] + 3ull * staged[threadIdx.x][3]);
}

// The maths library, on arguments from 0 to 8.
#define FUNCTIONS(F, x, bits) \
    PUT(0, bits(F(sin)(x * 1000))); PUT(1, bits(F(cos)(x * x * 100000000000))); PUT(2, bits(F(tan)(x))); PUT(3, bits(F(exp)(x))); \
    PUT(4, bits(F(log)(x))); PUT(5, bits(F(pow)(x, x))); PUT(6, bits(F(tanh)(x / 4))); PUT(7, bits(F(erf)(x / 4))); \
    PUT(8, bits(F(atan2)(x, -3))); PUT(9, bits(F(asin)(x / 8))); PUT(10, bits(F(cbrt)(x))); PUT(11, bits(F(hypot)(x, 2))); \
    PUT(12, bits(F(fmod)(x * 1000, 3))); PUT(13, bits(F(round)(x))); PUT(14, bits(F(tgamma)(x))); PUT(15, bits(F(log1p)(x))); \
    PUT(16, bits(F(rsqrt)(x))); PUT(17, bits(F(sinh)(x))); PUT(18, bits(F(normcdf)(-x))); PUT(19, bits(F(erfinv)(x / 8))); \
    PUT(20, bits(F(ldexp)(x, -130))); PUT(21, bits(F(sinpi)(x))); PUT(22, bits(F(expm1)(x))); PUT(23, bits(F(remainder)(100, x)));
#define SINGLE(name) name##f
#define DOUBLE(name) name

PROBE(maths_single) { float x = (in[T] >> 40) * 0x1p-21f; FUNCTIONS(SINGLE, x, __float_as_uint) }
PROBE(maths_double) { double x = (in[T] >> 11) * 0x1p-50; FUNCTIONS(DOUBLE, x, __double_as_longlong) }

// Which lanes run together after each shape of control flow.
#define MASK(n) PUT(n, PUT_OLD(n) * 31 + __activemask())
#define PUT_OLD(n) out[(n) * gridDim.x * blockDim.x + T]

PROBE(together_branches) {
    unsigned v = in[T];
    if (v & 1) { MASK(0); if (v & 2) MASK(1); MASK(2); } else MASK(3);
    MASK(4);
    for (unsigned i = 0; i < v % 5; i++) { MASK(5); if (in[T + i] & 4) continue; MASK(6); }
    MASK(7);
}

PROBE(together_return) {
    unsigned v = in[T];
    if (v & 1) { if (v & 2) return; MASK(0); }
    MASK(1);
    for (unsigned i = 0; i < v % 5; i++) { if (in[T + i] & 4) { MASK(2); if (in[T + i] & 8) return; } MASK(3); }
    MASK(4);
}

PROBE(together_late_return) {
    unsigned v = in[T];
    if (v & 1) { if (v & 2) { MASK(0); return; } MASK(1); }
    MASK(2);
    for (unsigned i = 0; i < v % 5; i++) { if (in[T + i] & 4) { MASK(3); return; } MASK(4); }
    MASK(5);
}

PROBE(together_break) {
    unsigned v = in[T];
    for (unsigned i = 0; i < v % 7; i++) {
        if (in[T + i] & 4) { MASK(0); if (in[T + i] & 8) { MASK(1); break; } MASK(2); }
        MASK(3);
    }
    MASK(4);
}

PROBE(together_conditions) {
    unsigned v = in[T];
    if (v & 1 || in[T + 1] & 1) MASK(0); else MASK(1);
    MASK(2);
    if (v & 2 && in[T + 2] & 1) MASK(3); else MASK(4);
    MASK(5);
    if (v & 4 || in[T + 3] & 1) MASK(6);
    MASK(7);
    switch (v % 4) { case 0: MASK(8); case 1: MASK(9); break; case 2: MASK(10); }
    MASK(11);
}
