// Appends an entry for the host to format. A zero marks the first one that does not fit.
template <typename... Words>
__device__ __forceinline__ void print_words(const Reporter& reporter, unsigned site, Words... words) {
    const size_t entry[] = {(size_t)reporter.tag << 32 | site, (size_t)words...};
    const unsigned long long length = 1 + sizeof...(words);
    HostChannel* channel = reporter.channel;
    size_t start = atomicAdd(&channel->print_used, length);
    if (start + length <= channel->print_capacity) {
        for (size_t i = 0; i < length; i++) {
            channel->prints[start + i] = entry[i];
        }
    } else if (start < channel->print_capacity) {
        channel->prints[start] = 0;
    }
}
