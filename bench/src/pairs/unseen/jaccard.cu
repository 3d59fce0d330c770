KERNEL(256) jaccard(IN(int) starts, IN(int) sources, IN(int) targets, OUT(float) similarity, int edges) {
    int edge = blockIdx.x * 256 + threadIdx.x;
    if (edge >= edges) return;
    int u = sources[edge], v = targets[edge];
    int i = starts[u], i_end = starts[u + 1];
    int j = starts[v], j_end = starts[v + 1];
    int degrees = (i_end - i) + (j_end - j), common = 0;
    while (i < i_end && j < j_end) {
        int a = targets[i], b = targets[j];
        if (a == b) common++;
        if (a <= b) i++;
        if (b <= a) j++;
    }
    similarity[edge] = (float)common / (float)(degrees - common);
}
