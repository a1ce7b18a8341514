__global__ void product_rows(float* F, float* A, float* B, float* T, int M, int N) {
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= N) return;
    for (int i = 0; i < M; i++) {
        float sum = 0;
        for (int j = 0; j < M; j++)
            sum += F[r*M + j] * B[i*M + j];
        T[r*M + i] = sum;
    }
}

__global__ void scale_columns(float* F, float* A, float* B, float* T, int M, int N) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= M) return;
    float a = A[i];
    for (int r = 0; r < N; r++)
        F[r*M + i] *= a / T[r*M + i];
}

__global__ void scale_elements(float* F, float* A, float* B, float* T, int M, int N) {
    int i = blockIdx.x * 32 + threadIdx.x, r = blockIdx.y * 32 + threadIdx.y;
    if (i < M) F[r*M + i] *= A[i] / T[r*M + i];
}
