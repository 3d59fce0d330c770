// Only the first thread to get here tells the host. Unlike a trap, `exit` leaves the device usable.
// The host reads the record after the launch, so it needs no fence, which would slow every atomic of the kernel.
template <size_t N>
__device__ __forceinline__ void report_fault(const Reporter& reporter, unsigned site, const size_t (&words)[N]) {
    HostChannel* channel = reporter.channel;
    asm volatile("" : "+l"(channel)); // Threads without a fault must not compute these addresses.
    if (atomicCAS(&channel->claimed, 0ull, 1ull) == 0) {
        volatile FaultRecord* record = channel->record;
        record->tag = reporter.tag;
        record->block[0] = blockIdx.x;
        record->block[1] = blockIdx.y;
        record->block[2] = blockIdx.z;
        record->thread[0] = threadIdx.x;
        record->thread[1] = threadIdx.y;
        record->thread[2] = threadIdx.z;
        for (size_t i = 0; i < N; i++) {
            record->words[i] = words[i];
        }
        record->site = site;
    }
    asm volatile("exit;" ::: "memory");
    __builtin_unreachable();
}

__device__ __forceinline__ void stop_if_faulted(Reporter& reporter) {
    if (reporter.faulted()) {
        report_fault(reporter, reporter.site, {reporter.first, reporter.second});
    }
    reporter.site = reporter.first = reporter.second = 0; // Constants take no registers.
}
