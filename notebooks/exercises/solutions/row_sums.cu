__global__ void row_sums(int rows, const float* x, float* sums) {
    __shared__ float tile[64][33];  // each row starts one bank after the last
    int first = blockIdx.x * 64, t = threadIdx.x;
    for (int k = t; k < 64 * 32; k += 64)
        if (first + k / 32 < rows) tile[k / 32][k % 32] = x[first * 32 + k];
    __syncthreads();
    if (first + t < rows) {
        float sum = 0;
        for (int col = 0; col < 32; col++) sum += tile[t][col];
        sums[first + t] = sum;
    }
}
