// A block takes a row, so a warp's threads lie side by side in it. Backwards is as good as forwards.
__global__ void mirror(int rows, int cols, const float* x, float* y) {
    for (int row = blockIdx.x; row < rows; row += gridDim.x)
        for (int col = threadIdx.x; col < cols; col += blockDim.x)
            y[row * cols + col] = x[row * cols + cols - 1 - col];
}
