// Lasts a known number of cycles, and touches no memory.
extern "C" __global__ void spin(long long cycles) {
    long long start = clock64();
    while (clock64() - start < cycles) {}
}

// y += x, four floats a thread.
extern "C" __global__ void add(int n, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n / 4) return;
    float4 a = ((const float4*)x)[i], b = ((float4*)y)[i];
    ((float4*)y)[i] = make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
}
