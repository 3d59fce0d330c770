// A thread that faulted never does what this one is waiting for.
__device__ __forceinline__ void stop_if_another_faulted(const Reporter& reporter) {
    if (*(volatile unsigned long long*)&reporter.channel->claimed != 0) {
        asm volatile("exit;" ::: "memory");
    }
}
