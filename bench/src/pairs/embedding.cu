KERNEL(256) embedding(IN(int) tokens, IN(float) table, unsigned width, OUT(float) out, unsigned n) {
    unsigned i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) out[i] = table[tokens[i / width] * width + i % width];
}
