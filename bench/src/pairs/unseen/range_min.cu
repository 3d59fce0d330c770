KERNEL(256) range_min(IN(unsigned) nodes, int leaves, IN(int2) queries, OUT(unsigned) minima, int n) {
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) {
        int2 query = queries[i];
        unsigned least = ~0u;
        for (int low = leaves + query.x, high = leaves + query.y; low < high; low >>= 1, high >>= 1) {
            if (low & 1) least = min(least, nodes[low++]);
            if (high & 1) least = min(least, nodes[--high]);
        }
        minima[i] = least;
    }
}
