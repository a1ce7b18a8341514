__global__ void naive(int n, const float* in, float* out) {
    int x = blockIdx.x * 32 + threadIdx.x, y0 = blockIdx.y * 32;
    for (int y = y0 + threadIdx.y; y < y0 + 32; y += blockDim.y) {
        float v = in[y*n + x];
        out[x*n + y] = v;
    }
}
