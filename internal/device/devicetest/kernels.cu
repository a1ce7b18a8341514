// The kernels of the conformance suite.
#define KERNEL extern "C" __global__ void
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL add(int n, const float* x, float* y) {
    for (int i = THREAD; i < n; i += blockDim.x * gridDim.x) y[i] += x[i];
}

KERNEL indices(int* out) {
    int block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    int thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    int i = block * blockDim.x * blockDim.y * blockDim.z + thread;
    out[i] = i;
}

struct Record { double weight; short parts[4]; };

__device__ __noinline__ int part(Record r, int i) { return r.parts[i] += 1; }

KERNEL arguments(signed char c, long long* out, Record r, unsigned short s, float f) {
    out[THREAD] = c + (long long)r.weight + part(r, THREAD % 4) + r.parts[3 - THREAD % 4] + s + (int)f;
}

KERNEL tree_sum(const int* x, int* total) {
    __shared__ int part[256];
    part[threadIdx.x] = x[THREAD];
    for (int s = blockDim.x / 2; s > 0; s /= 2) {
        __syncthreads();
        if (threadIdx.x < s) part[threadIdx.x] += part[threadIdx.x + s];
    }
    if (threadIdx.x == 0) atomicAdd(total, part[0]);
}

KERNEL shuffle_sum(const int* x, int* total) {
    int v = x[THREAD];
    for (int s = 16; s > 0; s /= 2) v += __shfl_down_sync(~0u, v, s);
    if (threadIdx.x % 32 == 0) atomicAdd(total, v);
}

KERNEL reverse(int n, int* x) {
    extern __shared__ int staged[];
    __shared__ int last;
    if (threadIdx.x >= 100) return;
    if (threadIdx.x == 0) last = n - 1;
    for (int i = threadIdx.x; i < n; i += 100) staged[i] = x[i];
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += 100) x[i] = staged[last - i];
}

KERNEL histogram(int* bins, float* sum, unsigned long long* greatest) {
    atomicAdd(&bins[THREAD % 7], 1);
    atomicAdd(sum, 0.5f);
    atomicMax(greatest, (unsigned long long)THREAD << 32);
}

KERNEL vectors(const float4* x, double2* y) {
    float4 v = x[THREAD];
    y[THREAD] = make_double2(v.x + v.y, v.z * v.w);
}

__constant__ int table[4] = {10, 20, 30, 40};
__device__ int counter = 5;
__device__ int* counter_address = &counter;

KERNEL variables(int* out) {
    out[THREAD] = table[THREAD % 4];
    atomicAdd(counter_address, 1);
}

__device__ int fibonacci(int n) {
    volatile int terms[2] = {n, 0};
    if (n >= 2)
        for (int i = 0; i < 2; i++) terms[i] = fibonacci(n - 1 - i);
    return terms[0] + terms[1];
}
__device__ int twice(int n) { return 2 * n; }
__device__ int negate(int n) { return -n; }
__device__ int (*functions[3])(int) = {fibonacci, twice, negate};

KERNEL calls(int* out) { out[THREAD] = functions[THREAD % 3](THREAD % 7); }

KERNEL local_sort(int* x) {
    int v[8];
    for (int i = 0; i < 8; i++) {
        int next = x[8 * THREAD + i], j = i;
        for (; j > 0 && v[j - 1] > next; j--) v[j] = v[j - 1];
        v[j] = next;
    }
    for (int i = 0; i < 8; i++) x[8 * THREAD + i] = v[i];
}

KERNEL maths(const float* x, float* single, double* wide) {
    float v = x[THREAD];
    double w = v;
    single[THREAD] = cosf(v) + expf(-v) + logf(v) + powf(v, 0.25f) + atanf(v);
    wide[THREAD] = cos(w) + exp(-w) + log(w) + pow(w, 0.25) + atan(w);
}

// Lanes of one warp contend for the lock, so its holder must run while the others spin.
KERNEL locked(int* lock, volatile int* count) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *count = *count + 1;
    __threadfence();
    atomicExch(lock, 0);
}

// Each thread waits for the one after it, in its own block or the next.
KERNEL relay(volatile int* turn, int* order) {
    int me = blockDim.x * gridDim.x - 1 - THREAD;
    while (*turn != me) {}
    order[THREAD] = me;
    *turn = me + 1;
}

// The halves of a warp meet at different instructions.
KERNEL split_shuffle(int* out) {
    if (threadIdx.x % 2) {
        out[THREAD] = 100 + __shfl_xor_sync(~0u, 3 * threadIdx.x, 1);
    } else {
        out[THREAD] = __shfl_xor_sync(~0u, 5 * threadIdx.x, 1);
    }
}

KERNEL heap(int* out) {
    int* p = (int*)malloc(4 * sizeof(int));
    for (int i = 0; i < 4; i++) ((volatile int*)p)[i] = THREAD + i;
    out[THREAD] = ((volatile int*)p)[THREAD % 4];
    free(p);
}
