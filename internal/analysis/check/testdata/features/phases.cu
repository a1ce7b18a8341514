// Kernels with cuda::barrier and cuda::pipeline, as compute capability 8.0 and later have them. The labels are those of the corpus.
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>
using Barrier = cuda::barrier<cuda::thread_scope_block>;

// <<<1, 64>>> n=256
KERNEL(tiles_by_barrier) {
    __shared__ float s[64];
    __shared__ Barrier bar;
    if (threadIdx.x == 0) init(&bar, 64);
    __syncthreads();
    for (int from = 0; from < n; from += 64) {
        s[threadIdx.x] = x[from + threadIdx.x];
        auto token = bar.arrive();
        bar.wait(cuda::std::move(token));
        y[from + 63 - threadIdx.x] = s[63 - threadIdx.x];
        bar.arrive_and_wait();
    }
}

// <<<1, 64>>> n=256
KERNEL(tiles_without_second_phase) {
    __shared__ float s[64];
    __shared__ Barrier bar;
    if (threadIdx.x == 0) init(&bar, 64);
    __syncthreads();
    for (int from = 0; from < n; from += 64) {
        s[threadIdx.x] = x[from + threadIdx.x]; // want shared-race s
        bar.arrive_and_wait();
        y[from + threadIdx.x] = s[63 - threadIdx.x];
    }
}

// <<<1, 64>>> n=128
KERNEL(producer_does_not_wait) {
    __shared__ float s[32];
    __shared__ Barrier full, empty;
    if (threadIdx.x == 0) init(&full, 64), init(&empty, 64);
    __syncthreads();
    for (int from = 0; from < n; from += 32) {
        (void)empty.arrive();
        if (threadIdx.x < 32) s[threadIdx.x] = x[from + threadIdx.x]; // want shared-race s
        full.arrive_and_wait();
        if (threadIdx.x >= 32) y[from + threadIdx.x - 32] = s[63 - threadIdx.x];
    }
}

// <<<1, 64>>> n=64
KERNEL(half_drop_out) {
    __shared__ float s[64];
    __shared__ Barrier bar;
    if (threadIdx.x == 0) init(&bar, 64);
    __syncthreads();
    s[threadIdx.x] = x[threadIdx.x];
    if (threadIdx.x % 2) return bar.arrive_and_drop();
    bar.arrive_and_wait();
    y[threadIdx.x + 1] = s[threadIdx.x + 1];
    bar.arrive_and_wait();
    y[threadIdx.x] = s[threadIdx.x];
}

// <<<1, 64>>> n=256
KERNEL(pipeline_of_a_block) {
    __shared__ float s[2][64];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto block = cooperative_groups::this_thread_block();
    auto pipe = cuda::make_pipeline(block, &state);
    for (int tile = 0, fetched = 0; tile < n / 64; tile++) {
        for (; fetched < min(tile + 2, n / 64); fetched++) {
            pipe.producer_acquire();
            cuda::memcpy_async(block, s[fetched % 2], x + 64 * fetched, sizeof s[0], pipe);
            pipe.producer_commit();
        }
        pipe.consumer_wait();
        y[64 * tile + 63 - threadIdx.x] = s[tile % 2][63 - threadIdx.x];
        pipe.consumer_release();
    }
}

// <<<1, 64>>> n=64
KERNEL(copy_by_barrier) {
    __shared__ float s[64];
    __shared__ Barrier bar;
    if (threadIdx.x == 0) init(&bar, 64);
    __syncthreads();
    cuda::memcpy_async(cooperative_groups::this_thread_block(), s, x, sizeof s, bar);
    bar.arrive_and_wait();
    y[63 - threadIdx.x] = s[63 - threadIdx.x];
}

// <<<1, 64>>> n=64
KERNEL(copy_waits_at_another_barrier) {
    __shared__ float s[64];
    __shared__ Barrier bar;
    if (threadIdx.x == 0) init(&bar, 64);
    __syncthreads();
    cuda::memcpy_async(cooperative_groups::this_thread_block(), s, x, sizeof s, bar); // want uninitialized s
    __syncthreads();
    y[threadIdx.x] = s[63 - threadIdx.x];
}

