// One load and one store, with k cosines of each element between them.
__global__ void repeat_cos(int quads, int k, float4* x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= quads) return;
    float4 v = x[i];
    for (int j = 0; j < k; j++)
        v = make_float4(cosf(v.x), cosf(v.y), cosf(v.z), cosf(v.w));
    x[i] = v;
}
