struct Particle {
    float4 position_charge, velocity_mass;
};

__device__ __forceinline__ void straddle(float coordinate, int nodes, int (&nearby)[2], float (&share)[2]) {
    float below = floorf(coordinate);
    int node = (int)below;
    nearby[0] = node;
    nearby[1] = node + 1 == nodes ? 0 : node + 1;
    share[1] = coordinate - below;
    share[0] = 1.0f - share[1];
}

KERNEL(256) deposit(IN(Particle) particles, int n, float cells_per_length, OUT(float) density, int nz, int ny, int nx) {
    int index = blockIdx.x * 256 + threadIdx.x;
    if (index >= n) return;
    float4 p = particles[index].position_charge;
    int xs[2], ys[2], zs[2];
    float wx[2], wy[2], wz[2];
    straddle(p.x * cells_per_length, nx, xs, wx);
    straddle(p.y * cells_per_length, ny, ys, wy);
    straddle(p.z * cells_per_length, nz, zs, wz);
#pragma unroll
    for (int k = 0; k < 2; k++)
#pragma unroll
        for (int j = 0; j < 2; j++)
#pragma unroll
            for (int i = 0; i < 2; i++)
                atomicAdd(&density[(zs[k] * ny + ys[j]) * nx + xs[i]], p.w * wz[k] * wy[j] * wx[i]);
}
