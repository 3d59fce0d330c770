// CUDA's keywords, indices, barriers, warp calls and atomics, on the scheduler in `src/grid.rs`.
// The shim includes no header: that keeps compiling quick, and hides nothing that NVRTC lacks.

typedef __SIZE_TYPE__ size_t;

#define __global__
#define __device__
#define __constant__
#define __shared__ static
// Functions get hidden visibility, or kernels in different libraries would share the `__shared__` arrays of functions
// of one name.
#define __forceinline__ inline __attribute__((visibility("hidden")))
#define __noinline__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define offsetof __builtin_offsetof
#define SHIM_UNCHECKED __attribute__((no_sanitize_address))

struct uint3 { unsigned x, y, z; };

namespace shim {

// `Request` and `Thread` mirror the types of these names in Rust.
enum Request : unsigned { Barrier, Warp, Pause, Exit, Poll };

struct Thread {
    uint3 thread_idx, block_idx, block_dim, grid_dim;
    unsigned lane;
    // In: the lanes to wait for. Out: those that took part.
    unsigned members;
    // In: what this thread contributes. Out, after a barrier: the sum over the block.
    unsigned long long value;
    unsigned long long lanes[32];
    unsigned char* dynamic_shared;
    void (*suspend)(Thread*, Request);
    void (*fail)(Thread*, const char* problem, unsigned line);
    void (*check)(Thread*, const void* place, size_t bytes, bool writes);
    void* (*new_frame)(Thread*, size_t bytes);
    void (*share)(Thread*, const volatile void* array, size_t bytes);
    bool (*is_shared)(Thread*, const void* place);
};

static Thread* self;

SHIM_UNCHECKED inline Thread& request(Request what, unsigned members = 0, unsigned long long value = 0) {
    Thread* me = self;
    me->members = members, me->value = value;
    me->suspend(me, what);
    return *(self = me);
}

template <typename To, typename From>
SHIM_UNCHECKED To bits_as(From from) {
    To to = To();
    __builtin_memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
    return to;
}

// Reading from a lane that takes no part gives a bit pattern that is unlikely to be mistaken for a result.
template <typename T>
T shuffle(unsigned mask, T value, unsigned lane) {
    Thread& me = request(Warp, mask, bits_as<unsigned long long>(value));
    return bits_as<T>(me.members >> lane & 1 ? me.lanes[lane] : 0xdeadbeefdeadbeef);
}

template <typename T, typename Update>
T atomic(T* place, Update update) {
    request(Pause);
    T old = *place;
    *place = update(old);
    return old;
}

// In global memory, `atom.add.f32` flushes a subnormal operand or result to a zero of the same sign.
inline float flushed(const float* place, float value) {
    const unsigned bits = bits_as<unsigned>(value);
    const bool is_subnormal = value != 0 && (bits & 0x7f800000) == 0;
    return is_subnormal && !self->is_shared(self, place) ? bits_as<float>(bits & 0x80000000) : value;
}

template <typename T>
SHIM_UNCHECKED T argument(void* bytes) {
    T value = T();
    __builtin_memcpy(&value, bytes, __is_empty(T) ? 0 : sizeof(T));
    return value;
}

// Calls a kernel with the arguments that the driver would be given.
template <typename... Parameters>
SHIM_UNCHECKED void call(void (*kernel)(Parameters...), Thread* thread, void** arguments) {
    struct Call {
        SHIM_UNCHECKED Call(void (*kernel)(Parameters...), Parameters... values) { kernel(values...); }
    };
    self = thread;
    // Braces evaluate from left to right.
    Call{kernel, argument<Parameters>(*arguments++)...};
}

}  // namespace shim

#define threadIdx (shim::self->thread_idx)
#define blockIdx (shim::self->block_idx)
#define blockDim (shim::self->block_dim)
#define gridDim (shim::self->grid_dim)
static const int warpSize = 32;

inline int __syncthreads_count(int holds) { return shim::request(shim::Barrier, 0, holds != 0).value; }
inline int __syncthreads_or(int holds) { return __syncthreads_count(holds) != 0; }
inline int __syncthreads_and(int holds) { return __syncthreads_count(!holds) == 0; }
inline void __syncthreads() { __syncthreads_count(0); }
inline void __threadfence_block() {}
inline void __threadfence() {}
inline size_t __cvta_generic_to_global(const void* place) { return (size_t)place; }

