constexpr int TILE = 16;

__global__ void matmul(int m, int n, int k, const float* a, const float* b, float* c) {
    __shared__ float ta[TILE][TILE], tb[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
    float sum = 0;
    for (int p = 0; p < k; p += TILE) {
        ta[ty][tx] = row < m && p + tx < k ? a[row * k + p + tx] : 0.0f;
        tb[ty][tx] = p + ty < k && col < n ? b[(p + ty) * n + col] : 0.0f;
        __syncthreads();  // loaded
        for (int q = 0; q < TILE; q++) sum += ta[ty][q] * tb[q][tx];
        __syncthreads();  // used
    }
    if (row < m && col < n) c[row * n + col] = sum;
}
