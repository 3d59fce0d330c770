// A particle is two `float4`s: its position with its inverse mass, and its velocity with its age.
KERNEL(256) particles(float dt, OUT(float4) all, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i >= n) return;
    float4 p = all[2 * i], v = all[2 * i + 1];
    v.z -= 9.81f * dt;
    float kept = 1 - 0.1f * p.w * dt;
    v.x *= kept, v.y *= kept, v.z *= kept;
    p.x += v.x * dt, p.y += v.y * dt, p.z += v.z * dt;
    if (p.z < 0) p.z = -p.z, v.z = -v.z;
    v.w += dt;
    all[2 * i] = p;
    all[2 * i + 1] = v;
}
