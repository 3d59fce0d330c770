KERNEL(128) neighbours(IN(float4) particles, IN(int) counts, IN(int) lists, float radius_squared, OUT(float4) fields,
                       int n) {
    int i = blockIdx.x * 128 + threadIdx.x;
    if (i >= n) return;
    float4 me = particles[i], sum = make_float4(0, 0, 0, 0);
    int count = counts[i];
    for (int k = 0; k < count; k++) {
        float4 other = particles[lists[k * n + i]];
        float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
        float closeness = radius_squared - (dx * dx + dy * dy + dz * dz);
        if (closeness > 0) {
            float weight = other.w * closeness * closeness;
            sum.x += weight * dx;
            sum.y += weight * dy;
            sum.z += weight * dz;
            sum.w += weight * closeness;
        }
    }
    fields[i] = sum;
}
