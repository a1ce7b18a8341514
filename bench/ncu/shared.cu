// Kernels that use shared memory in many ways, under the conventions of global.cu.
#define T threadIdx.x

template <int pad> __device__ void transpose(const float* in, float* out) {
    __shared__ float tile[32][32 + pad];
    for (int y = threadIdx.y; y < 32; y += 8) tile[y][T] = in[(blockIdx.y * 32 + y) * W + X];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8) out[(blockIdx.x * 32 + y) * W + blockIdx.y * 32 + T] = tile[T][y];
}

// launch 8x8 32x8
__global__ void transpose_tiled(ARGS) { transpose<0>(in, out); }

// launch 8x8 32x8
__global__ void transpose_padded(ARGS) { transpose<1>(in, out); }

// launch 16x16 16x16
__global__ void transpose_sixteen(ARGS) {
    __shared__ float tile[16][17];
    tile[threadIdx.y][T] = in[Y * W + X];
    __syncthreads();
    out[(blockIdx.x * 16 + threadIdx.y) * W + blockIdx.y * 16 + T] = tile[T][threadIdx.y];
}

// launch 6x6 16x16
__global__ void matmul_tiled(ARGS) {
    __shared__ float a[16][16], b[16][16];
    float sum = 0;
    for (int t = 0; t < 96; t += 16) {
        a[threadIdx.y][T] = in[Y * 96 + t + T];
        b[threadIdx.y][T] = in[n + (t + threadIdx.y) * 96 + X];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += a[threadIdx.y][k] * b[k][T];
        __syncthreads();
    }
    out[Y * 96 + X] = sum;
}

// launch 3x3 32x32
__global__ void matmul_transposed(ARGS) {
    __shared__ float a[32][32], b[32][32];
    float sum = 0;
    for (int t = 0; t < 96; t += 32) {
        a[threadIdx.y][T] = in[Y * 96 + t + T];
        b[threadIdx.y][T] = in[n + (blockIdx.x * 32 + threadIdx.y) * 96 + t + T];
        __syncthreads();
        for (int k = 0; k < 32; k++) sum += a[threadIdx.y][k] * b[T][k];
        __syncthreads();
    }
    out[Y * 96 + X] = sum;
}

// launch 64x1 256x1
__global__ void reduce_modulo(ARGS) {
    __shared__ float s[256];
    s[T] = in[I];
    for (int d = 1; d < blockDim.x; d *= 2) {
        __syncthreads();
        if (T % (2 * d) == 0) s[T] += s[T + d];
    }
    if (T == 0) out[blockIdx.x] = s[0];
}

// launch 64x1 256x1
__global__ void reduce_interleaved(ARGS) {
    __shared__ float s[256];
    s[T] = in[I];
    for (int d = 1; d < blockDim.x; d *= 2) {
        __syncthreads();
        if (2 * d * T < blockDim.x) s[2 * d * T] += s[2 * d * T + d];
    }
    if (T == 0) out[blockIdx.x] = s[0];
}

// launch 64x1 256x1
__global__ void reduce_tree(ARGS) {
    __shared__ double s[256];
    s[T] = in[I];
    for (int d = blockDim.x / 2; d > 0; d /= 2) {
        __syncthreads();
        if (T < d) s[T] += s[T + d];
    }
    if (T == 0) out[blockIdx.x] = s[0];
}

// launch 16x1 256x1
__global__ void reduce_shuffle(ARGS) {
    __shared__ float s[8];
    float sum = 0;
    for (int i = I; i < n; i += STEP) sum += in[i];
    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
    if (T % 32 == 0) s[T / 32] = sum;
    __syncthreads();
    if (T == 0) atomicAdd(out, s[0] + s[1] + s[2] + s[3] + s[4] + s[5] + s[6] + s[7]);
}

// launch 32x1 256x1
__global__ void scan_blelloch(ARGS) {
    __shared__ float s[512];
    s[2 * T] = in[2 * I], s[2 * T + 1] = in[2 * I + 1];
    int d = 1;
    for (int busy = blockDim.x; busy > 0; busy /= 2, d *= 2) {
        __syncthreads();
        if (T < busy) s[d * (2 * T + 2) - 1] += s[d * (2 * T + 1) - 1];
    }
    if (T == 0) s[511] = 0;
    for (int busy = 1; busy <= blockDim.x; busy *= 2) {
        d /= 2;
        __syncthreads();
        if (T < busy) {
            int a = d * (2 * T + 1) - 1, b = a + d;
            float t = s[a];
            s[a] = s[b], s[b] += t;
        }
    }
    __syncthreads();
    out[2 * I] = s[2 * T], out[2 * I + 1] = s[2 * T + 1];
}

// launch 16x1 256x1
__global__ void bitonic(ARGS) {
    __shared__ float s[512];
    s[T] = in[I], s[T + 256] = in[n + I];
    for (int size = 2; size <= 2 * blockDim.x; size *= 2)
        for (int d = size / 2; d > 0; d /= 2) {
            __syncthreads();
            int i = 2 * T - (T & (d - 1));
            float a = s[i], b = s[i + d];
            if ((a > b) == ((i & size) == 0)) s[i] = b, s[i + d] = a;
        }
    __syncthreads();
    out[I] = s[T];
}

