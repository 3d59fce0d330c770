// CUDA's maths functions and intrinsics, with the results that a GPU gives where C++ defines none.

#define SHIM_MATHS(name, ...) extern "C" double name(SHIM_LIST(double, __VA_ARGS__)); \
                              extern "C" float name##f(SHIM_LIST(float, __VA_ARGS__));
#define SHIM_LIST(T, count) SHIM_LIST_##count(T)
#define SHIM_LIST_1(T) T
#define SHIM_LIST_2(T) T, T
#define SHIM_LIST_3(T) T, T, T
SHIM_MATHS(acos, 1) SHIM_MATHS(acosh, 1) SHIM_MATHS(asin, 1) SHIM_MATHS(asinh, 1) SHIM_MATHS(atan, 1)
SHIM_MATHS(atan2, 2) SHIM_MATHS(atanh, 1) SHIM_MATHS(cbrt, 1) SHIM_MATHS(ceil, 1) SHIM_MATHS(copysign, 2)
SHIM_MATHS(cos, 1) SHIM_MATHS(cosh, 1) SHIM_MATHS(erf, 1) SHIM_MATHS(exp, 1) SHIM_MATHS(exp2, 1) SHIM_MATHS(expm1, 1)
SHIM_MATHS(fabs, 1) SHIM_MATHS(floor, 1) SHIM_MATHS(fma, 3) SHIM_MATHS(fmax, 2) SHIM_MATHS(fmin, 2) SHIM_MATHS(fmod, 2)
SHIM_MATHS(hypot, 2) SHIM_MATHS(log, 1) SHIM_MATHS(log10, 1) SHIM_MATHS(log1p, 1) SHIM_MATHS(log2, 1) SHIM_MATHS(pow, 2)
SHIM_MATHS(rint, 1) SHIM_MATHS(round, 1) SHIM_MATHS(sin, 1) SHIM_MATHS(sinh, 1) SHIM_MATHS(sqrt, 1) SHIM_MATHS(tan, 1)
SHIM_MATHS(tanh, 1) SHIM_MATHS(trunc, 1) SHIM_MATHS(erfc, 1) SHIM_MATHS(lgamma, 1) SHIM_MATHS(tgamma, 1)

inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float rsqrtf(float x) { return (float)rsqrt(x); }

// The C library has no `erfinv`, so this bisects the positive doubles, which are in the order of their bits.
inline double erfinv(double x) {
    const long double target = fabs(x);
    if (!(target > 0 && target < 1)) return target == 0 ? x : target == 1 ? x * __builtin_inf() : __builtin_nan("");
    unsigned long long low = 0, high = shim::bits_as<unsigned long long>(6.0);
    while (high - low > 1) {
        const unsigned long long middle = low + (high - low) / 2;
        const long double y = shim::bits_as<double>(middle);
        (target < 0.5 ? __builtin_erfl(y) < target : __builtin_erfcl(y) > 1 - target) ? low = middle : high = middle;
    }
    return copysign(shim::bits_as<double>(high), x);
}
inline float erfinvf(float x) { return (float)erfinv(x); }

#define SHIM_ORDER(T) inline T min(T a, T b) { return b < a ? b : a; } inline T max(T a, T b) { return b > a ? b : a; }
SHIM_ORDER(int) SHIM_ORDER(unsigned) SHIM_ORDER(long) SHIM_ORDER(unsigned long)
SHIM_ORDER(long long) SHIM_ORDER(unsigned long long)

