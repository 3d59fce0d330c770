KERNEL(128) bsr(IN(int) starts, IN(int) columns, IN(float4) blocks, IN(float4) x, OUT(float) y, int rows) {
    int row = blockIdx.x * 128 + threadIdx.x;
    if (row >= rows) return;
    int block_row = row >> 2, within = row & 3;
    float sum = 0.0f;
    for (int entry = starts[block_row], end = starts[block_row + 1]; entry < end; entry++) {
        float4 a = blocks[entry * 4 + within], b = x[columns[entry]];
        sum += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
    }
    y[row] = sum;
}
