// Rust's `half` crate computes in `float` and then rounds. The card's own `+`, `-` and `*` give the same bits.
struct HALF {
    unsigned short bits;

    struct Raw {};
    HALF() = default;
    __device__ constexpr HALF(Raw, unsigned short bits) : bits(bits) {}
    __device__ static constexpr HALF from_bits(unsigned short bits) { return HALF(Raw(), bits); }

    __device__ explicit HALF(float value) {
FROM_FLOAT
    }
    __device__ explicit HALF(double value) : HALF(FROM_DOUBLE) {}
    __device__ explicit operator float() const {
TO_FLOAT
    }
    __device__ explicit operator double() const { return (float)*this; }

    __device__ HALF operator-() const { return from_bits(bits ^ 0x8000); }
    __device__ HALF operator%(HALF other) const { return HALF(fmodf((float)*this, (float)other)); }
OPERATORS
};
