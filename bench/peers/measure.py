"""Checks and times five of the benchmark's kernels in numba-cuda, at the same sizes. Needs a GPU, CuPy and numba-cuda."""

import statistics
import time
from collections.abc import Callable

import cupy as cp
import numpy as np

# numba-cuda still uses names that NumPy 2.5 dropped.
np.row_stack, np.trapz, np.in1d = np.vstack, np.trapezoid, np.isin

from numba import cuda, float32  # noqa: E402

Array = cuda.devicearray.DeviceNDArray
N, SIDE, WIDE, M = 1 << 26, 4096, 8192, 16384


@cuda.jit
def saxpy(a: float, x: Array, y: Array, n: int) -> None:
    i = cuda.grid(1)
    if i < n:
        y[i] = a * x[i] + y[i]


@cuda.jit
def transpose(a: Array, b: Array, w: int, h: int) -> None:
    tile = cuda.shared.array((32, 33), float32)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    x, y = cuda.blockIdx.x * 32 + tx, cuda.blockIdx.y * 32 + ty
    for j in range(0, 32, 8):
        if x < w and y + j < h:
            tile[ty + j, tx] = a[(y + j) * w + x]
    cuda.syncthreads()
    x, y = cuda.blockIdx.y * 32 + tx, cuda.blockIdx.x * 32 + ty
    for j in range(0, 32, 8):
        if x < h and y + j < w:
            b[(y + j) * h + x] = tile[tx, ty + j]


@cuda.jit
def reduce(x: Array, sums: Array, n: int) -> None:
    part, t, acc = cuda.shared.array(0, float32), cuda.threadIdx.x, float32(0)
    for i in range(cuda.grid(1), n, cuda.gridsize(1)):
        acc += x[i]
    part[t] = acc
    step = 128
    while step > 0:
        cuda.syncthreads()
        if t < step:
            part[t] += part[t + step]
        step //= 2
    if t == 0:
        sums[cuda.blockIdx.x] = part[0]


@cuda.jit
def matmul(a: Array, b: Array, c: Array, n: int) -> None:
    sa, sb = cuda.shared.array((32, 32), float32), cuda.shared.array((32, 32), float32)
    tx, ty, acc = cuda.threadIdx.x, cuda.threadIdx.y, float32(0)
    col, row = cuda.grid(2)
    for t in range(0, n, 32):
        sa[ty, tx], sb[ty, tx] = a[row * n + t + tx], b[(t + ty) * n + col]
        cuda.syncthreads()
        for k in range(32):
            acc += sa[ty, k] * sb[k, tx]
        cuda.syncthreads()
    c[row * n + col] = acc


@cuda.jit
def esp(x: Array, out: Array, m: int) -> None:
    s, p = cuda.local.array(57, float32), cuda.grid(1)
    for j in range(57):
        s[j] = j == 0
    for i in range(m):
        if i != p:
            for j in range(56, 0, -1):
                s[j] += x[i] * s[j - 1]
    out[p] = s[56]


def milliseconds(launch: Callable[[], None], repeats: int) -> float:
    """The median of 7 batches of launches."""
    rounds = []
    for _ in range(7):
        cuda.synchronize()
        start = time.perf_counter()
        for _ in range(repeats):
            launch()
        cuda.synchronize()
        rounds.append((time.perf_counter() - start) / repeats * 1e3)
    return statistics.median(rounds)


def main() -> None:
    x, y = cp.random.rand(N, dtype=cp.float32), cp.random.rand(N, dtype=cp.float32)
    out, small = cp.zeros(N, cp.float32), x[:M] * cp.float32(0.002)
    a, b = (it[: SIDE * SIDE].reshape(SIDE, SIDE) for it in (x, y))
    polynomial = cp.asarray([np.poly(-small.get()[1:].astype(float))[56]])
    # Kernel, grid, block, dynamic shared bytes, arguments, and the leading outputs expected.
    work = [
        (saxpy, N // 256, 256, 0, (np.float32(2), x, out, N), 2 * x),
        (transpose, (256, 256), (32, 8), 0, (x, out, WIDE, WIDE), x.reshape(WIDE, WIDE).T),
        (reduce, 1056, 256, 1024, (x, out, N), x.reshape(-1, 256)[::1056].sum()),
        (matmul, (128, 128), (32, 32), 0, (x, y, out, SIDE), a @ b),
        (esp, 128, 128, 0, (small, out, M), polynomial),
    ]
    for kernel, grid, block, shared, arguments, expected in work:
        name, launch = kernel.py_func.__name__, kernel[grid, block, 0, shared]
        views = [cuda.as_cuda_array(it, sync=False) if isinstance(it, cp.ndarray) else it for it in arguments]
        out.fill(0)
        launch(*views)
        if not cp.allclose(out[: expected.size], expected.ravel(), rtol=2e-3, atol=0):
            raise SystemExit(f"{name} gives wrong results")
        repeats = 5 if name in ("matmul", "esp") else 100
        print(f"{name:17} numba-cuda {milliseconds(lambda: launch(*views), repeats):8.4f} ms")


if __name__ == "__main__":
    main()