// The instructions of the grid barrier. Its poll lets the other blocks run.
namespace shim::ptx {
inline void barrier_sync() { __syncthreads(); }
inline void barrier_red_or_pred(unsigned& any, unsigned vote) { any = __syncthreads_or(vote); }
inline void fence_acq_rel_gpu() {}
inline void atom_release_gpu_global_add_u64(unsigned long long& old, size_t address, unsigned long long amount) {
    old = atomic((unsigned long long*)address, [=](unsigned long long value) { return value + amount; });
}
inline void ld_acquire_gpu_global_u64(unsigned long long& value, size_t address) {
    request(Poll);
    value = *(unsigned long long*)address;
}
}  // namespace shim::ptx

inline void __syncwarp(unsigned mask = ~0u) { shim::request(shim::Warp, mask); }
inline unsigned __ballot_sync(unsigned mask, int holds) {
    shim::Thread& me = shim::request(shim::Warp, mask, holds != 0);
    unsigned votes = 0;
    for (unsigned lane = 0; lane < 32; lane++) votes |= (me.members >> lane & me.lanes[lane] & 1) << lane;
    return votes;
}
inline int __any_sync(unsigned mask, int holds) { return __ballot_sync(mask, holds) != 0; }
inline int __all_sync(unsigned mask, int holds) { return __ballot_sync(mask, !holds) == 0; }

// The hardware reads only the low five bits of a lane or a distance.
#define SHIM_SHUFFLES(T)                                                                                         \
    inline T __shfl_sync(unsigned mask, T value, int lane) { return shim::shuffle(mask, value, lane & 31); }     \
    inline T __shfl_xor_sync(unsigned mask, T value, int bits) {                                                 \
        return __shfl_sync(mask, value, shim::self->lane ^ bits);                                                \
    }                                                                                                            \
    inline T __shfl_up_sync(unsigned mask, T value, unsigned by) {                                               \
        unsigned lane = shim::self->lane;                                                                        \
        return __shfl_sync(mask, value, (by & 31) <= lane ? lane - (by & 31) : lane);                            \
    }                                                                                                            \
    inline T __shfl_down_sync(unsigned mask, T value, unsigned by) {                                             \
        unsigned lane = shim::self->lane;                                                                        \
        return __shfl_sync(mask, value, lane + (by & 31) < 32 ? lane + (by & 31) : lane);                        \
    }
SHIM_SHUFFLES(int) SHIM_SHUFFLES(unsigned) SHIM_SHUFFLES(long) SHIM_SHUFFLES(unsigned long)
SHIM_SHUFFLES(long long) SHIM_SHUFFLES(unsigned long long) SHIM_SHUFFLES(float) SHIM_SHUFFLES(double)

// An atomic is defined only for the types for which CUDA has it.
#define SHIM_ATOMIC(name, T, update) \
    inline T name(T* place, T value) { return shim::atomic(place, [=](T old) -> T { return update; }); }
#define SHIM_INTEGER_ATOMICS(T)                                                                                  \
    SHIM_ATOMIC(atomicAdd, T, 0ull + old + value) SHIM_ATOMIC(atomicExch, T, value)                              \
    SHIM_ATOMIC(atomicMin, T, value < old ? value : old) SHIM_ATOMIC(atomicMax, T, value > old ? value : old)    \
    SHIM_ATOMIC(atomicAnd, T, old & value) SHIM_ATOMIC(atomicOr, T, old | value)                                 \
    SHIM_ATOMIC(atomicXor, T, old ^ value)                                                                       \
    inline T atomicCAS(T* place, T expected, T value) {                                                          \
        return shim::atomic(place, [=](T old) { return old == expected ? value : old; });                        \
    }
SHIM_INTEGER_ATOMICS(int) SHIM_INTEGER_ATOMICS(unsigned) SHIM_INTEGER_ATOMICS(unsigned long long)
SHIM_ATOMIC(atomicSub, int, 0u + old - value) SHIM_ATOMIC(atomicSub, unsigned, old - value)
SHIM_ATOMIC(atomicMin, long long, value < old ? value : old)
SHIM_ATOMIC(atomicMax, long long, value > old ? value : old)
SHIM_ATOMIC(atomicAdd, float, shim::flushed(place, shim::flushed(place, old) + shim::flushed(place, value)))
SHIM_ATOMIC(atomicAdd, double, old + value)
SHIM_ATOMIC(atomicExch, float, value)
