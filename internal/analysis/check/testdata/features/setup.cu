// Setting up a library's objects, which is judged alike with and without mbarriers. The labels are those of the corpus.
#include <cuda/std/version>
#undef _LIBCUDACXX_ATOMIC_UNSAFE_AUTOMATIC_STORAGE // with which CUDA 13 makes any barrier in local memory an illegal atomic
#include <cuda/barrier>
#include <curand_kernel.h>
using Barrier = cuda::barrier<cuda::thread_scope_block>;

// <<<2, 64>>> n=64
KERNEL(barrier_not_shared) {
    Barrier bar; // says each thread has its own
    if (threadIdx.x == 0) init(&bar, 64);
    __syncthreads();
    bar.arrive_and_wait(); // want divergent-barrier
}

// <<<1, 64>>> n=64
KERNEL(barriers_of_one_thread) {
    Barrier alone, never;
    init(&alone, 1), init(&never, 2);
    for (int i = 0; i < 100; i++) alone.arrive_and_wait(), __nanosleep(10);
    if (!never.try_wait_for(never.arrive(), cuda::std::chrono::microseconds(500))) y[threadIdx.x] = x[threadIdx.x];
}

// <<<1, 64>>> n=64
KERNEL(no_sync_after_init) {
    __shared__ Barrier bar;
    if (threadIdx.x == 0) init(&bar, 64); // want shared-race bar
    bar.arrive_and_wait();
}

// <<<1, 96>>> n=96
KERNEL(sync_after_init) {
    __shared__ Barrier bar;
    if (threadIdx.x == 0) init(&bar, 96);
    __syncthreads();
    for (int i = 0; i < 3; i++) bar.arrive_and_wait();
    y[threadIdx.x] = x[threadIdx.x];
}

// <<<1, 32>>> n=32
KERNEL(generator_without_init) {
    curandState state; // says call curand_init
    y[threadIdx.x] = curand_uniform(&state); // want uninitialized state
}
