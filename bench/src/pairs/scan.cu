typedef unsigned long long Status;
const Status OWN_SUM = 1ull << 32, PREFIX = 2ull << 32;

__device__ __forceinline__ Status load_relaxed(const Status* at) {
    Status status;
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(status) : "l"(at) : "memory");
    return status;
}

__device__ __forceinline__ void store_relaxed(Status* at, Status status) {
    asm volatile("st.relaxed.gpu.u64 [%0], %1;" : : "l"(at), "l"(status) : "memory");
}

__device__ __forceinline__ unsigned warp_sum(unsigned x) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(~0u, x);
#else
    for (int distance = 16; distance > 0; distance /= 2) x += __shfl_xor_sync(~0u, x, distance);
    return x;
#endif
}

__device__ __forceinline__ unsigned look_back(const Status* statuses, int tile, int lane) {
    unsigned sum = 0;
    for (int end = tile;; end -= 32) {
        Status status = PREFIX;
        if (lane < end) {
            do status = load_relaxed(&statuses[end - 1 - lane]);
            while (status == 0);
        }
        unsigned prefixes = __ballot_sync(~0u, (status & PREFIX) != 0);
        sum += warp_sum(prefixes == 0 || lane < __ffs(prefixes) ? (unsigned)status : 0u);
        if (prefixes != 0) return sum;
    }
}

KERNEL(256) scan(IN(uint4) x, Status* state, OUT(uint4) y) {
    __shared__ int ticket;
    __shared__ unsigned before_tile, warp_sums[8];
    int t = threadIdx.x, lane = t % 32, warp = t / 32;
    if (t == 0) ticket = (int)atomicAdd(&state[gridDim.x], 1ull);
    __syncthreads();
    int tile = ticket, first = tile * 512 + t * 2;
    uint4 a = x[first], b = x[first + 1];
    a.y += a.x, a.z += a.y, a.w += a.z;
    b.x += a.w, b.y += b.x, b.z += b.y, b.w += b.z;
    unsigned running = b.w;
    for (int distance = 1; distance < 32; distance *= 2) {
        unsigned below = __shfl_up_sync(~0u, running, distance);
        if (lane >= distance) running += below;
    }
    if (lane == 31) warp_sums[warp] = running;
    __syncthreads();
    if (t < 32) {
        unsigned total = 0;
        for (int w = 0; w < 8; w++) total += warp_sums[w];
        if (t == 0) store_relaxed(&state[tile], OWN_SUM | total);
        unsigned before = look_back(state, tile, lane);
        if (t == 0) {
            store_relaxed(&state[tile], PREFIX | (before + total));
            before_tile = before;
        }
    }
    __syncthreads();
    unsigned before = before_tile + running - b.w;
    for (int w = 0; w < warp; w++) before += warp_sums[w];
    y[first] = make_uint4(a.x + before, a.y + before, a.z + before, a.w + before);
    y[first + 1] = make_uint4(b.x + before, b.y + before, b.z + before, b.w + before);
}
