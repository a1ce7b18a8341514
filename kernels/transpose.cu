// The transpose of a matrix. A block takes a square tile through shared memory,
// so that both the reads and the writes of a warp are neighbours in global memory.

template <class T, int V> struct alignas(sizeof(T) * V) pack { T lane[V]; };

// A thread moves V elements at once, so V divides rows and cols.
template <class T, int Tile, int Threads, int V>
__global__ void __launch_bounds__(Threads)
transpose(long long rows, long long cols, const T* __restrict__ in, T* __restrict__ out) {
    // The padding spreads a column of the tile over the banks.
    __shared__ T tile[Tile][Tile + (sizeof(T) < 4 ? 4 / sizeof(T) : 1)];
    // Blocks go down the input, so that those running together write whole rows.
    const unsigned tilesDown = (rows + Tile - 1) / Tile;
    const long long top = (long long)(blockIdx.x % tilesDown) * Tile, side = (long long)(blockIdx.x / tilesDown) * Tile;
    const int height = min(rows - top, (long long)Tile), width = min(cols - side, (long long)Tile);
    constexpr int lines = Threads * V / Tile, each = Tile / lines;
    // A warp covers 128 bytes of each of its rows. More would wrap round the banks.
    constexpr int across = (Tile * sizeof(T) < 128 ? Tile : 128 / sizeof(T)) / V;
    const int x = (threadIdx.x / (across * lines) * across + threadIdx.x % across) * V, y = threadIdx.x / across % lines;

    // All of a thread's loads are on their way before it waits for the first.
    pack<T, V> held[each] = {};
    auto from = (const pack<T, V>*)in + ((top + y) * cols + side + x) / V;
#pragma unroll
    for (int j = 0; j < each; j++, from += lines * (cols / V))
        if (x < width && y + j * lines < height) held[j] = *from;
#pragma unroll
    for (int j = 0; j < each * V; j++) tile[y + j / V * lines][x + j % V] = held[j / V].lane[j % V];
    __syncthreads();

#pragma unroll
    for (int j = 0; j < each * V; j++) held[j / V].lane[j % V] = tile[x + j % V][y + j / V * lines];
    auto to = (pack<T, V>*)out + ((side + y) * rows + top + x) / V;
#pragma unroll
    for (int j = 0; j < each; j++, to += lines * (rows / V))
        if (x < height && y + j * lines < width) *to = held[j];
}
