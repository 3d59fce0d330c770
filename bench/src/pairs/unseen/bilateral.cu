constexpr int TILE = 16, RADIUS = 3, WINDOW = 2 * RADIUS + 1, PADDED = TILE + 2 * RADIUS;

KERNEL(256) bilateral(IN(unsigned char) image, int width, int height, IN(float) by_offset, IN(float) by_contrast,
                      OUT(float) smooth) {
    __shared__ unsigned char tile[PADDED][PADDED];
    int tx = threadIdx.x, ty = threadIdx.y;
    int left = (int)blockIdx.x * TILE - RADIUS, top = (int)blockIdx.y * TILE - RADIUS;
    for (int row = ty; row < PADDED; row += TILE) {
        for (int column = tx; column < PADDED; column += TILE) {
            int x = min(max(left + column, 0), width - 1);
            int y = min(max(top + row, 0), height - 1);
            tile[row][column] = image[y * width + x];
        }
    }
    __syncthreads();

    int x = blockIdx.x * TILE + tx, y = blockIdx.y * TILE + ty;
    if (x >= width || y >= height) return;
    int centre = tile[ty + RADIUS][tx + RADIUS];
    float sum = 0.0f, total = 0.0f;
#pragma unroll
    for (int dy = 0; dy < WINDOW; dy++) {
#pragma unroll
        for (int dx = 0; dx < WINDOW; dx++) {
            int pixel = tile[ty + dy][tx + dx];
            float weight = by_offset[dy * WINDOW + dx] * by_contrast[abs(pixel - centre)];
            sum += weight * pixel;
            total += weight;
        }
    }
    smooth[y * width + x] = sum / total;
}
