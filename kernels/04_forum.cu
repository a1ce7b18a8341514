__global__ void in_memory(float* F, float* A, float* B, float* T, int M, int N) {
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= N) return;
    for (int i = 0; i < M; i++) {
        T[r*M + i] = 0;
        for (int j = 0; j < M; j++)
            T[r*M + i] += F[r*M + j] * B[i*M + j];
    }
    for (int i = 0; i < M; i++)
        F[r*M + i] *= A[i] / T[r*M + i];
}

__global__ void in_register(float* F, float* A, float* B, float* T, int M, int N) {
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= N) return;
    for (int i = 0; i < M; i++) {
        float sum = 0;
        for (int j = 0; j < M; j++)
            sum += F[r*M + j] * B[i*M + j];
        T[r*M + i] = sum;
    }
    for (int i = 0; i < M; i++)
        F[r*M + i] *= A[i] / T[r*M + i];
}
