__global__ void product_elements(float* F, float* A, float* B, float* T, int M, int N) {
    int i = blockIdx.x * 32 + threadIdx.x, r = blockIdx.y * 32 + threadIdx.y;
    if (i >= M) return;
    float sum = 0;
    for (int j = 0; j < M; j++)
        sum += F[r*M + j] * B[i*M + j];
    T[r*M + i] = sum;
}

__global__ void product_coalesced(float* F, float* A, float* Bt, float* T, int M, int N) {
    int i = blockIdx.x * 32 + threadIdx.x, r = blockIdx.y * 32 + threadIdx.y;
    if (i >= M) return;
    float sum = 0;
    for (int j = 0; j < M; j++)
        sum += F[r*M + j] * Bt[j*M + i];
    T[r*M + i] = sum;
}

__global__ void product_tiled(float* F, float* A, float* B, float* T, int M, int N) {
    __shared__ float f[32][32], b[32][33];  // 33 puts a column in 32 different banks
    int x = threadIdx.x, y = threadIdx.y;
    int i0 = blockIdx.x * 32, r = blockIdx.y * 32 + y;
    float sum = 0;
    for (int j = 0; j < M; j += 32) {
        f[y][x] = j + x < M ? F[r*M + j + x] : 0;
        b[y][x] = j + x < M && i0 + y < M ? B[(i0 + y)*M + j + x] : 0;
        __syncthreads();
        for (int k = 0; k < 32; k++)
            sum += f[y][k] * b[x][k];
        __syncthreads();
    }
    if (i0 + x < M) T[r*M + i0 + x] = sum;
}
