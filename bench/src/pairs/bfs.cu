KERNEL(256) bfs(IN(int) starts, IN(unsigned) targets, IN(int) frontier, IN(int) levels, OUT(unsigned) next, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i >= n) return;
    int vertex = frontier[i], end = starts[vertex + 1];
    for (int edge = starts[vertex]; edge < end; edge++) {
        unsigned target = targets[edge];
        if (levels[target] == -1) atomicOr(&next[target / 32], 1u << (target % 32));
    }
}
