#pragma nv_diag_suppress 181  // or the compiler gives the game away
__global__ void sizes() {
    size_t d = sizeof(double), s = sizeof(size_t);
    printf("with %%i:   %i %i %i %i\n", d, s, d, s);
    printf("with %%zu:  %zu %zu %zu %zu\n", d, s, d, s);
    printf("with %%llu: %llu %llu %llu %llu\n", d, s, d, s);
}
