KERNEL(256) scale(float a, IN(float) x, OUT(float) y, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) y[i] = a * x[i];
}

KERNEL(256) scale_tuned(float a, IN(float) x, OUT(float) y, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (4 * i + 4 <= n) {
        float4 v = ((const float4*)x)[i];
        ((float4*)y)[i] = make_float4(a * v.x, a * v.y, a * v.z, a * v.w);
    } else {
        for (int k = 4 * i; k < n; k++) y[k] = a * x[k];
    }
}
