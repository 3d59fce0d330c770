const unsigned EMPTY = ~0u;

__device__ __forceinline__ unsigned hash(unsigned key) {
    key = (key ^ (key >> 16)) * 0x85ebca6bu;
    key = (key ^ (key >> 13)) * 0xc2b2ae35u;
    return key ^ (key >> 16);
}

// A slot's `x` is its key, and its `y` is its value.
KERNEL(256) hash_probe(IN(uint2) table, int slots, IN(unsigned) keys, OUT(unsigned) values, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i >= n) return;
    unsigned key = keys[i], mask = slots - 1, value = EMPTY;
    for (unsigned at = hash(key) & mask;; at = (at + 1) & mask) {
        uint2 slot = table[at];
        if (slot.x == key) {
            value = slot.y;
            break;
        }
        if (slot.x == EMPTY) break;
    }
    values[i] = value;
}
