//! Tiles and double buffering. The input is a square matrix, and each block has one tile of it.

use super::{BLOCK, BLOCKS, LEN};
use warpsmith::prelude::*;

const SIDE: usize = 32;
const TILE: usize = 16;

/// The thread's row and column in its tile, and those of the tile's corner.
#[device]
fn place() -> (usize, usize, usize, usize) {
    let (t, b) = (thread::idx().x, block::idx().x);
    (t / TILE, t % TILE, b / 2 * TILE, b % 2 * TILE)
}

#[kernel]
fn transpose_without_barrier(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut tile, (r, c, top, left)) = (shared::array::<u32>([TILE, TILE + 1]), place());
    tile[[r, c]] = x[(top + r) * SIDE + left + c];
    if !bug {
        block::sync();
    }
    y[(left + r) * SIDE + top + c] = tile[[c, r]];
}

#[kernel]
fn product_loads_over_tile_in_use(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut a, mut b) = (shared::array::<u32>([TILE, TILE]), shared::array::<u32>([TILE, TILE]));
    let (r, c, top, left) = place();
    for start in (0..SIDE).step_by(TILE) {
        a[[r, c]] = x[(top + r) * SIDE + start + c];
        b[[r, c]] = x[(start + r) * SIDE + left + c];
        block::sync();
        for k in 0..TILE {
            y[(top + r) * SIDE + left + c] += a[[r, k]] * b[[k, c]];
        }
        if !bug {
            block::sync();
        }
    }
}

fn squared(x: &[u32]) -> Vec<u32> {
    (0..LEN).map(|i| (0..SIDE).map(|k| x[i / SIDE * SIDE + k] * x[k * SIDE + i % SIDE]).sum()).collect()
}

#[device]
fn count_below(chunk: &[u32], value: u32) -> u32 {
    let mut count = 0;
    for &other in chunk.iter() {
        count += (other < value) as u32;
    }
    count
}

const CHUNK: usize = 64;

#[kernel]
fn prefetch_into_buffer_in_use(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut chunks, t, i) = (shared::array::<u32>([2, CHUNK]), thread::idx().x, thread::global_idx().x);
    if t < CHUNK {
        chunks[[0, t]] = x[t];
    }
    for round in 0..BLOCK / CHUNK {
        block::sync();
        let next = if bug { round % 2 } else { (round + 1) % 2 };
        if t < CHUNK {
            chunks[[next, t]] = x[(round + 1) * CHUNK + t];
        }
        y[i] += count_below(chunks.row(round % 2), x[i]);
    }
}

#[kernel]
fn first_buffer_never_filled(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut chunks, t, i) = (shared::array::<u32>([2, CHUNK]), thread::idx().x, thread::global_idx().x);
    for fetched in bug as usize..=BLOCK / CHUNK {
        if t < CHUNK {
            chunks[[fetched % 2, t]] = x[fetched * CHUNK + t];
        }
        if fetched > 0 {
            y[i] += count_below(chunks.row((fetched - 1) % 2), x[i]);
        }
        block::sync();
    }
}

/// How many of the first block's values lie below each value.
fn ranks(x: &[u32]) -> Vec<u32> {
    x.iter().map(|value| x[..BLOCK].iter().filter(|other| *other < value).count() as u32).collect()
}

#[device]
fn mirrored(value: u32) -> u32 {
    let (mut staged, t) = (shared::array::<u32>(BLOCK), thread::idx().x);
    staged[t] = value;
    block::sync();
    staged[BLOCK - 1 - t]
}

#[kernel]
fn helper_with_barrier_in_both_branches(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let i = thread::global_idx().x;
    let inside = i < LEN - CHUNK;
    y[i] = match (bug, inside) {
        (true, true) => mirrored(x[i]),
        (true, false) => mirrored(0),
        (false, _) => mirrored(if inside { x[i] } else { 0 }),
    };
}

cases! {
    |x, y, work|
    transpose_without_barrier(x, y): "data race", |x| (0..LEN).map(|i| x[i % SIDE * SIDE + i / SIDE]).collect();
    product_loads_over_tile_in_use(x, y): "data race", squared;
    prefetch_into_buffer_in_use(x, y): "data race", ranks;
    first_buffer_never_filled(x, y): "uninitialized", ranks;
    helper_with_barrier_in_both_branches(x, y): "divergent", |x| {
        (0..LEN).map(|i| x[..LEN - CHUNK].get(i ^ (BLOCK - 1)).copied().unwrap_or(0)).collect()
    };
}