// launch 16x1 256x1
__global__ void histogram_shared(ARGS) {
    __shared__ int bins[256];
    bins[T] = 0;
    __syncthreads();
    for (int i = I; i < n; i += STEP) atomicAdd(&bins[index[i] % 256], 1);
    __syncthreads();
    atomicAdd((int*)out + T, bins[T]);
}

// launch 64x1 256x1
__global__ void lookup(ARGS) {
    __shared__ float table[1024];
    for (int i = T; i < 1024; i += blockDim.x) table[i] = in[i];
    __syncthreads();
    out[I] = table[index[I] % 1024];
}

template <class V, int store, int load> __device__ void strided(const float* in, float* out) {
    __shared__ V s[1024];
    s[T * store % 1024] = ((const V*)in)[I];
    __syncthreads();
    ((V*)out)[I] = s[T * load % 1024];
}

// launch 64x1 128x1
__global__ void banks_odd(ARGS) { strided<float, 3, 5>(in, out); }

// launch 64x1 128x1
__global__ void banks_even(ARGS) { strided<float, 2, 8>(in, out); }

// launch 64x1 128x1
__global__ void banks_bytes(ARGS) { strided<char, 1, 8>(in, out); }

// launch 64x1 128x1
__global__ void banks_double(ARGS) { strided<double, 1, 1>(in, out); }

// launch 64x1 128x1
__global__ void banks_double_strided(ARGS) { strided<double, 2, 4>(in, out); }

// launch 64x1 128x1
__global__ void banks_float4(ARGS) { strided<float4, 1, 3>(in, out); }

// launch 64x1 128x1
__global__ void banks_float4_strided(ARGS) { strided<float4, 4, 2>(in, out); }

// launch 32x1 128x1
__global__ void private_rows(ARGS) {
    __shared__ float s[128][8];
    for (int k = 0; k < 8; k++) s[T][k] = in[I + k * STEP];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 8; k++) sum += s[127 - T][k];
    out[I] = sum;
}

// launch 32x1 128x1
__global__ void pairs(ARGS) {
    __shared__ float s[256];
    s[T] = in[I], s[T + 128] = in[n + I];
    __syncthreads();
    out[I] = s[2 * T] * s[2 * T + 1];
}

// launch 32x1 128x1
__global__ void halo(ARGS) {
    __shared__ float s[128 + 4];
    s[T] = in[I];
    if (T < 4) s[128 + T] = in[I + 128];
    __syncthreads();
    out[I] = s[T] + s[T + 1] + s[T + 2] + s[T + 3] + s[T + 4];
}

// launch 4x1 128x1
__global__ void bodies(ARGS) {
    __shared__ float4 s[128];
    float4 me = ((const float4*)in)[I];
    float force = 0;
    for (int t = 0; t < gridDim.x; t++) {
        s[T] = ((const float4*)in)[t * 128 + T];
        __syncthreads();
        for (int k = 0; k < blockDim.x; k++) {
            float4 b = s[k];
            force += b.w * rsqrtf((b.x - me.x) * (b.x - me.x) + (b.y - me.y) * (b.y - me.y) + b.z * b.z + 1);
        }
        __syncthreads();
    }
    out[I] = force;
}

// launch 2x2 16x16
__global__ void matmul_registers(ARGS) {
    __shared__ float a[8][64], b[8][64];
    float sum[4][4] = {};
    int t = threadIdx.y * 16 + T;
    for (int k0 = 0; k0 < n / 1024; k0 += 8) {
        for (int i = t; i < 512; i += 256) {
            a[i % 8][i / 8] = in[(blockIdx.y * 64 + i / 8) * 64 + k0 + i % 8];
            b[i / 64][i % 64] = in[n + (k0 + i / 64) * 128 + blockIdx.x * 64 + i % 64];
        }
        __syncthreads();
        for (int k = 0; k < 8; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sum[i][j] += a[k][4 * threadIdx.y + i] * b[k][4 * T + j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) out[(4 * Y + i) * 128 + 4 * X + j] = sum[i][j];
}

// launch 32x1 128x1
__global__ void shared_structs(ARGS) {
    __shared__ Particle s[128];
    s[T] = ((const Particle*)in)[I];
    __syncthreads();
    Particle p = s[127 - T];
    out[I] = p.x * p.vx + p.y * p.vy + p.z * p.vz;
}

// launch 8x8 16x16
__global__ void stencil_tile(ARGS) {
    __shared__ float s[18][18];
    for (int i = threadIdx.y * 16 + T; i < 18 * 18; i += 256) s[i / 18][i % 18] = in[(blockIdx.y * 16 + i / 18) * W + blockIdx.x * 16 + i % 18];
    __syncthreads();
    int x = T + 1, y = threadIdx.y + 1;
    out[Y * W + X] = s[y - 1][x] + s[y + 1][x] + s[y][x - 1] + s[y][x + 1];
}

// One warp makes one access of V, each lane at its index, or none if that is negative.
template <class V, bool store> __global__ void pattern(ARGS) {
    extern __shared__ float4 memory[];
    V* s = (V*)memory;
    int k = index[T];
    if (k < 0) return;
    if (store) s[k] = ((const V*)in)[T];
    else ((V*)out)[T] = s[k];
}
