constexpr int BLOCK = 128, RADIUS = 8;

__global__ void blur(int n, const float* x, float* y) {
    __shared__ float tile[BLOCK + 2 * RADIUS];
    int start = blockIdx.x * BLOCK, t = threadIdx.x;
    for (int k = t; k < BLOCK + 2 * RADIUS; k += BLOCK) {
        int from = start + k - RADIUS;
        tile[k] = from >= 0 && from < n ? x[from] : 0.0f;
    }
    __syncthreads();
    float sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++) sum += tile[t + k];
    if (start + t < n) y[start + t] = sum / (2 * RADIUS + 1);
}
