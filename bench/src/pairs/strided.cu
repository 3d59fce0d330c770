struct Layout {
    unsigned shape[4], strides[4];
};

KERNEL(256) strided(Layout layout, IN(float) x, OUT(float) y, unsigned n) {
    unsigned i = blockIdx.x * 256 + threadIdx.x;
    if (i >= n) return;
    unsigned rest = i, offset = 0;
#pragma unroll
    for (int axis = 3; axis >= 0; axis--) {
        offset += rest % layout.shape[axis] * layout.strides[axis];
        rest /= layout.shape[axis];
    }
    y[i] = x[offset];
}

struct TunedLayout {
    unsigned shape[4], strides[4], multipliers[4], shifts[4];
};

KERNEL(256) strided_tuned(TunedLayout layout, IN(float) x, OUT(float) y, unsigned n) {
    unsigned i = blockIdx.x * 256 + threadIdx.x;
    if (i >= n) return;
    unsigned rest = i, offset = 0;
#pragma unroll
    for (int axis = 3; axis > 0; axis--) {
        unsigned quotient = (__umulhi(rest, layout.multipliers[axis]) + rest) >> layout.shifts[axis];
        offset += (rest - quotient * layout.shape[axis]) * layout.strides[axis];
        rest = quotient;
    }
    y[i] = x[offset + rest * layout.strides[0]];
}
