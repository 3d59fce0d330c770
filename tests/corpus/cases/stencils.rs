//! Bugs in kernels that read their neighbours' elements.

use super::{BLOCK, BLOCKS, LEN};
use warpsmith::prelude::*;

/// Each element plus its two neighbours, around a ring.
fn three_point(x: &[u32]) -> Vec<u32> {
    (0..x.len()).map(|i| x[(i + x.len() - 1) % x.len()] + x[i] + x[(i + 1) % x.len()]).collect()
}

#[kernel]
fn right_halo_not_loaded(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut tile, t, i) = (shared::array::<u32>(BLOCK + 2), thread::idx().x, thread::global_idx().x);
    tile[t + 1] = x[i];
    if t == 0 {
        tile[0] = x[(i + LEN - 1) % LEN];
    }
    if t == if bug { BLOCK } else { BLOCK - 1 } {
        tile[BLOCK + 1] = x[(i + 1) % LEN];
    }
    block::sync();
    y[i] = tile[t] + tile[t + 1] + tile[t + 2];
}

#[kernel]
fn halo_loaded_after_barrier(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut tile, t, i) = (shared::array::<u32>(BLOCK + 2), thread::idx().x, thread::global_idx().x);
    tile[t] = x[(i + LEN - 1) % LEN];
    if bug {
        block::sync();
    }
    if t < 2 {
        tile[BLOCK + t] = x[(i + BLOCK - 1) % LEN];
    }
    if !bug {
        block::sync();
    }
    y[i] = tile[t] + tile[t + 1] + tile[t + 2];
}

/// The barrier orders the neighbours within a block, but not those across its edges.
#[kernel]
fn block_barrier_taken_for_grid_barrier(x: &[u32], y: &mut [u32], staged: &mut [u32], #[specialize] bug: bool) {
    let (i, b) = (thread::global_idx().x, block::idx().x);
    staged[i] = x[i];
    block::sync();
    for offset in 0..3 {
        let j = (i + LEN - 1 + offset) % LEN;
        y[i] += if bug || j / BLOCK == b { staged[j] } else { x[j] };
    }
}

#[kernel]
fn output_tiles_overlap(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let start = block::idx().x * BLOCK;
    let end = if bug { LEN.min(start + BLOCK + 1) } else { start + BLOCK };
    for i in (start + thread::idx().x..end).step_by(BLOCK) {
        y[i] += x[(i + LEN - 1) % LEN] + x[i] + x[(i + 1) % LEN];
    }
}

const SWEEPS: usize = 3;

#[kernel]
fn sweep_overwrites_what_neighbours_read(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut ring, t, i) = (shared::array::<u32>(BLOCK), thread::idx().x, thread::global_idx().x);
    let mut value = x[i];
    for _ in 0..SWEEPS {
        ring[t] = value;
        block::sync();
        value += ring[(t + BLOCK - 1) % BLOCK] + ring[(t + 1) % BLOCK];
        if !bug {
            block::sync();
        }
    }
    y[i] = value;
}

fn swept(x: &[u32]) -> Vec<u32> {
    x.chunks(BLOCK).flat_map(|ring| (0..SWEEPS).fold(ring.to_vec(), |ring, _| three_point(&ring))).collect()
}

cases! {
    |x, y, work|
    right_halo_not_loaded(x, y): "uninitialized", three_point;
    halo_loaded_after_barrier(x, y): "data race", three_point;
    block_barrier_taken_for_grid_barrier(x, y, work): "data race", three_point;
    output_tiles_overlap(x, y): "data race", three_point;
    sweep_overwrites_what_neighbours_read(x, y): "data race", swept;
}
