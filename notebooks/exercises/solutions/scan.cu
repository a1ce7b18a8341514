__global__ void scan(int n, const int* x, int* y) {
    __shared__ int sums[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    sums[t] = i < n ? x[i] : 0;
    for (int d = 1; d < 256; d *= 2) {
        __syncthreads();  // all have written
        int before = t >= d ? sums[t - d] : 0;
        __syncthreads();  // all have read
        sums[t] += before;
    }
    if (i < n) y[i] = sums[t];
}
