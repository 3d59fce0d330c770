template <typename Array>
__device__ __forceinline__ void copy_bools(Array& to, const Array& from) {
    for (size_t i = 0; i < sizeof(Array); i++) {
        ((bool*)&to)[i] = load_bool(((const bool*)&from)[i]);
    }
}
