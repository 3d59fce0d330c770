struct FaultRecord {
    unsigned site, tag, block[3], thread[3];
    size_t words[32];
};

// How all threads of a launch talk to the host.
struct HostChannel {
    unsigned long long claimed, print_used, print_capacity;
    size_t* prints;
    volatile FaultRecord* record;
    size_t sink;
};

// One thread's end of the channel, and its first fault. Sites count from 1.
struct Reporter {
    HostChannel* channel;
    unsigned tag, site;
    size_t first, second;

    __device__ __forceinline__ bool faulted() const { return site != 0; }
};
