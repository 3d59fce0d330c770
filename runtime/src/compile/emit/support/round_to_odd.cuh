// A `float` that rounds to 16 bits as `value` does, counting only the bits in `kept`.
__device__ __forceinline__ float round_to_odd(double value, unsigned long long kept) {
    double counted = value != value ? value : __longlong_as_double(__double_as_longlong(value) & kept);
    float rounded = __double2float_rz(counted);
    return __uint_as_float(__float_as_uint(rounded) | (rounded != counted));
}
