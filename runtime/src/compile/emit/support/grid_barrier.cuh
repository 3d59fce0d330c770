// Each block has a weight, and all weights add up to 2^31. So the top bit of their running sum flips once in each round.
// This state follows the channel, and is all zeros between launches.
struct GridBarrier {
    // The high half is the running sum. The low half is the weight of the blocks that have ended.
    unsigned long long weights;
    unsigned ended_threads[8192];

    static __device__ __forceinline__ GridBarrier& of(const Reporter& reporter) {
        return *(GridBarrier*)(reporter.channel + 1);
    }

    static __device__ __forceinline__ unsigned block() {
        return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    }

    static __device__ __forceinline__ unsigned long long weight() {
        return block() == 0 ? 0x80000001u - gridDim.x * gridDim.y * gridDim.z : 1u;
    }

    // As `__syncthreads_or`, but the other lanes of the warp may still be on their way out of the kernel.
    static __device__ __forceinline__ bool any_in_block(bool vote) {
        unsigned any;
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.or.pred p, 0, p; selp.u32 %0, 1, 0, p; }" : "=r"(any) : "r"((unsigned)vote) : "memory");
        return any != 0;
    }

    // Adds to `weights`, and gives their value before that. Whoever ends a round arrives in the next one for the blocks
    // that have ended, which may end that round too.
    __device__ __forceinline__ unsigned long long arrive(unsigned long long amount) {
        unsigned long long first;
        const size_t address = __cvta_generic_to_global(&weights);
        asm volatile("atom.release.gpu.global.add.u64 %0, [%1], %2;" : "=l"(first) : "l"(address), "l"(amount) : "memory");
        for (unsigned long long before = first; (before ^ (before + amount)) >> 63;) {
            const unsigned ended = (unsigned)(before + amount);
            if (ended == 0x80000000u) {
                atomicExch(&weights, 0ull);
            }
            if (ended == 0 || ended == 0x80000000u) {
                break;
            }
            amount = (unsigned long long)ended << 32;
            before = atomicAdd(&weights, amount);
        }
        return first;
    }
};

// The first thread of the block that has not ended waits for the other blocks.
__device__ __forceinline__ void sync_grid(const Reporter& reporter) {
    const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    bool leads = thread == 0;
    if (!GridBarrier::any_in_block(leads)) {
        leads = true;
        #pragma unroll 1
        for (unsigned bit = 512; bit != 0; bit /= 2) {
            const bool is_lower = leads && (thread & bit) == 0;
            leads = GridBarrier::any_in_block(is_lower) ? is_lower : leads;
        }
    }
    if (leads) {
        GridBarrier& barrier = GridBarrier::of(reporter);
        const unsigned long long before = barrier.arrive(GridBarrier::weight() << 32);
        const size_t address = __cvta_generic_to_global(&barrier.weights);
        unsigned long long now;
        do {
            asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(now) : "l"(address) : "memory");
        } while ((before ^ now) >> 63 == 0);
    }
    asm volatile("barrier.sync 0;" ::: "memory");
}

// Ends the thread. The last thread of a block takes the block out of this round and of all later ones.
__device__ __forceinline__ void leave_grid(const Reporter& reporter) {
    GridBarrier& barrier = GridBarrier::of(reporter);
    unsigned* ended_threads = &barrier.ended_threads[GridBarrier::block()];
    asm volatile("fence.acq_rel.gpu;" ::: "memory");
    if (atomicAdd(ended_threads, 1u) == blockDim.x * blockDim.y * blockDim.z - 1) {
        *ended_threads = 0;
        asm volatile("fence.acq_rel.gpu;" ::: "memory");
        barrier.arrive(GridBarrier::weight() << 32 | GridBarrier::weight());
    }
    asm volatile("exit;" ::: "memory");
    __builtin_unreachable();
}
