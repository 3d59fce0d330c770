KERNEL(256) pagerank(IN(int) starts, IN(int) sources, IN(unsigned) out_degrees, IN(float) ranks, OUT(float) next,
                     int n) {
    int page = blockIdx.x * 256 + threadIdx.x;
    if (page >= n) return;
    int end = starts[page + 1];
    float pulled = 0;
    for (int link = starts[page]; link < end; link++) {
        int from = sources[link];
        pulled += ranks[from] / out_degrees[from];
    }
    next[page] = 1 - 0.85f + 0.85f * pulled;
}
