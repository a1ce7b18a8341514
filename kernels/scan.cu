// The prefix sum, in two launches over the same chunks, a block for each. The
// first sums each chunk. The second scans it, starting from the sum of those
// before. A one-pass scan would read less, but its rounding depends on timing.
#include "reduce.cu"

template <class Sum> struct plus {
    __device__ static Sum gpunb_combine(Sum a, Sum b) { return a + b; }
};

// The V elements from `first` on, with zeros for those from `end` on.
template <int V, int Align, class T> __device__ gpunb_run<T, V, Align> load(const T* in, long long first, long long end) {
    if (first + V <= end) return ((const gpunb_run<T, V, Align>*)in)[first / V];
    gpunb_run<T, V, Align> run;
#pragma unroll
    for (int k = 0; k < V; k++) run.lane[k] = first + k < end ? in[first + k] : T();
    return run;
}

template <class T, class Sum, int Threads, int V, int Align>
__global__ void __launch_bounds__(Threads) sum_chunks(long long n, long long chunk, const T* in, void* sums) {
    const long long begin = blockIdx.x * chunk, end = min(begin + chunk, n);
    Sum sum = 0;
    for (long long first = begin + threadIdx.x * V; first < end; first += Threads * V) {
        const auto run = load<V, Align>(in, first, end);
#pragma unroll
        for (int k = 0; k < V; k++) sum += run.lane[k];
    }
    sum = gpunb_across_block<plus<Sum>, Threads>(sum);
    if (threadIdx.x == 0) ((Sum*)sums)[blockIdx.x] = sum;
}

// A thread writes only the elements that it has read, so out may be in.
template <class T, class Sum, int Threads, int V, int Align>
__global__ void __launch_bounds__(Threads) scan_chunks(long long n, long long chunk, const T* in, const void* sums, T* out) {
    __shared__ Sum earlier, ofWarp[2][Threads / 32]; // two, so that a tile needs one barrier
    Sum carry = 0;
    for (unsigned block = threadIdx.x; block < blockIdx.x; block += Threads) carry += ((const Sum*)sums)[block];
    carry = gpunb_across_block<plus<Sum>, Threads>(carry);
    if (threadIdx.x == 0) earlier = carry;
    __syncthreads();
    carry = earlier;

    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const long long begin = blockIdx.x * chunk, end = min(begin + chunk, n);
    int side = 0;
    for (long long tile = begin; tile < end; tile += Threads * V, side ^= 1) {
        const long long first = tile + threadIdx.x * V;
        auto run = load<V, Align>(in, first, end);
        Sum through = 0; // the sum of the warp's runs up to and including this one
#pragma unroll
        for (int k = 0; k < V; k++) through += run.lane[k];
#pragma unroll
        for (int distance = 1; distance < 32; distance *= 2) {
            const Sum other = __shfl_up_sync(~0u, through, distance);
            if (lane >= distance) through += other;
        }
        if (lane == 31) ofWarp[side][warp] = through;
        const Sum before = __shfl_up_sync(~0u, through, 1);
        __syncthreads();

        Sum sum = 0;
#pragma unroll
        for (int w = 0; w < Threads / 32; w++) {
            if (w == warp) sum = carry;
            carry += ofWarp[side][w];
        }
        if (lane > 0) sum += before;
#pragma unroll
        for (int k = 0; k < V; k++) run.lane[k] = sum += run.lane[k];
        if (first + V <= end) {
            ((gpunb_run<T, V, Align>*)out)[first / V] = run;
        } else {
#pragma unroll
            for (int k = 0; k < V; k++)
                if (first + k < end) out[first + k] = run.lane[k];
        }
    }
}
