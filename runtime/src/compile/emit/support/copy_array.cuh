template <typename T>
__device__ __forceinline__ void copy_array(T& to, const T& from) { to = from; }

template <typename T, size_t N>
__device__ __forceinline__ void copy_array(T (&to)[N], const T (&from)[N]) {
    for (size_t i = 0; i < N; i++) {
        copy_array(to[i], from[i]);
    }
}
