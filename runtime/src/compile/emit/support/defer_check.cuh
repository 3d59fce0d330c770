// Keeps the thread's first fault and goes on, since branching out would stop loads from overlapping.
__device__ __forceinline__ bool defer_check(
    Reporter& reporter, bool holds, unsigned site, size_t first = 0, size_t second = 0
) {
    if (!holds && !reporter.faulted()) {
        reporter.site = site;
        reporter.first = first;
        reporter.second = second;
    }
    return holds;
}
