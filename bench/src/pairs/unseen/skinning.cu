struct Bone {
    float4 rows[3];
};

__device__ __forceinline__ float apply(float4 row, float4 point) {
    return row.x * point.x + row.y * point.y + row.z * point.z + row.w;
}

// A vertex is two `float4`s: its position with a byte for each bone in `w`, and then its weights.
KERNEL(256) skinning(IN(float4) vertices, IN(Bone) skeleton, OUT(float4) posed, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i >= n) return;
    float4 position = vertices[2 * i], packed = vertices[2 * i + 1];
    unsigned bones = __float_as_uint(position.w);
    float weights[4] = {packed.x, packed.y, packed.z, packed.w};
    float4 sum = make_float4(0.0f, 0.0f, 0.0f, 1.0f);
#pragma unroll
    for (int k = 0; k < 4; k++) {
        Bone bone = skeleton[(bones >> 8 * k) & 255];
        sum.x += weights[k] * apply(bone.rows[0], position);
        sum.y += weights[k] * apply(bone.rows[1], position);
        sum.z += weights[k] * apply(bone.rows[2], position);
    }
    posed[i] = sum;
}
