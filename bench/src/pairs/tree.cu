// A node is two `float4`s: the least corner with the left child, and the greatest corner with the right child.
KERNEL(128) tree(IN(float4) nodes, int root, IN(float4) points, OUT(unsigned) counts, int n) {
    int i = blockIdx.x * 128 + threadIdx.x;
    if (i >= n) return;
    float4 point = points[i];
    int stack[32];
    stack[0] = root;
    int depth = 1;
    unsigned count = 0;
    while (depth > 0) {
        int node = stack[--depth];
        float4 low = nodes[2 * node], high = nodes[2 * node + 1];
        bool holds = point.x >= low.x && point.x <= high.x && point.y >= low.y && point.y <= high.y
                  && point.z >= low.z && point.z <= high.z;
        if (!holds) continue;
        int left = __float_as_int(low.w), right = __float_as_int(high.w);
        if (left == -1) {
            count++;
        } else {
            stack[depth++] = right;
            stack[depth++] = left;
        }
    }
    counts[i] = count;
}
