//! A matrix product of any size, with shared tiles and register blocking: each thread computes 4 x 4 results.

use warpsmith::prelude::*;

/// Threads along each side of a block, which is also the depth of a tile.
const THREADS: usize = 16;
const EACH: usize = 4;
const TILE: usize = THREADS * EACH;

/// An element of a row-major matrix, which is padded with zeros.
#[device]
fn element(matrix: &[f32], [rows, cols]: [usize; 2], row: usize, col: usize) -> f32 {
    if row < rows && col < cols { matrix[row * cols + col] } else { 0.0 }
}

/// `c = a * b`, where `a` is `m` x `k` and `b` is `k` x `n`.
#[kernel(block = (THREADS, THREADS), fma)]
fn matmul(a: &[f32], b: &[f32], c: &mut [f32], m: usize, n: usize, k: usize) {
    let mut a_tile = shared::array::<f32>([TILE, THREADS]);
    let mut b_tile = shared::array::<f32>([THREADS, TILE]);
    let (t, top, left) = (thread::idx(), block::idx().y * TILE, block::idx().x * TILE);
    let mut sums = [[0.0; EACH]; EACH];
    for depth in (0..k).step_by(THREADS) {
        for i in 0..EACH {
            let (row, col) = (i * THREADS + t.y, i * THREADS + t.x);
            a_tile[[row, t.x]] = element(a, [m, k], top + row, depth + t.x);
            b_tile[[t.y, col]] = element(b, [k, n], depth + t.y, left + col);
        }
        block::sync();
        #[unroll]
        for step in 0..THREADS {
            for i in 0..EACH {
                let from_a = a_tile[[i * THREADS + t.y, step]];
                for j in 0..EACH {
                    sums[i][j] += from_a * b_tile[[step, j * THREADS + t.x]];
                }
            }
        }
        block::sync();
    }
    for i in 0..EACH {
        for j in 0..EACH {
            let (row, col) = (top + i * THREADS + t.y, left + j * THREADS + t.x);
            if row < m && col < n {
                c[row * n + col] = sums[i][j];
            }
        }
    }
}

fn main() -> warpsmith::Result<()> {
    let (m, n, k) = (100, 120, 70);
    // The inputs are small whole numbers, so that fusing a product and a sum changes no result.
    let a: Vec<f32> = (0..m * k).map(|i| (i % 13) as f32 - 6.0).collect();
    let b: Vec<f32> = (0..k * n).map(|i| (i % 7) as f32 - 3.0).collect();

    let dev = Device::auto()?;
    let mut c = dev.zeros::<f32>(m * n)?;
    matmul(&dev.upload(&a)?, &dev.upload(&b)?, &mut c, m, n, k).grid((n.div_ceil(TILE), m.div_ceil(TILE))).run(&dev)?;

    let expected: Vec<f32> = (0..m * n).map(|i| (0..k).map(|j| a[i / n * k + j] * b[j * n + i % n]).sum()).collect();
    assert_eq!(c.to_vec()?, expected);
    println!("multiplied {m} x {k} by {k} x {n} on {dev}");
    Ok(())
}
