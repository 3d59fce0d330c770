KERNEL(256) csr(IN(int) starts, IN(int) columns, IN(float) values, IN(float) x, OUT(float) y, int rows) {
    int row = blockIdx.x * 256 + threadIdx.x;
    if (row >= rows) return;
    int end = starts[row + 1];
    float sum = 0;
    for (int k = starts[row]; k < end; k++) sum += values[k] * x[columns[k]];
    y[row] = sum;
}

KERNEL(256) csr_warp(IN(int) starts, IN(int) columns, IN(float) values, IN(float) x, OUT(float) y, int rows) {
    int row = (blockIdx.x * 256 + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    int end = starts[row + 1];
    float sum = 0;
    for (int k = starts[row] + lane; k < end; k += 32) sum += values[k] * x[columns[k]];
    sum = warp_sum(sum);
    if (lane == 0) y[row] = sum;
}
