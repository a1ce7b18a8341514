__global__ void tiled(int n, const float* in, float* out) {
    __shared__ float tile[32][32 + PAD];
    int x = threadIdx.x, x0 = blockIdx.x * 32, y0 = blockIdx.y * 32;
    for (int y = threadIdx.y; y < 32; y += blockDim.y)
        tile[y][x] = in[(y0 + y)*n + x0 + x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += blockDim.y)
        out[(x0 + y)*n + y0 + x] = tile[x][y];
}
