enum Spelling { STD_ABS, ABS, IF, TERNARY, NONE };

template <Spelling s>
__global__ void serial(float* x, double* sum, size_t* count, size_t n) {
    for (size_t i = 0; i < n; i++) {
        if (s == STD_ABS) *sum += std::abs(x[i]);
        if (s == ABS)     *sum += abs(x[i]);
        if (s == IF)      { if (x[i] < 0) *sum += x[i] * -1; else *sum += x[i]; }
        if (s == TERNARY) *sum += x[i] < 0 ? -x[i] : x[i];
        if (s == NONE)    *sum += x[i];
        *count += 1;
    }
}

__global__ void scale(float* x, double* sum, size_t* count, size_t n) {
    float factor = *count / *sum;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        x[i] *= factor;
}
