//! Five of the benchmark's kernels. Their attribute `launch` selects CubeCL's checked mode.

use cubecl::prelude::*;

#[cube(launch)]
pub fn saxpy(a: f32, x: &Array<f32>, y: &mut Array<f32>, n: usize) {
    let i = ABSOLUTE_POS;
    if i < n {
        y[i] = a * x[i] + y[i];
    }
}

#[cube(launch)]
pub fn transpose(input: &Array<f32>, output: &mut Array<f32>, rows: usize, cols: usize) {
    let mut tile = SharedMemory::<f32>::new(32usize * 33usize);
    let tx = UNIT_POS_X as usize;
    let ty = UNIT_POS_Y as usize;
    let bx = CUBE_POS_X as usize * 32;
    let by = CUBE_POS_Y as usize * 32;
    #[unroll]
    for k in 0..4usize {
        let r = ty + k * 8;
        if bx + tx < cols && by + r < rows {
            tile[r * 33 + tx] = input[(by + r) * cols + bx + tx];
        }
    }
    sync_cube();
    #[unroll]
    for k in 0..4usize {
        let r = ty + k * 8;
        if by + tx < rows && bx + r < cols {
            output[(bx + r) * rows + by + tx] = tile[tx * 33 + r];
        }
    }
}

#[cube(launch)]
pub fn reduce(x: &Array<f32>, partial: &mut Array<f32>, n: usize) {
    let mut shared = SharedMemory::<f32>::new(256usize);
    let t = UNIT_POS_X as usize;
    let stride = (CUBE_COUNT_X * CUBE_DIM_X) as usize;
    let mut acc = 0.0f32;
    for i in range_stepped(ABSOLUTE_POS, n, stride) {
        acc += x[i];
    }
    shared[t] = acc;
    sync_cube();
    let mut s = 128usize;
    while s > 0 {
        if t < s {
            let other = shared[t + s];
            shared[t] += other;
        }
        sync_cube();
        s /= 2;
    }
    if t == 0 {
        partial[CUBE_POS_X as usize] = shared[0];
    }
}

/// `n` is a run-time multiple of 32, so there are no edge guards.
#[cube(launch)]
pub fn matmul(a: &Array<f32>, b: &Array<f32>, c: &mut Array<f32>, n: usize) {
    let mut sa = SharedMemory::<f32>::new(1024usize);
    let mut sb = SharedMemory::<f32>::new(1024usize);
    let tx = UNIT_POS_X as usize;
    let ty = UNIT_POS_Y as usize;
    let row = CUBE_POS_Y as usize * 32 + ty;
    let col = CUBE_POS_X as usize * 32 + tx;
    let mut acc = 0.0f32;
    for t in 0..n / 32 {
        sa[ty * 32 + tx] = a[row * n + t * 32 + tx];
        sb[ty * 32 + tx] = b[(t * 32 + ty) * n + col];
        sync_cube();
        #[unroll]
        for k in 0..32usize {
            acc += sa[ty * 32 + k] * sb[k * 32 + tx];
        }
        sync_cube();
    }
    c[row * n + col] = acc;
}

#[cube(launch)]
pub fn esp(x: &Array<f32>, out: &mut Array<f32>, m: usize, #[comptime] n: usize) {
    let p = ABSOLUTE_POS;
    if p < m {
        let mut s = Array::<f32>::new(n + 1);
        s[0] = 1.0;
        #[unroll]
        for j in 0..n {
            s[j + 1] = 0.0;
        }
        for i in 0..m {
            if i != p {
                let xi = x[i];
                #[unroll]
                for k in 0..n {
                    let j = n - 1 - k;
                    let term = xi * s[j];
                    s[j + 1] += term;
                }
            }
        }
        out[p] = s[n];
    }
}
