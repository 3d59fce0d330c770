// The speed baseline: unchecked CUDA C as a careful author writes it, with 32-bit indices,
// `__restrict__` and launch bounds. `src/workloads.rs` holds each kernel's sizes and launch shape.
#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)
#define IN(T) const T* __restrict__
#define OUT(T) T* __restrict__

KERNEL(256) saxpy(float a, IN(float) x, OUT(float) y, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}

KERNEL(256) transpose(IN(float) a, OUT(float) b, int w, int h) {
    __shared__ float tile[32][33];
    int tx = threadIdx.x, ty = threadIdx.y;
    int x = blockIdx.x * 32 + tx, y = blockIdx.y * 32 + ty;
    for (int j = 0; j < 32; j += 8)
        if (x < w && y + j < h) tile[ty + j][tx] = a[(y + j) * w + x];
    __syncthreads();
    x = blockIdx.y * 32 + tx, y = blockIdx.x * 32 + ty;
    for (int j = 0; j < 32; j += 8)
        if (x < h && y + j < w) b[(y + j) * h + x] = tile[tx][ty + j];
}

KERNEL(256) reduce(IN(float) x, OUT(float) sums, int n) {
    extern __shared__ float part[];
    int t = threadIdx.x, stride = gridDim.x * 256;  // signed, or the loop is not unrolled
    float acc = 0;
    for (int i = blockIdx.x * 256 + t; i < n; i += stride) acc += x[i];
    part[t] = acc;
    for (int step = 128; step > 0; step /= 2) {
        __syncthreads();
        if (t < step) part[t] += part[t + step];
    }
    if (t == 0) sums[blockIdx.x] = part[0];
}

KERNEL(1024) matmul(IN(float) a, IN(float) b, OUT(float) c, int n) {
    __shared__ float as[32][32], bs[32][32];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * 32 + ty, col = blockIdx.x * 32 + tx;
    float acc = 0;
    for (int t = 0; t < n; t += 32) {
        as[ty][tx] = a[row * n + t + tx];
        bs[ty][tx] = b[(t + ty) * n + col];
        __syncthreads();
        for (int k = 0; k < 32; k++) acc += as[ty][k] * bs[k][tx];
        __syncthreads();
    }
    c[row * n + col] = acc;
}

// A product with 128 x 128 outputs for each block, and 8 x 8 in each thread's registers.
KERNEL(256) matmul_registers(IN(float) a, IN(float) b, OUT(float) c, int n) {
    __shared__ __align__(16) float as[8][132], bs[8][128];
    int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 128, col = blockIdx.x * 128;
    float acc[8][8] = {};
    for (int t = 0; t < n; t += 8) {
#pragma unroll
        for (int j = 0; j < 4; j++) {
            int e = ty * 16 + tx + j * 256;
            as[e % 8][e / 8] = a[(row + e / 8) * n + t + e % 8];
            bs[e / 128][e % 128] = b[(t + e / 128) * n + col + e % 128];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 8; k++)
#pragma unroll
            for (int i = 0; i < 8; i++)
#pragma unroll
                for (int j = 0; j < 8; j++)
                    acc[i][j] += as[k][ty * 4 + i % 4 + i / 4 * 64] * bs[k][tx * 4 + j % 4 + j / 4 * 64];
        __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
#pragma unroll
        for (int j = 0; j < 8; j++)
            c[(row + ty * 4 + i % 4 + i / 4 * 64) * n + col + tx * 4 + j % 4 + j / 4 * 64] = acc[i][j];
}

// A matrix times a vector, with one warp for each row.
KERNEL(256) gemv(IN(float) a, IN(float) x, OUT(float) y, int n) {
    int row = (blockIdx.x * 256 + threadIdx.x) / 32, lane = threadIdx.x % 32;
    float acc = 0;
    for (int k = lane; k < n; k += 32) acc += a[row * n + k] * x[k];
    for (int d = 16; d > 0; d /= 2) acc += __shfl_down_sync(~0u, acc, d);
    if (lane == 0) y[row] = acc;
}

// ELLPACK layout: the index into `x` comes from data, so no launch can prove it in bounds.
KERNEL(256) spmv(IN(unsigned) cols, IN(float) values, IN(float) x, OUT(float) y, int rows, int per_row) {
    int row = blockIdx.x * 256 + threadIdx.x;
    if (row >= rows) return;
    float acc = 0;
    for (int k = 0; k < per_row; k++) acc += values[k * rows + row] * x[cols[k * rows + row]];
    y[row] = acc;
}

KERNEL(256) histogram(IN(unsigned) keys, OUT(unsigned) counts, int n, int bins) {
    extern __shared__ unsigned local[];
    for (int b = threadIdx.x; b < bins; b += 256) local[b] = 0;
    __syncthreads();
    int i = blockIdx.x * 256 + threadIdx.x, stride = gridDim.x * 256;
#pragma unroll 1
    for (; i + 3 * stride < n; i += 4 * stride) {  // four loads under way at once
        unsigned key[4];
        for (int k = 0; k < 4; k++) key[k] = keys[i + k * stride];
        for (int k = 0; k < 4; k++) atomicAdd(&local[key[k]], 1u);
    }
#pragma unroll 1
    for (; i < n; i += stride) atomicAdd(&local[keys[i]], 1u);
    __syncthreads();
    for (int b = threadIdx.x; b < bins; b += 256) atomicAdd(&counts[b], local[b]);
}

// A k x k window over a zero-padded image; k is known only at run time.
__constant__ float weights[15 * 15];
KERNEL(256) correlate(IN(float) image, OUT(float) out, int w, int h, int k) {
    extern __shared__ float halo[];
    int tx = threadIdx.x, ty = threadIdx.y, cols = 31 + k, rows = 7 + k;
    int x0 = blockIdx.x * 32, y0 = blockIdx.y * 8;
    for (int r = ty; r < rows; r += 8)
        for (int c = tx; c < cols; c += 32) {
            int y = y0 + r - k / 2, x = x0 + c - k / 2;
            halo[r * cols + c] = x >= 0 && x < w && y >= 0 && y < h ? image[y * w + x] : 0;
        }
    __syncthreads();
    if (x0 + tx >= w || y0 + ty >= h) return;
    float acc = 0;
    for (int r = 0; r < k; r++)
        for (int c = 0; c < k; c++) acc += weights[r * k + c] * halo[(ty + r) * cols + tx + c];
    out[(y0 + ty) * w + x0 + tx] = acc;
}

// Leave-one-out elementary symmetric polynomials of degree n, in an array of CAPACITY + 1.
template <int CAPACITY>
__device__ __forceinline__ void leave_one_out(IN(float) x, OUT(float) out, int m, int n) {
    int p = blockIdx.x * 128 + threadIdx.x;
    if (p >= m) return;
    float s[CAPACITY + 1];
    for (int j = 0; j <= n; j++) s[j] = j == 0;
    for (int i = 0; i < m; i++) {
        if (i == p) continue;
        for (int j = n; j > 0; j--) s[j] += x[i] * s[j - 1];
    }
    out[p] = s[n];
}
KERNEL(128) esp(IN(float) x, OUT(float) out, int m) { leave_one_out<56>(x, out, m, 56); }
KERNEL(128) esp_run_time(IN(float) x, OUT(float) out, int m, int n) { leave_one_out<128>(x, out, m, n); }
