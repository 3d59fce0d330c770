KERNEL(256) rms_norm(IN(half) x, IN(half) weights, OUT(half) y, int width) {
    __shared__ float warp_sums[8];
    int t = threadIdx.x, first = blockIdx.x * width;
    x += first, y += first;
    float squares = 0;
    for (int k = t; k < width; k += 256) {
        float value = half_to_float(x[k]);
        squares += value * value;
    }
    squares = warp_sum(squares);
    if (t % 32 == 0) warp_sums[t / 32] = squares;
    __syncthreads();
    float total = 0;
    for (int w = 0; w < 8; w++) total += warp_sums[w];
    float scale = rsqrtf(total / width + 1e-5f);
    for (int k = t; k < width; k += 256) y[k] = float_to_half(half_to_float(x[k]) * scale * half_to_float(weights[k]));
}
