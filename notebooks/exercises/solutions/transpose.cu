__global__ void transpose(int rows, int cols, const float* x, float* y) {
    __shared__ float tile[32][33];  // the next exercise explains the 33
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * 32 + ty, col = blockIdx.x * 32 + tx;
    if (row < rows && col < cols) tile[ty][tx] = x[row * cols + col];
    __syncthreads();
    row = blockIdx.y * 32 + tx, col = blockIdx.x * 32 + ty;
    if (row < rows && col < cols) y[col * rows + row] = tile[tx][ty];
}
