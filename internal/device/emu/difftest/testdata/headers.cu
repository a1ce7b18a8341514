// Kernels that need CUDA's headers. They run as 2 blocks of 128 threads.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
namespace cg = cooperative_groups;

typedef unsigned long long u64;
#define PROBE(name) extern "C" __global__ void name(const u64* in, u64* out)
#define T (blockIdx.x * blockDim.x + threadIdx.x)
#define PUT(n, value) out[(n) * gridDim.x * blockDim.x + T] = (value)

PROBE(groups) {
    unsigned v = in[T];
    auto block = cg::this_thread_block();
    auto warp = cg::tiled_partition<32>(block);
    auto tile = cg::tiled_partition<4>(warp);
    auto wide = cg::tiled_partition<64>(block);
    PUT(0, cg::reduce(warp, v, cg::plus<unsigned>()));
    PUT(1, cg::reduce(tile, in[T], cg::greater<u64>()));
    PUT(2, cg::inclusive_scan(warp, v));
    PUT(3, tile.shfl(v, 1) + tile.ballot(v & 1) + tile.meta_group_rank());
    PUT(4, cg::reduce(wide, v, cg::bit_xor<unsigned>()));
    wide.sync();
    auto same = cg::labeled_partition(warp, v % 3);
    PUT(5, same.size() * 100 + same.thread_rank());
    PUT(6, cg::exclusive_scan(same, v));
    block.sync();
    PUT(7, cg::this_grid().thread_rank());
    auto part = cg::tiled_partition(block, 8);
    part.sync();
    PUT(8, part.thread_rank());
}

PROBE(halves) {
    float x = (int)in[T] * 0x1p-27f, y = (in[T] >> 40) * 0x1p-22f;
    __half a = x, b = y;
    __nv_bfloat16 c = x, d = y;
    __half2 p = __floats2half2_rn(x, y);
    PUT(0, __half_as_ushort(__hfma(a, b, -a)));
    PUT(1, __half_as_ushort(__hmax(a + b, __habs(a))));
    PUT(2, __half2int_rn(a) + (a < b));
    PUT(3, __half_as_ushort(__high2half(__hmul2(p, __lowhigh2highlow(p)))));
    PUT(4, __half_as_ushort(__low2half(__shfl_xor_sync(~0u, __hgt2(p, __half2half2(b)), 1))));
    PUT(5, __half_as_ushort(hfloor(a)));
    PUT(6, __bfloat16_as_ushort(__hfma(c, d, c)));
    PUT(7, __float_as_uint(__bfloat162float(__hmin(c - d, d))) + (c >= d));
    __shared__ __half2 pair;
    if (threadIdx.x == 0) pair = __half2(0.0f, 0.0f);
    __syncthreads();
    atomicAdd(&pair, __half2(1.0f, 2.0f));
    __syncthreads();
    PUT(10, (int)__low2float(pair) + 1000 * (int)__high2float(pair));
    atomicAdd((__half*)&out[8 * 256] + T % 3, __half(1.0f));
    atomicAdd((__nv_bfloat16*)&out[9 * 256] + T % 3, __nv_bfloat16(1.0f));
}
