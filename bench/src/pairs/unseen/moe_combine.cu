// Eight halves, which move as one `uint4`.
union Pack {
    uint4 bits;
    half values[8];
};

KERNEL(128) moe_combine(IN(uint4) rows, IN(int) slots, IN(float) gates, int choices, int features, OUT(uint4) combined) {
    int token = blockIdx.x, packs = features >> 3;
    for (int column = threadIdx.x; column < packs; column += 128) {
        float sums[8] = {};
        Pack pack;
        for (int choice = token * choices; choice < (token + 1) * choices; choice++) {
            int slot = slots[choice];
            if (slot < 0) continue;
            float gate = gates[choice];
            pack.bits = rows[slot * packs + column];
#pragma unroll
            for (int k = 0; k < 8; k++) sums[k] += gate * half_to_float(pack.values[k]);
        }
#pragma unroll
        for (int k = 0; k < 8; k++) pack.values[k] = float_to_half(sums[k]);
        combined[token * packs + column] = pack.bits;
    }
}
