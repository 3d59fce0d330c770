// Before sm_90 there is no `mul` for these types, so a product is an `fma` with -0.
__device__ __forceinline__ bfloat multiply(bfloat a, bfloat b) {
    bfloat result;
#if __CUDA_ARCH__ >= 900
    asm("mul.bf16 %0, %1, %2;" : "=h"(result) : "h"(a), "h"(b));
#else
    asm("fma.rn.bf16 %0, %1, %2, %3;" : "=h"(result) : "h"(a), "h"(b), "h"((bfloat)0x8000));
#endif
    return result;
}

__device__ __forceinline__ unsigned multiply_two(unsigned a, unsigned b) {
    unsigned result;
#if __CUDA_ARCH__ >= 900
    asm("mul.bf16x2 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
#else
    asm("fma.rn.bf16x2 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(0x80008000u));
#endif
    return result;
}

KERNEL(256) scale(bfloat a, IN(bfloat) x, OUT(bfloat) y, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) y[i] = multiply(a, x[i]);
}

KERNEL(256) scale_tuned(bfloat a, IN(bfloat) x, OUT(bfloat) y, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (8 * i + 8 <= n) {
        unsigned twice = a * 0x10001u;
        uint4 v = ((const uint4*)x)[i];
        ((uint4*)y)[i] = make_uint4(multiply_two(twice, v.x), multiply_two(twice, v.y), multiply_two(twice, v.z),
                                    multiply_two(twice, v.w));
    } else {
        for (int k = 8 * i; k < n; k++) y[k] = multiply(a, x[k]);
    }
}
