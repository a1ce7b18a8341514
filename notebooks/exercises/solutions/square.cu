__global__ void square(const float* x, float* y) {
    int i = threadIdx.x;
    y[i] = x[i] * x[i];
}
