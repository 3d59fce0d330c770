//! Bugs in sums, within a block and across blocks.

use super::{BLOCK, BLOCKS, LEN, sums_of};
use warpsmith::prelude::*;

/// Leaves the sum in `part[0]`, for all threads to read.
#[device]
fn tree_sum(part: &mut [u32]) {
    let t = thread::idx().x;
    let mut step = BLOCK / 2;
    while step > 0 {
        if t < step {
            part[t] += part[t + step];
        }
        block::sync();
        step /= 2;
    }
}

#[kernel]
fn sum_without_barrier_after_load(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let mut part = shared::array::<u32>(BLOCK);
    part[thread::idx().x] = x[thread::global_idx().x];
    if !bug {
        block::sync();
    }
    tree_sum(&mut part);
    if thread::idx().x == 0 {
        y[block::idx().x] = part[0];
    }
}

#[kernel]
fn sum_without_barrier_between_steps(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut part, t) = (shared::array::<u32>(BLOCK), thread::idx().x);
    part[t] = x[thread::global_idx().x];
    for level in 0..BLOCK.ilog2() {
        if level == 0 || !bug {
            block::sync();
        }
        if t % (2 << level) == 0 {
            part[t] += part[t + (1 << level)];
        }
    }
    if t == 0 {
        y[block::idx().x] = part[0];
    }
}

#[kernel]
fn sum_with_barrier_under_condition(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut part, t) = (shared::array::<u32>(BLOCK), thread::idx().x);
    part[t] = x[thread::global_idx().x];
    block::sync();
    for level in 1..=BLOCK.ilog2() {
        let active = t < BLOCK >> level;
        if active {
            part[t] += part[t + (BLOCK >> level)];
        }
        if active || !bug {
            block::sync();
        }
    }
    block::sync();
    if t == BLOCK - 1 {
        y[block::idx().x] = part[0];
    }
}

const RAGGED: usize = LEN - 24;

#[kernel]
fn sum_without_padding_the_tail(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut part, i) = (shared::array::<u32>(BLOCK), thread::global_idx().x);
    if i < RAGGED {
        part[i % BLOCK] = x[i];
    } else if !bug {
        part[i % BLOCK] = 0;
    }
    block::sync();
    tree_sum(&mut part);
    if i % BLOCK == 0 {
        y[i / BLOCK] = part[0];
    }
}

#[kernel]
fn scratch_reused_while_being_read(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut part, t, value) = (shared::array::<u32>(BLOCK), thread::idx().x, x[thread::global_idx().x]);
    part[t] = value;
    block::sync();
    tree_sum(&mut part);
    let mean = part[0] / BLOCK as u32;
    if !bug {
        block::sync();
    }
    part[t] = value.abs_diff(mean);
    block::sync();
    tree_sum(&mut part);
    if t == 0 {
        y[block::idx().x] = part[0];
    }
}

fn deviations(x: &[u32]) -> Vec<u32> {
    let of_block = |(block, sum): (&[u32], u32)| block.iter().map(|value| value.abs_diff(sum / BLOCK as u32)).sum();
    x.chunks(BLOCK).zip(sums_of(x, BLOCK)).map(of_block).collect()
}

#[kernel]
fn total_never_cleared(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut total, first) = (shared::array::<u32>(1), thread::idx().x == 0);
    if first && !bug {
        total[0] = 0;
    }
    block::sync();
    total.atomic_add(0, x[thread::global_idx().x]);
    block::sync();
    if first {
        y[block::idx().x] = total[0];
    }
}

#[kernel]
fn blocks_add_without_atomic(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let sum = block::sum(x[thread::global_idx().x]);
    if thread::idx().x > 0 {
        return;
    }
    if bug {
        y[0] += sum;
    } else {
        y.atomic_add(0, sum);
    }
}

#[kernel]
fn last_block_sums_without_fence(x: &[u32], y: &mut [u32], work: &mut [u32], #[specialize] bug: bool) {
    let sum = block::sum(x[thread::global_idx().x]);
    if thread::idx().x == 0 {
        work[block::idx().x] = sum;
        if !bug {
            fence::device();
        }
        if work.atomic_add(BLOCKS, 1) as usize == BLOCKS - 1 {
            fence::device();
            for other in 0..BLOCKS {
                y[0] += work[other];
            }
        }
    }
}

#[kernel]
fn lock_released_without_fence(x: &[u32], y: &mut [u32], lock: &mut [u32], #[specialize] bug: bool) {
    let sum = warp::sum(x[thread::global_idx().x]);
    if warp::lane() == 0 {
        while lock.atomic_compare_swap(0, 0, 1) != 0 {}
        fence::device();
        y[0] += sum;
        if !bug {
            fence::device();
        }
        lock.atomic_store(0, 0);
    }
}

cases! {
    |x, y, work|
    sum_without_barrier_after_load(x, y): "data race", |x| sums_of(x, BLOCK);
    sum_without_barrier_between_steps(x, y): "data race", |x| sums_of(x, BLOCK);
    sum_with_barrier_under_condition(x, y): "divergent", |x| sums_of(x, BLOCK), may_hang;
    sum_without_padding_the_tail(x, y): "uninitialized", |x| sums_of(&x[..RAGGED], BLOCK);
    scratch_reused_while_being_read(x, y): "data race", deviations;
    total_never_cleared(x, y): "uninitialized", |x| sums_of(x, BLOCK);
    blocks_add_without_atomic(x, y): "data race", |x| sums_of(x, LEN);
    last_block_sums_without_fence(x, y, work): "data race", |x| sums_of(x, LEN);
    lock_released_without_fence(x, y, work): "data race", |x| sums_of(x, LEN);
}