// From compute capability 9.0 on, these are bulk copies.
// <<<1, 64>>> n=512
KERNEL(aligned_tiles) {
    __shared__ __align__(16) float s[256];
    __shared__ Barrier bar;
    if (threadIdx.x == 0) init(&bar, 64);
    __syncthreads();
    for (int from = 0; from < n; from += 256) {
        cuda::memcpy_async(cooperative_groups::this_thread_block(), s, x + from, cuda::aligned_size_t<16>(sizeof s), bar);
        bar.arrive_and_wait();
        for (int i = threadIdx.x; i < 256; i += 64) y[from + i] = s[i];
        __syncthreads();
    }
}

// <<<1, 64>>> n=64
KERNEL(aligned_tile_not_awaited) {
    __shared__ __align__(16) float s[64];
    __shared__ Barrier bar;
    if (threadIdx.x == 0) init(&bar, 64);
    __syncthreads();
    cuda::memcpy_async(cooperative_groups::this_thread_block(), s, x, cuda::aligned_size_t<16>(sizeof s), bar); // want uninitialized
    __syncthreads();
    y[threadIdx.x] = s[threadIdx.x];
}

// Starts a copy of 16 bytes, of which only the first are read.
__device__ void copy_some(float* to, const float* from, int bytes) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"((unsigned)__cvta_generic_to_shared(to)), "l"(from), "r"(bytes) : "memory");
}

// <<<1, 32>>> n=103
KERNEL(ragged_end_filled_with_zeros) {
    __shared__ __align__(16) float s[128];
    int i = 4 * threadIdx.x;
    copy_some(s + i, x + i, 4 * max(0, min(4, n - i)));
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
    for (int j = threadIdx.x; j < n; j += 32) y[j] = s[j] + s[103] + s[127];
}

// <<<1, 32>>> n=128
KERNEL(partial_copy_of_what_others_write) {
    __shared__ __align__(16) float s[128];
    int i = 4 * threadIdx.x;
    y[(i + 64) % 128] = 1; // want global-race y
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"((unsigned)__cvta_generic_to_shared(s + i)), "l"(y + i), "r"(n / 8 - threadIdx.x % 2 * 4) : "memory");
    asm volatile("cp.async.wait_all;" ::: "memory");
}

// <<<1, 64>>> n=64
KERNEL(count_too_high) {
    __shared__ Barrier bar;
    if (threadIdx.x == 0) init(&bar, 65);
    __syncthreads(); // says lacks 1 of its 65 arrivals
    bar.arrive_and_wait(); // want divergent-barrier
}

// <<<1, 64>>> n=64
KERNEL(count_too_low) {
    __shared__ float s[64];
    __shared__ Barrier bar;
    if (threadIdx.x == 0) init(&bar, 32);
    __syncthreads(); // says count at line @-1 is 32, but 64 threads arrive
    s[threadIdx.x] = x[threadIdx.x]; // want shared-race s
    bar.arrive_and_wait();
    y[threadIdx.x] = s[63 - threadIdx.x];
}

// <<<1, 64>>> n=256
KERNEL(buffer_refilled_too_early) {
    __shared__ float s[64];
    __shared__ Barrier bar;
    if (threadIdx.x == 0) init(&bar, 64);
    __syncthreads();
    for (int from = 0; from < n; from += 64) { // says finished reading the old contents
        cuda::memcpy_async(cooperative_groups::this_thread_block(), s, x + from, sizeof s, bar); // want shared-race s
        bar.arrive_and_wait();
        y[from + threadIdx.x] = s[63 - threadIdx.x];
    }
}

// <<<1, 64>>> n=64
KERNEL(some_leave_without_dropping) {
    __shared__ Barrier bar;
    if (threadIdx.x == 0) init(&bar, 64);
    __syncthreads();
    if (threadIdx.x % 4 != 1) bar.arrive_and_wait(); // want divergent-barrier
    __syncthreads(); // says lacks 16 of its 64 arrivals
}

