// The stride loop as a range, whose last element is worked out first, in 64 bits.
__global__ void add_range(long long n, const float* x, float* y) {
    long long first = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    long long stride = (long long)blockDim.x * gridDim.x;
    if (first >= n) return;
    long long last = n - 1 - (n - 1 - first) % stride;
    for (long long i = first; i != last + stride; i += stride)
        y[i] += x[i];
}
