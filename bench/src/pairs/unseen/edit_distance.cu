constexpr int LONGEST = 24;

KERNEL(128) edit_distance(IN(unsigned char) text, IN(int) offsets, IN(int2) candidates, OUT(int) distances, int n) {
    int pair = blockIdx.x * 128 + threadIdx.x;
    if (pair >= n) return;
    int2 words = candidates[pair];
    const unsigned char *a = text + offsets[words.x], *b = text + offsets[words.y];
    int a_len = offsets[words.x + 1] - offsets[words.x], b_len = offsets[words.y + 1] - offsets[words.y];
    int row[LONGEST + 1];
    for (int j = 0; j <= b_len; j++) row[j] = j;
    for (int i = 0; i < a_len; i++) {
        unsigned char from = a[i];
        int diagonal = i, left = i + 1;
        row[0] = left;
        for (int j = 0; j < b_len; j++) {
            int above = row[j + 1];
            left = min(diagonal + (from != b[j]), min(above, left) + 1);
            row[j + 1] = left;
            diagonal = above;
        }
    }
    distances[pair] = row[b_len];
}