// <<<1, 64>>> n=64
KERNEL(barrier_without_init) {
    __shared__ Barrier bar; // says has not been initialised
    bar.arrive_and_wait(); // want divergent-barrier
}

// <<<1, 64>>> n=64
KERNEL(wait_with_a_time_limit) {
    __shared__ Barrier bar;
    if (threadIdx.x == 0) init(&bar, 65);
    __syncthreads();
    if (!bar.try_wait_for(bar.arrive(), cuda::std::chrono::seconds(2))) y[threadIdx.x] = x[threadIdx.x];
}

// <<<1, 32>>> n=32
KERNEL(one_lane_waits_for_its_warp) {
    __shared__ Barrier bar;
    if (threadIdx.x == 0) init(&bar, 32);
    __syncthreads();
    if (threadIdx.x == 0) bar.arrive_and_wait();
    y[threadIdx.x] = x[threadIdx.x];
    if (threadIdx.x != 0) (void)bar.arrive();
}

// <<<2, 64>>> n=128
KERNEL(producer_waits_for_a_later_block) {
    __shared__ Barrier bar;
    if (threadIdx.x == 0) init(&bar, 64);
    __syncthreads();
    if (threadIdx.x == 0 && blockIdx.x == 0) while (atomicAdd(k, 0) < 1000) {}
    if (threadIdx.x == 0 && blockIdx.x == 1) for (int i = 0; i < 1000; i++) atomicAdd(k, 1);
    bar.arrive_and_wait();
    y[64 * blockIdx.x + threadIdx.x] = x[64 * blockIdx.x + threadIdx.x];
}

#define STAGE __shared__ __align__(16) float s[128]; int i = 4 * threadIdx.x
#define AWAIT __pipeline_commit(); __pipeline_wait_prior(0); __syncthreads()

// <<<1, 32>>> n=128
KERNEL(source_longer_than_the_copy) {
    STAGE; // says of which 512 are to be read
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"((unsigned)__cvta_generic_to_shared(s + i)), "l"(x + i), "r"(4 * (n - i))); // want out-of-bounds
}

// <<<1, 32>>> n=128
KERNEL(padding_cleared_after_the_copy_starts) {
    STAGE; // says while an asynchronous copy to it
    __pipeline_memcpy_async(s + i, x + i, 16);
    if (i + 3 >= 126) s[i + 3] = 0; // want shared-race s 127
    AWAIT;
    for (int j = 0; j < 4; j++) y[i + j] = s[i + j];
}

// <<<1, 32>>> n=256
KERNEL(two_copies_to_one_place) {
    STAGE;
    __pipeline_memcpy_async(s + i, x + i, 16);
    __pipeline_commit();
    __syncthreads();
    __pipeline_memcpy_async(s + i, x + 128 + i, 16); // want shared-race s
    AWAIT;
    for (int j = 0; j < 8; j++) y[2 * i + j] = s[i + j / 2];
}

// <<<1, 32>>> n=128
KERNEL(one_copy_twice) {
    STAGE;
    __pipeline_memcpy_async(s + i, x + i, 16);
    __pipeline_memcpy_async(s + i, x + i, 16);
    AWAIT;
    for (int j = 0; j < 4; j++) y[i + j] = s[i + j];
}

// <<<1, 32>>> n=128
KERNEL(source_changed_before_the_wait) {
    STAGE; // says while an asynchronous copy from it
    __pipeline_memcpy_async(s + i, y + i, 16);
    __syncthreads();
    y[127 - i] = 1; // want global-race y 127
    AWAIT;
}

// <<<1, 32>>> n=128
KERNEL(in_place_beside_a_copy) {
    STAGE;
    for (int j = 0; j < 4; j++) y[i + j] = x[i + j];
    __pipeline_memcpy_async(s + i, y + i, 8);
    y[i + 2] = x[i + 2], s[i + 2] = 0;
    AWAIT;
    y[i] = s[i], s[i] = 0;
}
