KERNEL(256) scatter_add(IN(int) indices, IN(float) values, OUT(float) sums, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) atomicAdd(&sums[indices[i]], values[i]);
}
