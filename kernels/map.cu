// The kernel behind Map. The user's statements follow this text, as the body of
// gpunb_statements. Names have a prefix so that the user may choose any other.

// V neighbouring elements, moved by one instruction.
template <class T, int V> struct alignas(sizeof(T) * V) gpunb_pack { T lane[V]; };

// An operand while a thread works on one pack. A number is the same in every
// lane, a const pointer is loaded, and any other pointer is stored as well. The
// compiler drops the load of an array that the statements only assign to.
template <class T, int V> struct gpunb_held {
    T value;
    __device__ gpunb_held(T v, long long) : value(v) {}
    __device__ T at(int) const { return value; }
    __device__ void store() const {}
};
template <class T, int V> struct gpunb_held<const T*, V> {
    gpunb_pack<T, V> pack;
    __device__ gpunb_held(const T* p, long long first) : pack(*(const gpunb_pack<T, V>*)(p + first)) {}
    __device__ T at(int k) const { return pack.lane[k]; }
    __device__ void store() const {}
};
template <class T, int V> struct gpunb_held<T*, V> {
    gpunb_pack<T, V>* place;
    gpunb_pack<T, V> pack;
    __device__ gpunb_held(T* p, long long first) : place((gpunb_pack<T, V>*)(p + first)), pack(*place) {}
    __device__ T& at(int k) { return pack.lane[k]; }
    __device__ void store() const { *place = pack; }
};

template <class Body, int V, class... Held> __device__ __forceinline__ void gpunb_apply(long long first, Held... held) {
#pragma unroll
    for (int k = 0; k < V; k++) Body::gpunb_run(first + k, held.at(k)...);
    (held.store(), ...);
}

// One pack a thread. A grid that covers the array is 4 to 6% faster on an H100
// than a resident one that strides, and 2^31 blocks cover any card's memory.
// The thread after the last whole pack takes the elements that are left.
template <class Body, int V, class... Operand> __global__ void gpunb_map(long long n, Operand... operand) {
    long long first = ((long long)blockIdx.x * blockDim.x + threadIdx.x) * V;
    if (first + V <= n) {
        gpunb_apply<Body, V>(first, gpunb_held<Operand, V>(operand, first)...);
    } else if (V > 1) {
#pragma unroll 1
        for (; first < n; first++) gpunb_apply<Body, 1>(first, gpunb_held<Operand, 1>(operand, first)...);
    }
}

// Element i of the random sequence for a seed: SplitMix64, whose state is a
// counter, so that any element can be had alone. It is all integer arithmetic,
// and so the same on every device.
__device__ inline unsigned long long gpunb_mix(unsigned long long z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ull;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebull;
    return z ^ (z >> 31);
}
__device__ inline unsigned long long gpunb_random(unsigned long long seed, long long i) {
    return gpunb_mix(gpunb_mix(seed) + (i + 1) * 0x9e3779b97f4a7c15ull);
}
__device__ inline float gpunb_uniform_float(unsigned long long seed, long long i) {
    return (unsigned)(gpunb_random(seed, i) >> 40) * 0x1p-24f;
}
__device__ inline double gpunb_uniform_double(unsigned long long seed, long long i) {
    return (gpunb_random(seed, i) >> 11) * 0x1p-53;
}
