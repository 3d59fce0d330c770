// Before 13.3, NVRTC's optimiser for this card can take a comparison of floats for its opposite.
__device__ __forceinline__ bool compare_NAME(TYPE a, TYPE b) {
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1303
    // After the shorter `set.eq`, the assembler would replace a -0.0 by the 0.0 that it equals.
    unsigned holds;
    asm("{ .reg .pred p; setp.INSTRUCTION p, %1, %2; selp.u32 %0, 1, 0, p; }" : "=r"(holds) : "REGISTER"(a), "REGISTER"(b));
    return holds != 0;
#else
    return a OPERATOR b;
#endif
}
