// Kernels that use global memory in many ways. Each takes the same arguments and
// states its launch before it: blocks along x and y, then threads along x and y.
// n is 65536; in and out hold 8n floats, and index holds n numbers below n.
#define ARGS const float* in, float* out, const int* index, int n
#define I (blockIdx.x * blockDim.x + threadIdx.x)
#define X I
#define Y (blockIdx.y * blockDim.y + threadIdx.y)
#define STEP (gridDim.x * blockDim.x)
const int W = 256;

// launch 256x1 256x1
__global__ void add(ARGS) { if (I < n) out[I] += in[I]; }

// launch 656x1 100x1
__global__ void partial_warps(ARGS) { if (I < n - 7) out[I] = 2 * in[I]; }

// launch 24x1 128x1
__global__ void grid_stride(ARGS) { for (int i = I; i < n; i += STEP) out[i] += in[i]; }

// launch 256x1 256x1
__global__ void offset(ARGS) { out[I + 3] = in[I + 1]; }

// launch 256x1 256x1
__global__ void stride_two(ARGS) { out[2 * I] = in[2 * I]; }

// launch 64x1 256x1
__global__ void stride_thirty_two(ARGS) { out[I] = in[32 * I]; }

// launch 256x1 256x1
__global__ void reversed(ARGS) { out[n - 1 - I] = in[I ^ 21]; }

// launch 256x1 256x1
__global__ void broadcast(ARGS) { out[I] = in[0] + in[I / 32] * in[I / 4]; }

// launch 256x1 256x1
__global__ void gather(ARGS) { out[I] = in[index[I]]; }

// launch 256x1 256x1
__global__ void scatter(ARGS) { out[index[I]] = 1; }

// launch 8x1 128x1
__global__ void chunks(ARGS) {
    int each = n / STEP;
    for (int i = I * each; i < (I + 1) * each; i++) out[i] = in[i] + 1;
}

// launch 256x1 256x1
__global__ void vectors(ARGS) {
    float4 v = ((const float4*)in)[I];
    ((float2*)out)[I] = make_float2(v.x + v.y, v.z * v.w);
}

// launch 128x1 256x1
__global__ void strided_vectors(ARGS) { ((float4*)out)[3 * I] = ((const float4*)in)[2 * I]; }

// launch 256x1 256x1
__global__ void broadcast_vectors(ARGS) { ((float4*)out)[I] = ((const float4*)in)[I % 4 + blockIdx.x]; }

// launch 256x1 256x1
__global__ void doubles(ARGS) { ((double*)out)[I] = ((const double*)in)[I] + ((const double*)in)[I % 16]; }

// launch 256x1 256x1
__global__ void bytes(ARGS) { ((unsigned char*)out)[I] = ((const unsigned char*)in)[3 * I] + ((const short*)in)[I]; }

struct Particle { float x, y, z, vx, vy, vz; };

// launch 256x1 256x1
__global__ void structs(ARGS) {
    Particle* p = (Particle*)out + I;
    p->x += p->vx, p->y += p->vy, p->z += p->vz;
}

// launch 256x1 256x1
__global__ void restricted(const float* __restrict__ in, float* __restrict__ out, const int* index, int n) {
    out[I] = in[4 * I] + in[4 * I + 1] + in[4 * I + 2] + in[4 * I + 3];
}

// launch 8x32 32x8
__global__ void transpose_naive(ARGS) { out[X * W + Y] = in[Y * W + X]; }

// launch 32x32 8x8
__global__ void narrow_blocks(ARGS) { out[Y * W + X] = in[Y * W + X]; }

// launch 16x16 16x16
__global__ void stencil(ARGS) {
    int x = X, y = Y, i = y * W + x;
    if (x > 0 && y > 0 && x < W - 1 && y < W - 1) out[i] = in[i - 1] + in[i + 1] + in[i - W] + in[i + W] - 4 * in[i];
}

// launch 256x1 256x1
__global__ void convolve(ARGS) {
    float sum = 0;
    for (int k = 0; k < n / 7000; k++) sum += in[I + k] * in[n + k];
    out[I] = sum;
}

// launch 6x6 16x16
__global__ void matmul_naive(ARGS) {
    int m = n / 720;
    if (X >= m || Y >= m) return;
    float sum = 0;
    for (int k = 0; k < m; k++) sum += in[Y * m + k] * in[n + k * m + X];
    out[Y * m + X] = sum;
}

// launch 4x1 64x1
__global__ void rows_accumulated(ARGS) {
    int m = n / 2000, v = I * m;
    for (int i = 0; i < m; i++) {
        out[v + i] = 0;
        for (int j = 0; j < m; j++) out[v + i] += in[n + i * m + j] * in[v + j];
    }
}

// launch 1x1 1x1
__global__ void serial(ARGS) { for (int i = 0; i < n / 16; i++) *out += fabsf(in[i]); }

// launch 2x1 128x1
__global__ void triangular(ARGS) {
    float sum = 0;
    for (int j = 0; j <= I; j++) sum += in[j * W + I];
    out[I] = sum;
}

// launch 256x1 256x1
__global__ void odd_and_even(ARGS) {
    if (I % 2) out[I] = cosf(in[I]);
    else out[n + I / 2] = sqrtf(in[2 * n + I]) + in[I];
}

// launch 256x1 256x1
__global__ void threshold(ARGS) { if (in[I] > 0.9f) out[I] = in[n + I]; }

// launch 256x1 256x1
__global__ void rare(ARGS) { if (index[I] < 200) out[I] = 1; }

// launch 16x1 256x1
__global__ void search(ARGS) {
    int lo = 0, hi = n;
    while (lo < hi) {
        int mid = (lo + hi) / 2;
        if (in[mid] < in[I]) lo = mid + 1; else hi = mid;
    }
    out[I] = lo;
}

// launch 16x1 256x1
__global__ void sparse_rows(ARGS) {
    float sum = 0;
    for (int k = 8 * I; k < 8 * I + index[I] % 9; k++) sum += in[k] * in[index[k]];
    out[I] = sum;
}

// launch 256x1 256x1
__global__ void histogram_global(ARGS) { atomicAdd(&out[index[I] % 64], in[I]); }

// launch 32x1 256x1
__global__ void local_array(ARGS) {
    float a[16];
    for (int k = 0; k < 16; k++) a[k] = in[I + k * STEP];
    out[I] = a[index[I] % 16];
}

// launch 64x1 256x1
__global__ void warp_rows(ARGS) {
    int row = I / 32, lane = I % 32, width = n / 500;
    float top = 0;
    for (int j = lane; j < width; j += 32) top = fmaxf(top, in[row * width + j]);
    for (int d = 16; d > 0; d /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, d));
    for (int j = lane; j < width; j += 32) out[row * width + j] = expf(in[row * width + j] - top);
}

// launch 8x8 16x16
__global__ void blur_clamped(ARGS) {
    float sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) sum += in[min(max((int)Y + dy, 0), 127) * 128 + min(max((int)X + dx, 0), 127)];
    out[Y * 128 + X] = sum / 9;
}

// launch 16x1 256x1
__global__ void chase(ARGS) {
    int at = I;
    while (at % 5 != 0 && at > 100) at = index[at] % at;
    out[I] = at;
}
