#define EACH(i) for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
typedef unsigned long long u64;

__global__ void in_register(float* x, double* sum, u64* count, size_t n) {
    double s = 0;
    for (size_t i = 0; i < n; i++) s += abs(x[i]);
    *sum += s;
    *count += n;
}

__global__ void atomics(float* x, double* sum, u64* count, size_t n) {
    EACH(i) {
        atomicAdd(sum, abs(x[i]));
        atomicAdd(count, 1);
    }
}

__global__ void tree(float* x, double* sum, u64* count, size_t n) {
    __shared__ double part[256];  // blocks of 256 threads
    int t = threadIdx.x;
    double s = 0;
    EACH(i) s += abs(x[i]);
    part[t] = s;
    for (int half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (t < half) part[t] += part[t + half];
    }
    if (t == 0) atomicAdd(sum, part[0]);
    if (t == 0 && blockIdx.x == 0) *count += n;
}

__device__ double warp_sum(double s) {
    for (int half = 16; half > 0; half /= 2) s += __shfl_down_sync(~0u, s, half);
    return s;  // in lane 0
}

__global__ void shuffle(float* x, double* sum, u64* count, size_t n) {
    __shared__ double part[32];  // one for each warp
    int t = threadIdx.x;
    double s = 0;
    EACH(i) s += abs(x[i]);
    s = warp_sum(s);
    if (t % 32 == 0) part[t / 32] = s;
    __syncthreads();
    if (t < 32) s = warp_sum(t < blockDim.x / 32 ? part[t] : 0);
    if (t == 0) atomicAdd(sum, s);
    if (t == 0 && blockIdx.x == 0) *count += n;
}
