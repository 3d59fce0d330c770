//! Bugs in prefix sums, within a block and chained across blocks.

use super::{BLOCK, BLOCKS, sums_of};
use warpsmith::prelude::*;

#[kernel]
fn scan_in_place(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut sums, t, i) = (shared::array::<u32>(BLOCK), thread::idx().x, thread::global_idx().x);
    sums[t] = x[i];
    for level in 0..BLOCK.ilog2() {
        block::sync();
        let left = if t >= 1 << level { sums[t - (1 << level)] } else { 0 };
        if !bug {
            block::sync();
        }
        sums[t] += left;
    }
    y[i] = sums[t];
}

#[kernel]
fn scan_leaves_front_of_second_buffer(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut sums, t, i) = (shared::array::<u32>([2, BLOCK]), thread::idx().x, thread::global_idx().x);
    let mut from = 0;
    sums[[from, t]] = x[i];
    for level in 0..BLOCK.ilog2() {
        block::sync();
        if t >= 1 << level {
            sums[[1 - from, t]] = sums[[from, t]] + sums[[from, t - (1 << level)]];
        } else if !bug {
            sums[[1 - from, t]] = sums[[from, t]];
        }
        from = 1 - from;
    }
    y[i] = sums[[from, t]];
}

/// Brent and Kung's scan: a tree up, and then down.
#[kernel]
fn scan_read_out_before_last_step(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut sums, t, i) = (shared::array::<u32>(BLOCK), thread::idx().x, thread::global_idx().x);
    let levels = BLOCK.ilog2();
    sums[t] = x[i];
    for round in 0..2 * levels {
        block::sync();
        let stride: usize = if round < levels { 1 << round } else { 1 << (2 * levels - 1 - round) };
        let right = (t + 1) * 2 * stride - 1 + if round < levels { 0 } else { stride };
        if right < BLOCK {
            sums[right] += sums[right - stride];
        }
    }
    if !bug {
        block::sync();
    }
    y[i] = sums[t];
}

fn prefix_sums(x: &[u32]) -> Vec<u32> {
    (1..=x.len()).map(|end| x[..end].iter().sum()).collect()
}

fn block_scans(x: &[u32]) -> Vec<u32> {
    x.chunks(BLOCK).flat_map(prefix_sums).collect()
}

/// Waits until the block before has published its running total.
#[device]
fn total_before(totals: &mut [u32], ready: &mut [u32]) -> u32 {
    let b = block::idx().x;
    if b == 0 {
        return 0;
    }
    while ready.atomic_load(b - 1) == 0 {}
    fence::device();
    totals[b - 1]
}

#[kernel]
fn chained_scan_with_block_fence(x: &[u32], y: &mut [u32], ready: &mut [u32], #[specialize] bug: bool) {
    let (sum, b) = (block::sum(x[thread::global_idx().x]), block::idx().x);
    if thread::idx().x == 0 {
        y[b] = total_before(y, ready) + sum;
        if bug {
            fence::block();
        } else {
            fence::device();
        }
        ready.atomic_store(b, 1);
    }
}

#[kernel]
fn chained_scan_flags_before_writing(x: &[u32], y: &mut [u32], ready: &mut [u32], #[specialize] bug: bool) {
    let (sum, b) = (block::sum(x[thread::global_idx().x]), block::idx().x);
    if thread::idx().x == 0 {
        let total = total_before(y, ready) + sum;
        if bug {
            ready.atomic_store(b, 1);
        }
        y[b] = total;
        fence::device();
        if !bug {
            ready.atomic_store(b, 1);
        }
    }
}

cases! {
    |x, y, work|
    scan_in_place(x, y): "data race", block_scans;
    scan_leaves_front_of_second_buffer(x, y): "uninitialized", block_scans;
    scan_read_out_before_last_step(x, y): "data race", block_scans;
    chained_scan_with_block_fence(x, y, work): "data race", |x| prefix_sums(&sums_of(x, BLOCK));
    chained_scan_flags_before_writing(x, y, work): "data race", |x| prefix_sums(&sums_of(x, BLOCK));
}
