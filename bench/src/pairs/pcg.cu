struct Pcg {
    unsigned long long state, increment;

    __device__ unsigned next() {
        unsigned long long old = state;
        state = old * 6364136223846793005ull + increment;
        unsigned mixed = (unsigned)(((old >> 18) ^ old) >> 27);
        return __funnelshift_r(mixed, mixed, (unsigned)(old >> 59));
    }
};

KERNEL(256) pcg(unsigned long long seed, int draws, OUT(unsigned) hits, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i >= n) return;
    Pcg rng = {seed, 2ull * i + 1};
    unsigned count = 0;
    for (int draw = 0; draw < draws; draw++) {
        unsigned x = rng.next() >> 17;
        unsigned y = rng.next() >> 17;
        if (x * x + y * y < 1u << 30) count++;
    }
    hits[i] = count;
}
