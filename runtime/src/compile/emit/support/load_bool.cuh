// Memory that nothing wrote may hold any byte.
__device__ __forceinline__ bool load_bool(const bool& stored) { return *(const unsigned char*)&stored != 0; }
