//! Proofs of indices into rows, batches and tiles, and of strided ones.

use crate::Trial;
use warpsmith::prelude::*;

crate::trials![
    a_tiled_product_with_ragged_edges,
    bodies_in_tiles_of_which_the_last_is_short,
    a_block_for_each_row,
    offsets_that_step_along,
    a_chunk_for_each_thread_and_wide_loads,
    triangles_and_reversals,
    data_that_is_guarded_masked_or_narrow
];

fn a_tiled_product_with_ragged_edges(trial: &Trial) {
    const TILE: usize = 4;
    #[kernel(block = (TILE, TILE))]
    fn gram(a: &[f32], c: &mut [f32], m: usize, k: usize) {
        let mut left = shared::array::<f32>([TILE, TILE]);
        let mut right = shared::array::<f32>(TILE * TILE);
        let (Dim3 { x: tx, y: ty, .. }, Dim3 { x: col, y: row, z: batch }) = (thread::idx(), thread::global_idx());
        let a = &a[batch * m * k..(batch + 1) * m * k];
        let mut acc = 0.0;
        for tile in 0..k.div_ceil(TILE) {
            left[[ty, tx]] = if row < m && tile * TILE + tx < k { a[row * k + tile * TILE + tx] } else { 0.0 };
            right[ty * TILE + tx] = if col < m && tile * TILE + ty < k { a[col * k + ty + tile * TILE] } else { 0.0 };
            block::sync();
            for i in 0..TILE {
                acc += left[[ty, i]] * right[i * TILE + tx];
            }
            block::sync();
        }
        if row < m && col < m {
            c[(batch * m + row) * m + col] = acc;
        }
    }
    trial.assert_free([2 * 6 * 7, 2 * 6 * 6], |a, c| gram(a, c, 6, 7).threads((6, 6, 2)));
}

fn bodies_in_tiles_of_which_the_last_is_short(trial: &Trial) {
    #[kernel(block = 32)]
    fn attract(bodies: &[f32], force: &mut [f32]) {
        let mut tile = shared::array::<f32>(32);
        let (t, i, n) = (thread::idx().x, thread::global_idx().x, bodies.len() / 3);
        let mut sum = 0.0;
        for start in (0..n).step_by(32) {
            let end = (start + 32).min(n);
            if start + t < end {
                tile[t] = bodies[3 * (start + t) + 2];
            }
            block::sync();
            for j in start..end {
                sum += tile[j - start];
            }
            for j in 0..(n - start).min(32) {
                sum += tile[j] * bodies[3 * (start + j)];
            }
            block::sync();
        }
        if 3 * i < bodies.len() {
            force[i] = sum * bodies[3 * i + 1];
        }
    }
    trial.assert_free([3 * 50, 50], |bodies, force| attract(bodies, force).threads(50));
}

fn a_block_for_each_row(trial: &Trial) {
    #[kernel(block = 32)]
    fn softmax(x: &[f32], out: &mut [f32], rows: usize, cols: usize) {
        let mut row = block::idx().x;
        while row < rows {
            let (from, to) = (&x[row * cols..][..cols], &mut out[row * cols..(row + 1) * cols]);
            let mut sum = 0.0;
            for c in (thread::idx().x..cols).step_by(block::dim().x) {
                sum += from[c].exp();
            }
            let total = block::sum(sum);
            for c in (thread::idx().x..from.len()).step_by(32) {
                to[c] = from[c].exp() / total;
            }
            row += grid::dim().x;
        }
    }
    trial.assert_free([5 * 40, 5 * 40], |x, out| softmax(x, out, 5, 40).grid(2));
}

fn offsets_that_step_along(trial: &Trial) {
    #[kernel(block = 32)]
    fn walk(x: &[f32], out: &mut [f32], rows: usize) {
        let col = thread::idx().x;
        let (mut at, mut sum) = (col, 0.0);
        for _ in 0..rows {
            sum += x[at];
            at += 32;
        }
        let (mut kept, mut count, mut tap) = ([0.0; 12], 0, 0);
        for _ in 0..3 {
            for _ in 0..4 {
                if x[tap] > sum / 9.0 {
                    kept[count] = x[tap];
                    count += 1;
                }
                tap += 1;
            }
        }
        out[col] = if count > 0 { kept[count - 1] } else { sum };
    }
    trial.assert_free([3 * 32, 32], |x, out| walk(x, out, 3).grid(1));
}

fn a_chunk_for_each_thread_and_wide_loads(trial: &Trial) {
    #[kernel(block = 32)]
    fn chunks(x: &[f32], out: &mut [f32], chunk: usize) {
        let i = thread::global_idx().x;
        let start = i * chunk;
        if start >= x.len() {
            return;
        }
        let mine = &x[start..(start + chunk).min(x.len())];
        let mut sum = mine[0] + mine[mine.len() - 1];
        for (a, b) in mine.iter().zip(mine[1..].iter()) {
            sum += a * b;
        }
        for pair in mine.chunks_exact(2) {
            sum += pair[0] - pair[1];
        }
        if 4 * i + 4 <= x.len() {
            sum += x.load::<4>(4 * i)[3];
        }
        out[i] = sum;
    }
    trial.assert_free([101, 15], |x, out| chunks(x, out, 7).grid(1));
}

fn triangles_and_reversals(trial: &Trial) {
    #[kernel(block = 32)]
    fn pairs(x: &[f32], out: &mut [f32]) {
        let (i, n) = (thread::global_idx().x, x.len());
        if i < n {
            let mut sum = x[n - 1 - i];
            for j in i + 1..n {
                sum += x[j - i - 1] * x[j];
            }
            for j in (0..=i).rev() {
                sum += x[i - j] * x[j];
            }
            out[i * (i + 1) / 2] = sum;
        }
    }
    trial.assert_free([20, 191], |x, out| pairs(x, out).grid(1));
}

fn data_that_is_guarded_masked_or_narrow(trial: &Trial) {
    #[kernel(block = 32)]
    fn count(x: &[f32], bins: &mut [f32], size: usize) {
        let mut by_byte = local::array::<f32>(256);
        for i in (thread::global_idx().x..x.len()).step_by(grid::threads().x) {
            let bits = x[i].to_bits().wrapping_mul(0x9e37_79b9) as usize;
            by_byte[x[i] as u8 as usize] += 1.0;
            bins.atomic_add(bits % size, by_byte[bits >> 8 & 255]);
            bins.atomic_add((x[i] as usize).min(size - 1), 1.0);
            if bits < size {
                bins.atomic_add(bits, 1.0);
            }
        }
    }
    trial.assert_proved([100, 8], |x, bins| count(x, bins, 8).grid(2));
}
