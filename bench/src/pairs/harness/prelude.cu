// What every twin starts with. NVRTC has no headers, so the 16-bit floats are their bits, with inline PTX.
#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)
#define IN(T) const T* __restrict__
#define OUT(T) T* __restrict__

typedef unsigned short half;
typedef unsigned short bfloat;

__device__ __forceinline__ float half_to_float(half x) {
    float result;
    asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(x));
    return result;
}

__device__ __forceinline__ half float_to_half(float x) {
    half result;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(x));
    return result;
}

__device__ __forceinline__ float warp_sum(float x) {
    for (int distance = 16; distance > 0; distance /= 2) x += __shfl_xor_sync(~0u, x, distance);
    return x;
}
