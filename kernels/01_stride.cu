// Each thread starts at its own element, and hops by the size of the whole grid.
__global__ void add_stride(int n, const float* x, float* y) {
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = blockDim.x * gridDim.x;
    for (int i = first; i < n; i += stride)
        y[i] += x[i];
}
