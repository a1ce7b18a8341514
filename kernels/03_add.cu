__global__ void add(int n, const float* x, float* y) {
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = blockDim.x * gridDim.x;
    for (int i = first; i < n; i += stride)
        y[i] += x[i];
}
