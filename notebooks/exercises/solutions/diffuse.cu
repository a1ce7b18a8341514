__global__ void diffuse(int steps, const float* x, float* y) {
    __shared__ float ring[256];
    int n = blockDim.x, i = threadIdx.x;
    ring[i] = x[i];
    for (int step = 0; step < steps; step++) {
        __syncthreads();  // all have written
        float next = 0.25f * ring[(i + n - 1) % n] + 0.5f * ring[i] + 0.25f * ring[(i + 1) % n];
        __syncthreads();  // all have read
        ring[i] = next;
    }
    y[i] = ring[i];
}
