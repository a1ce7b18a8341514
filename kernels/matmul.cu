// The matrix product c = a·b, tiled three times: a block's tile of c is fed from
// shared memory, a warp's tile is 4 by 8 threads, and a thread keeps its own in
// registers. While one slab of a and b is multiplied, the next is on its way.

template <class T, int N> struct alignas(sizeof(T) * N) pack { T lane[N]; };

// Feed brings one operand to shared memory, a slab of Depth by Width at a time.
// Width runs along a's rows or b's columns, and Depth along the summed index.
// If that is the contiguous one in global memory (Deep), the slab is transposed
// on its way, an element at a time. Otherwise Lanes elements move at once.
template <class T, int Width, int Depth, int Threads, int Lanes, bool Deep> struct feed {
    // The padding spreads a transposing store over the banks.
    using slab = T[Depth][Width + (Deep ? 16 / sizeof(T) : 0)];
    static constexpr int V = Deep ? 1 : Lanes, across = (Deep ? Depth : Width) / V, lines = Threads / across;
    static constexpr int copies = (Deep ? Width : Depth) / lines;
    static_assert(Threads % across == 0 && copies * Threads * V == Width * Depth, "the threads must tile the slab");

    const T* from;   // this thread's first element of the next slab
    const int pitch; // the length of a row in global memory
    const int room;  // the places from this thread's first to the matrix's edge

    __device__ static int depth(int j) { return Deep ? threadIdx.x % across : threadIdx.x / across + j * lines; }
    __device__ static int place(int j) { return Deep ? threadIdx.x / across + j * lines : threadIdx.x % across * V; }
    __device__ static pack<T, V>& target(slab& to, int j) { return *(pack<T, V>*)&to[depth(j)][place(j)]; }
    __device__ const pack<T, V>* source(int j) const { return (const pack<T, V>*)(from + (long long)pitch * (j * lines)); }
    __device__ bool inside(int j) const { return (Deep ? j * lines : 0) < room; }
    __device__ void advance() { from += Deep ? Depth : (long long)Depth * pitch; }

    // Places beyond the edge are never copied, so they get their zeros now.
    __device__ feed(const T* matrix, int first, int width, int k, slab (&both)[2])
        : pitch(Deep ? k : width), room(width - first - place(0)) {
        const long long at = (long long)first + place(0);
        from = matrix + (Deep ? at * k + depth(0) : (long long)depth(0) * width + at);
#pragma unroll
        for (int j = 0; j < copies; j++)
            if (!inside(j)) target(both[0], j) = target(both[1], j) = {};
    }

    // Starts to copy a whole slab, which needs neither registers nor waiting.
    __device__ void start(slab& to) {
#pragma unroll
        for (int j = 0; j < copies; j++) {
            const unsigned shared = __cvta_generic_to_shared(&target(to, j));
            asm volatile("{ .reg .pred p; setp.ne.b32 p, %3, 0; @p cp.async.ca.shared.global [%0], [%1], %2; }"
                         ::"r"(shared), "l"(source(j)), "n"(sizeof(T) * V), "r"((int)inside(j)) : "memory");
        }
        advance();
    }

    // Copies a slab at once, with zeros beyond the `left` that remain.
    __device__ void copy(slab& to, int left) {
#pragma unroll 4
        for (int j = 0; j < copies; j++) target(to, j) = inside(j) && depth(j) < left ? *source(j) : pack<T, V>{};
        advance();
    }
};

constexpr bool hasAsyncCopy = __CUDA_ARCH__ >= 800;

// A block computes BM by BN elements, and a thread TM by TN of them. With Wide,
// every row of all three matrices starts at a multiple of 16 bytes.
template <class T, int BM, int BN, int BK, int TM, int TN, int Resident, bool TransA, bool TransB, bool Wide>
__global__ void __launch_bounds__(BM / TM * (BN / TN), Resident)
matmul(int m, int n, int k, const T* __restrict__ a, const T* __restrict__ b, T* __restrict__ c) {
    constexpr int threads = BM / TM * (BN / TN), P = 16 / sizeof(T), V = Wide ? P : 1;
    constexpr int LM = 4, LN = 8; // a warp's lanes, down and across
    using feedA = feed<T, BM, BK, threads, V, !TransA>;
    using feedB = feed<T, BN, BK, threads, V, TransB>;
    __shared__ alignas(16) typename feedA::slab slabA[2];
    __shared__ alignas(16) typename feedB::slab slabB[2];

    const int tilesAcross = (n - 1) / BN + 1;
    const int top = blockIdx.x / tilesAcross * BM, side = blockIdx.x % tilesAcross * BN;
    // A thread's rows and columns come in runs of P, so that a warp reads
    // neighbouring 16-byte words of shared memory.
    constexpr int warpsAcross = BN / (LN * TN);
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int row = warp / warpsAcross * LM * TM + (lane / (2 * LN) * 2 + lane % 2) * P;
    const int col = warp % warpsAcross * LN * TN + lane / 2 % LN * P;

    feedA inA(a, top, m, k, slabA);
    feedB inB(b, side, n, k, slabB);
    pack<T, P> x[2][TM / P], y[2][TN / P];
    auto read = [&](int slab, int depth) {
#pragma unroll
        for (int i = 0; i < TM / P; i++) x[depth % 2][i] = *(const pack<T, P>*)&slabA[slab][depth][row + i * LM * P];
#pragma unroll
        for (int j = 0; j < TN / P; j++) y[depth % 2][j] = *(const pack<T, P>*)&slabB[slab][depth][col + j * LN * P];
    };
    auto fetch = [&](int slab, int left) {
        if constexpr (hasAsyncCopy) {
            if (left >= BK) return inA.start(slabA[slab]), inB.start(slabB[slab]);
        }
        if (left > 0) inA.copy(slabA[slab], left), inB.copy(slabB[slab], left);
    };
    auto await = [] {
        if constexpr (hasAsyncCopy) asm volatile("cp.async.wait_all;" ::: "memory");
        __syncthreads();
    };

    T sum[TM][TN] = {};
    fetch(0, k);
    await();
    read(0, 0);
    for (int left = k, slab = 0; left > 0; slab ^= 1) {
        left -= BK;
        fetch(slab ^ 1, left);
#pragma unroll
        for (int depth = 0; depth < BK; depth++) {
            // The next depth's factors are read while this one's are used. After
            // the last slab there are none, and what is read is not used.
            if (depth + 1 < BK) {
                read(slab, depth + 1);
            } else {
                await();
                read(left > 0 ? slab ^ 1 : slab, 0);
            }
#pragma unroll
            for (int i = 0; i < TM; i++) {
#pragma unroll
                for (int j = 0; j < TN; j++)
                    sum[i][j] = fma(x[depth % 2][i / P].lane[i % P], y[depth % 2][j / P].lane[j % P], sum[i][j]);
            }
        }
    }

#pragma unroll
    for (int i = 0; i < TM; i++) {
#pragma unroll
        for (int j = 0; j < TN; j += V) {
            const int down = row + i / P * LM * P + i % P, along = col + j / P * LN * P + j % P;
            pack<T, V> out;
#pragma unroll
            for (int v = 0; v < V; v++) out.lane[v] = sum[i][j + v];
            if (down < m - top && along < n - side) *(pack<T, V>*)&c[(long long)(top + down) * n + side + along] = out;
        }
    }
}
