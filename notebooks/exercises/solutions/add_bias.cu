__global__ void add_bias(int rows, int cols, const float* x, const float* bias, float* y) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols) y[row * cols + col] = x[row * cols + col] + bias[col];
}
