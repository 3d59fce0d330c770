// Keeps NVRTC from merging this load with one of an input, which it would then take to be read-only.
template <typename T>
__device__ __forceinline__ T reloaded(T value) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
    asm("" : "+r"(words[0]));
    memcpy(&value, words, sizeof value);
    return value;
}
