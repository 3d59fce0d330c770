__device__ __forceinline__ unsigned long long mix(unsigned long long key) {
    key = (key ^ (key >> 33)) * 0xff51afd7ed558ccdull;
    key = (key ^ (key >> 33)) * 0xc4ceb9fe1a85ec53ull;
    return key ^ (key >> 33);
}

KERNEL(256) bloom(IN(unsigned long long) keys, int n, int hashes, unsigned bits, OUT(unsigned) filter) {
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) {
        unsigned long long hash = mix(keys[i]);
        unsigned first = (unsigned)hash, step = (unsigned)(hash >> 32) | 1;
        for (int k = 0; k < hashes; k++) {
            unsigned bit = (first + k * step) % bits;
            atomicOr(&filter[bit / 32], 1u << (bit % 32));
        }
    }
}