inline unsigned __float_as_uint(float x) { return shim::bits_as<unsigned>(x); }
inline int __float_as_int(float x) { return shim::bits_as<int>(x); }
inline float __uint_as_float(unsigned x) { return shim::bits_as<float>(x); }
inline float __int_as_float(int x) { return shim::bits_as<float>(x); }
inline long long __double_as_longlong(double x) { return shim::bits_as<long long>(x); }
inline double __longlong_as_double(long long x) { return shim::bits_as<double>(x); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline unsigned long long __brevll(unsigned long long x) {
    unsigned long long reversed = 0;
    for (int bit = 0; bit < 64; bit++) reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return (a > b ? a - b : b - a) + sum; }
inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
    return ((unsigned long long)high << 32 | low) >> (by & 31);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
    return ((unsigned long long)high << 32 | low) << (by & 31) >> 32;
}
inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return (unsigned __int128)a * b >> 64;
}

// The conversions from floats to integers saturate. NaN gives 0 from a `float` to 32 bits, and otherwise the top bit.
#define SHIM_TO_INTEGER(name, T, least, greatest)                                           \
    inline T __double2##name##_rz(double x) {                                               \
        return x != x ? (T)(1ull << (8 * sizeof(T) - 1))                                    \
             : x <= (double)(least) ? (least) : x >= (double)(greatest) ? (greatest) : (T)x; \
    }                                                                                       \
    inline T __float2##name##_rz(float x) { return x != x && sizeof(T) == 4 ? 0 : __double2##name##_rz(x); }
SHIM_TO_INTEGER(int, int, -__INT_MAX__ - 1, __INT_MAX__)
SHIM_TO_INTEGER(uint, unsigned, 0, ~0u)
SHIM_TO_INTEGER(ll, long long, -__LONG_LONG_MAX__ - 1, __LONG_LONG_MAX__)
SHIM_TO_INTEGER(ull, unsigned long long, 0, ~0ull)

inline float __double2float_rz(double x) {
    float nearest = (float)x;
    return fabs(nearest) > fabs(x) ? __builtin_nextafterf(nearest, 0) : nearest;
}

#define SHIM_VECTORS(name, T) struct alignas(2 * sizeof(T)) name##2 { T x, y; }; \
                              struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };
SHIM_VECTORS(int, int) SHIM_VECTORS(uint, unsigned) SHIM_VECTORS(float, float)

// Each `asm("a.b ..." : outputs : inputs)` has become `shim::ptx::a_b(outputs, inputs)`.
namespace shim::ptx {

inline void exit() { request(Exit); }

inline void cvt_f32_f16(float& value, unsigned short bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float magnitude = exponent == 31 ? (fraction ? __builtin_nanf("") : __builtin_inff())
                    : exponent == 0 ? __builtin_ldexpf(fraction, -24)
                    : __builtin_ldexpf(1024 + fraction, exponent - 25);
    // A GPU need not keep the sign of a NaN.
    value = bits >> 15 && magnitude == magnitude ? -magnitude : magnitude;
}

inline void cvt_rn_f16_f32(unsigned short& bits, float value) {
    float magnitude = fabsf(value);
    if (magnitude < 65520) {
        // A fraction that rounds up to the next power of two carries into the exponent.
        int exponent = magnitude < 0x1p-14f ? -14 : __builtin_ilogbf(magnitude);
        bits = ((exponent + 14) << 10) + (int)rintf(__builtin_ldexpf(magnitude, 10 - exponent));
    } else {
        bits = value != value ? 0x7fff : 0x7c00;
    }
    bits |= __float_as_uint(value) >> 16 & 0x8000;
}

// The three instructions of an addition with a carry, which are named after the first.
template <typename T>
void add_cc_u32(T& sum, unsigned& carry, T addend) {
    const unsigned __int128 whole = (unsigned __int128)sum + addend + (carry != 0);
    sum = whole, carry = whole >> 8 * sizeof(T);
}

inline void dp4a_s32_s32(int& sum, int a, int b) {
    unsigned total = sum;
    for (int shift = 0; shift < 32; shift += 8) total += (signed char)(a >> shift) * (signed char)(b >> shift);
    sum = total;
}

inline void mov_b32(int&) {}
inline void mov_b32(unsigned&) {}
inline void mov_b64(size_t&) {}

}  // namespace shim::ptx
