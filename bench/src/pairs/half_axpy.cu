__device__ __forceinline__ half half_fma(half a, half b, half c) {
    half result;
    asm("fma.rn.f16 %0, %1, %2, %3;" : "=h"(result) : "h"(a), "h"(b), "h"(c));
    return result;
}

KERNEL(256) half_axpy(half a, IN(half) x, OUT(half) y, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) y[i] = half_fma(a, x[i], y[i]);
}
