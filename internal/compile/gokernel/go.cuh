// Go's types and operators in CUDA C++. Every translated kernel includes this.
#pragma once

typedef signed char int8;
typedef short int16;
typedef int int32;
typedef long long int64;
typedef unsigned char uint8;
typedef unsigned short uint16;
typedef unsigned int uint32;
typedef unsigned long long uint64;

// Check builds without optimisation, and always gets the checks.
#if defined(GO_UNCHECKED) && !defined(__CUDACC_DEBUG__)
#define GO_CHECK(ok, ...)
#else
#define GO_CHECK(ok, ...) if (!(ok)) go::fail(__VA_ARGS__)
#endif

#define GO_INLINE __device__ __forceinline__
// The caller's place, as the last parameters of a function.
#define GO_HERE const char* file = __builtin_FILE(), int line = __builtin_LINE()

// What a thread that panics leaves in the host's memory. See internal/engine/gopanic.go.
struct go_panic {
    int64 values[2];
    int32 line, block[3], thread[3], done;
    char file[208], format[256];
};
__device__ go_panic* go_report; // null in the emulator
__device__ int go_panics;

namespace go {

GO_INLINE void put(volatile char* to, const char* text, int room) {
#pragma unroll 1
    for (int i = 0; i < room - 1 && text[i]; i++) to[i] = text[i];
}

// fail ends the launch. The format has a %d for each value that it uses.
[[noreturn]] __device__ __noinline__ void fail(const char* file, int line, const char* format, int64 a = 0, int64 b = 0) {
    if (volatile go_panic* r = go_report) {
        if (atomicExch(&go_panics, 1) == 0) {
            r->values[0] = a, r->values[1] = b, r->line = line;
            r->block[0] = blockIdx.x, r->block[1] = blockIdx.y, r->block[2] = blockIdx.z;
            r->thread[0] = threadIdx.x, r->thread[1] = threadIdx.y, r->thread[2] = threadIdx.z;
            put(r->file, file, sizeof r->file);
            put(r->format, format, sizeof r->format);
            __threadfence_system();
            r->done = 1;
            __threadfence_system();
            __trap();
        }
        asm volatile("exit;"); // a second trap could cut the report short
    }
    // The emulator knows a panic from a failed assert by the line's top bit.
    __assertfail(format, file, line | 1u << 31, (const char*)a, b);
    __builtin_unreachable();
}

[[noreturn]] GO_INLINE void panic(const char* format, GO_HERE) { fail(file, line, format); }

struct Thread {};

template <class A, class B> struct pair { A r0; B r1; };

// index is a subscript and the line that it stands on.
struct index {
    int64 i;
    const char* file;
    int line;
    GO_INLINE index(int64 i, GO_HERE) : i(i), file(file), line(line) {}
};

template <class T> struct slice {
    T* ptr;
    int64 len, cap;

    GO_INLINE T& operator[](const index& at) const {
        GO_CHECK(uint64(at.i) < uint64(len), at.file, at.line, "index out of range [%d] with length %d", at.i, len);
        return ptr[at.i];
    }
    // s[lo:hi]
    GO_INLINE slice sub(int64 lo, int64 hi, GO_HERE) const {
        GO_CHECK(uint64(hi) <= uint64(cap), file, line, "slice bounds out of range [:%d] with capacity %d", hi, cap);
        GO_CHECK(uint64(lo) <= uint64(hi), file, line, "slice bounds out of range [%d:%d]", lo, hi);
        return {ptr + lo, hi - lo, cap - lo};
    }
    // s[lo:]
    GO_INLINE slice from(int64 lo, GO_HERE) const { return sub(lo, len, file, line); }
    // s[lo:hi:most]
    GO_INLINE slice sub3(int64 lo, int64 hi, int64 most, GO_HERE) const {
        GO_CHECK(uint64(most) <= uint64(cap), file, line, "slice bounds out of range [::%d] with capacity %d", most, cap);
        return slice{ptr, most, most}.sub(lo, hi, file, line);
    }
};

// array is a value, as in Go: assigning it copies it.
template <class T, int64 N> struct array {
    T e[N];

    GO_INLINE T& operator[](const index& at) {
        GO_CHECK(uint64(at.i) < uint64(N), at.file, at.line, "index out of range [%d] with length %d", at.i, N);
        return e[at.i];
    }
    GO_INLINE slice<T> all() { return {e, N, N}; }
};

template <class T, int64 N> GO_INLINE bool operator==(const array<T, N>& a, const array<T, N>& b) {
    for (int64 i = 0; i < N; i++)
        if (!(a.e[i] == b.e[i])) return false;
    return true;
}

template <class T> GO_INLINE T& deref(T* p, GO_HERE) {
    GO_CHECK(p != nullptr, file, line, "nil pointer dereference");
    return *p;
}

template <int64 N, class T> GO_INLINE array<T, N>* as_array(const slice<T>& s, GO_HERE) {
    GO_CHECK(s.len >= N, file, line, "cannot convert a slice with length %d to an array with length %d", s.len, N);
    return (array<T, N>*)s.ptr;
}

template <class T> GO_INLINE int64 copy(slice<T> to, slice<T> from) {
    int64 n = to.len < from.len ? to.len : from.len;
    if (uint64(to.ptr) < uint64(from.ptr))
        for (int64 i = 0; i < n; i++) to.ptr[i] = from.ptr[i];
    else
        for (int64 i = n; i-- > 0;) to.ptr[i] = from.ptr[i];
    return n;
}

template <class T> GO_INLINE void clear(slice<T> s) {
    for (int64 i = 0; i < s.len; i++) s.ptr[i] = T{};
}

// Integers. C++ leaves undefined the lowest number over -1, and a shift by the width or more.

template <class T> constexpr bool is_signed = T(-1) < T(0);
template <class T> constexpr int width = 8 * sizeof(T);
template <int Bytes> struct word_of { typedef uint32 type; };
template <> struct word_of<8> { typedef uint64 type; };
template <class T> using word = typename word_of<sizeof(T)>::type;

// apart returns x, and keeps the operation that made it from being merged with the next. NVIDIA's assembler gets some mergers wrong: see docs/emulator.md.
template <class T> GO_INLINE T apart(T x) {
    if (sizeof x == 8) return x;
    uint32 same;
    asm("prmt.b32 %0, %1, 0, 0x3210;" : "=r"(same) : "r"(uint32(x)));
    return T(same);
}

// wrap16 keeps the compiler from seeing that 16 bits would do. A bfe in its place is itself merged wrongly, with a conversion to float.
GO_INLINE int16 wrap16(uint32 x) { return apart(x); }

template <class T> GO_INLINE T div(T a, T b, GO_HERE) {
    GO_CHECK(b != 0, file, line, "integer divide by zero");
    return is_signed<T> && b == T(-1) ? T(apart(0 - word<T>(a))) : T(a / b);
}

template <class T> GO_INLINE T rem(T a, T b, GO_HERE) {
    GO_CHECK(b != 0, file, line, "integer divide by zero");
    return is_signed<T> && b == T(-1) ? T(0) : T(a % b);
}

template <class T, class N> GO_INLINE T shl(T a, N n, GO_HERE) {
    GO_CHECK(n >= 0, file, line, "negative shift amount %d", n);
    return word<N>(n) < width<T> ? T(word<T>(a) << n) : T(0);
}

template <class T, class N> GO_INLINE T shr(T a, N n, GO_HERE) {
    GO_CHECK(n >= 0, file, line, "negative shift amount %d", n);
    return word<N>(n) < width<T> ? T(a >> n) : is_signed<T> ? T(a >> (width<T> - 1)) : T(0);
}

template <class T> GO_INLINE T min(T a, T b) { return apart(a < b ? a : b); }
template <class T> GO_INLINE T max(T a, T b) { return apart(a > b ? a : b); }

// Floats. Go's min and max give NaN if either operand is one, and put -0 below 0. The compiler folds fmin without regard to that.

template <class T> GO_INLINE T least(T a, T b) { return a != a || a < b || a == b && signbit(a) ? a : b; }
template <class T> GO_INLINE T greatest(T a, T b) { return a != a || a > b || a == b && signbit(b) ? a : b; }
template <> GO_INLINE float min(float a, float b) { return least(a, b); }
template <> GO_INLINE float max(float a, float b) { return greatest(a, b); }
template <> GO_INLINE double min(double a, double b) { return least(a, b); }
template <> GO_INLINE double max(double a, double b) { return greatest(a, b); }

// A conversion rounds, so a product that passes through one is not fused with a later sum.
GO_INLINE float rounded(float x) { return __fmul_rn(x, 1); }
GO_INLINE double rounded(double x) { return __dmul_rn(x, 1); }

// Package math.

GO_INLINE double inf(int64 sign) { return __longlong_as_double(sign >= 0 ? 0x7ff0000000000000ull : 0xfff0000000000000ull); }
GO_INLINE bool is_inf(double x, int64 sign) { return isinf(x) && (sign == 0 || (sign > 0) == (x > 0)); }
GO_INLINE double math_min(double a, double b) { return is_inf(a, -1) || is_inf(b, -1) ? inf(-1) : min(a, b); }
GO_INLINE double math_max(double a, double b) { return is_inf(a, 1) || is_inf(b, 1) ? inf(1) : max(a, b); }
GO_INLINE double dim(double a, double b) { return a - b <= 0 ? 0 : a - b; }
GO_INLINE double next_after(double a, double b) { return a == b ? a : nextafter(a, b); }
GO_INLINE double ldexp(double x, int64 e) { return ::ldexp(x, int(max<int64>(-4096, min<int64>(e, 4096)))); }
GO_INLINE pair<double, double> sincos(double x) { return {sin(x), cos(x)}; }
GO_INLINE pair<double, double> modf(double x) { return {trunc(x), copysign(x - trunc(x), x)}; }
GO_INLINE pair<double, int64> frexp(double x) {
    int e = 0;
    double fraction = ::frexp(x, &e);
    return {fraction, isfinite(x) ? e : 0};
}

// Package math/bits.

template <class T> GO_INLINE int64 bit_len(T x) { return sizeof x == 8 ? 64 - __clzll(x) : 32 - __clz(x); }
template <class T> GO_INLINE int64 leading_zeros(T x) { return width<T> - bit_len(x); }
template <class T> GO_INLINE int64 trailing_zeros(T x) { return x == 0 ? width<T> : (sizeof x == 8 ? __ffsll(x) : __ffs(x)) - 1; }
template <class T> GO_INLINE int64 ones_count(T x) { return sizeof x == 8 ? __popcll(x) : __popc(x); }
template <class T> GO_INLINE T reverse(T x) { return T(__brevll(x) >> (64 - width<T>)); }
template <class T> GO_INLINE T reverse_bytes(T x) {
    uint64 all = uint64(__byte_perm(uint32(x), 0, 0x0123)) << 32 | __byte_perm(uint32(uint64(x) >> 32), 0, 0x0123);
    return T(all >> (64 - width<T>));
}
template <class T> GO_INLINE T rotate_left(T x, int64 k) {
    uint32 n = uint32(k) & (width<T> - 1);
    return T(word<T>(x) << n | word<T>(x) >> ((0 - n) & (width<T> - 1)));
}
template <class T> GO_INLINE pair<T, T> add_carry(T x, T y, T carry) {
    T sum = x + y + carry;
    return {sum, T((x & y | (x | y) & ~sum) >> (width<T> - 1))};
}
template <class T> GO_INLINE pair<T, T> sub_borrow(T x, T y, T borrow) {
    T rest = x - y - borrow;
    return {rest, T((~x & y | ~(x ^ y) & rest) >> (width<T> - 1))};
}
template <class T> GO_INLINE pair<T, T> mul_wide(T x, T y) { return {T(sizeof x == 8 ? __umul64hi(x, y) : __umulhi(x, y)), T(x * y)}; }
template <class T> GO_INLINE pair<T, T> div_wide(T hi, T lo, T y, GO_HERE) {
    GO_CHECK(y != 0, file, line, "integer divide by zero");
    GO_CHECK(hi < y, file, line, "integer overflow");
    if constexpr (sizeof y == 4) {
        uint64 x = uint64(hi) << 32 | lo;
        return {T(x / y), T(x % y)};
    } else { // Long division in digits of 32 bits. With the divisor's top bit set, a guess from its first digit is at most 2 too large.
        int up = __clzll(y);
        uint64 rest = hi << up | lo >> 1 >> (63 - up), quotient = 0;
        y <<= up, lo <<= up;
        for (int i = 0; i < 2; i++, lo <<= 32) {
            uint64 digit = min(rest / (y >> 32), 0xffffffffull), high = rest >> 32, low = rest << 32 | lo >> 32;
            while (__umul64hi(digit, y) > high || __umul64hi(digit, y) == high && digit * y > low) digit--;
            rest = low - digit * y, quotient = quotient << 32 | digit;
        }
        return {quotient, rest >> up};
    }
}
template <class T> GO_INLINE T rem_wide(T hi, T lo, T y, GO_HERE) { return div_wide(rem(hi, y, file, line), lo, y, file, line).r1; }

// Package gpu.

#define GO_SHARED(name, n, ...) [] { __shared__ __align__(16) __VA_ARGS__ name[n]; return go::slice<__VA_ARGS__>{name, n, n}; }()

#define GO_DYNAMIC_SHARED(name, ...) [] { extern __shared__ __align__(16) __VA_ARGS__ name##_shared[]; return name##_shared; }()

GO_INLINE uint32 dynamic_bytes() {
    uint32 bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    return bytes;
}

template <class T> GO_INLINE slice<T> dynamic_shared(T* memory, int64 n, GO_HERE) {
    uint32 bytes = dynamic_bytes();
    GO_CHECK(uint64(n) <= bytes / sizeof(T), file, line, "gpu.Shared needs %d bytes, but the launch's Config.Shared is %d", uint64(n) * sizeof(T), bytes);
    return {memory, n, n};
}

GO_INLINE int64 lane() {
    uint32 n;
    asm("mov.u32 %0, %%laneid;" : "=r"(n));
    return n;
}

// may_part follows each call that recurses. NVIDIA's assembler assumes that a warp is still together after a call, which after
// recursion it may not be. It assumes nothing of a warp that could have slept, even if none ever does.
GO_INLINE void may_part() {
#if __CUDA_ARCH__ >= 700
    if (dynamic_bytes() == ~0u) __nanosleep(0);
#endif
}
template <class T> GO_INLINE T may_part(T result) { return may_part(), result; }

template <class To, class From> GO_INLINE To bits(From from) {
    union { From from; To to; } both = {from};
    return both.to;
}

template <class T> GO_INLINE T atomic_add(T* p, T v) { return atomicAdd(p, v); }
template <> GO_INLINE int64 atomic_add(int64* p, int64 v) { return atomicAdd((uint64*)p, v); }
template <class T> GO_INLINE T atomic_and(T* p, T v) { return atomicAnd((word<T>*)p, word<T>(v)); }
template <class T> GO_INLINE T atomic_or(T* p, T v) { return atomicOr((word<T>*)p, word<T>(v)); }
template <class T> GO_INLINE T atomic_xor(T* p, T v) { return atomicXor((word<T>*)p, word<T>(v)); }
template <class T> GO_INLINE T atomic_swap(T* p, T v) { return bits<T>(atomicExch((word<T>*)p, bits<word<T>>(v))); }
template <class T> GO_INLINE T atomic_cas(T* p, T expected, T v) { return atomicCAS((word<T>*)p, word<T>(expected), word<T>(v)); }
template <class T> GO_INLINE T atomic_load(T* p) { return *(volatile T*)p; }

template <class T> struct four_of { typedef float4 type; };
template <> struct four_of<int32> { typedef int4 type; };
template <> struct four_of<uint32> { typedef uint4 type; };

template <class T> GO_INLINE typename four_of<T>::type& four(const slice<T>& s, int64 i, const char* file, int line) {
    GO_CHECK(uint64(i) < uint64(s.len), file, line, "index out of range [%d] with length %d", i, s.len);
    GO_CHECK(i + 3 < s.len, file, line, "index out of range [%d] with length %d", i + 3, s.len);
    GO_CHECK((i & 3 | uint64(s.ptr) & 15) == 0, file, line, "the four elements from index %d do not start at a multiple of 4 in their array", i);
    return *(typename four_of<T>::type*)(s.ptr + i);
}

template <class T> GO_INLINE array<T, 4> load4(const slice<T>& s, int64 i, GO_HERE) {
    auto v = four(s, i, file, line);
    return {{v.x, v.y, v.z, v.w}};
}

template <class T> GO_INLINE void store4(const slice<T>& s, int64 i, array<T, 4> v, GO_HERE) {
    four(s, i, file, line) = {v.e[0], v.e[1], v.e[2], v.e[3]};
}

} // namespace go
