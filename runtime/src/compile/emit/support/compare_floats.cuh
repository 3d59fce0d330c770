// Before 13.3, NVRTC's optimiser for this card can take a comparison of floats for its opposite.
__device__ __forceinline__ bool compare_NAME(TYPE a, TYPE b) {
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1303
    unsigned mask;
    asm("set.INSTRUCTION %0, %1, %2;" : "=r"(mask) : "REGISTER"(a), "REGISTER"(b));
    return mask != 0;
#else
    return a OPERATOR b;
#endif
}
