template <typename T>
__device__ __forceinline__ void zero_array(T& to) { to = T(); }

template <typename T, size_t N>
__device__ __forceinline__ void zero_array(T (&to)[N]) {
    for (size_t i = 0; i < N; i++) {
        zero_array(to[i]);
    }
}
