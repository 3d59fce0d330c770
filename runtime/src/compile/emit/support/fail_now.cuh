// Ends the thread with this fault, or with the earlier one that may have caused it.
template <typename... Words>
__device__ __forceinline__ void fail_now(Reporter& reporter, unsigned site, Words... words) {
    stop_if_faulted(reporter);
    const size_t all[sizeof...(words) > 0 ? sizeof...(words) : 1] = {(size_t)words...};
    report_fault(reporter, site, all);
}
