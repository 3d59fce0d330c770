//! Bugs from assuming that the lanes of a warp run in lockstep, which has not been guaranteed since Volta.

use super::{BLOCK, BLOCKS, sums_of};
use warpsmith::prelude::*;

#[kernel]
fn warp_sum_in_lockstep(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut part, t, i) = (shared::array::<u32>(BLOCK), thread::idx().x, thread::global_idx().x);
    part[t] = x[i];
    block::sync();
    for level in 1..=5 {
        if warp::lane() < 32 >> level {
            part[t] += part[t + (32 >> level)];
        }
        if !bug {
            warp::sync();
        }
    }
    if warp::lane() == 0 {
        y[i / 32] = part[t];
    }
}

#[kernel]
fn warp_sync_between_warps(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut sums, t) = (shared::array::<u32>(BLOCK / 32), thread::idx().x);
    let sum = warp::sum(x[thread::global_idx().x]);
    if warp::lane() == 0 {
        sums[t / 32] = sum;
    }
    if bug {
        warp::sync();
    } else {
        block::sync();
    }
    if t < sums.len() {
        y.atomic_add(block::idx().x, sums[t]);
    }
}

#[kernel]
fn vote_taken_for_warp_sync(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut staged, t, i) = (shared::array::<u32>(BLOCK), thread::idx().x, thread::global_idx().x);
    staged[t] = x[i];
    if warp::any(x[i] > 0) {
        if !bug {
            warp::sync();
        }
        y[i] = staged[t ^ 31];
    }
}

#[kernel]
fn half_warps_sync_apart(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (mut staged, t, i) = (shared::array::<u32>(BLOCK), thread::idx().x, thread::global_idx().x);
    staged[t] = x[i];
    let own_half = 0xffff << (warp::lane() & 16);
    warp::masked(if bug { own_half } else { u32::MAX }).sync();
    y[i] = staged[t ^ 31];
}

fn warps_reversed(x: &[u32]) -> Vec<u32> {
    x.chunks(32).flat_map(|lanes| lanes.iter().rev()).copied().collect()
}

const RAGGED: usize = BLOCKS * BLOCK - 10;

#[kernel]
fn shuffle_from_returned_lanes(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let i = thread::global_idx().x;
    if bug && i >= RAGGED {
        return;
    }
    let mut sum = if i < RAGGED { x[i] } else { 0 };
    for level in 1..=5 {
        sum += warp::shuffle_down(sum, 32 >> level);
    }
    if warp::lane() == 0 {
        y[i / 32] = sum;
    }
}

#[kernel]
fn whole_warp_call_by_some_lanes(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
    let (i, mut sum) = (thread::global_idx().x, 0);
    if i < RAGGED || !bug {
        sum = warp::sum(if i < RAGGED { x[i] } else { 0 });
    }
    let total = block::sum(if warp::lane() == 0 { sum } else { 0 });
    if thread::idx().x == 0 {
        y[block::idx().x] = total;
    }
}

cases! {
    |x, y, work|
    warp_sum_in_lockstep(x, y): "data race", |x| sums_of(x, 32);
    warp_sync_between_warps(x, y): "data race", |x| sums_of(x, BLOCK);
    vote_taken_for_warp_sync(x, y): "data race", warps_reversed;
    half_warps_sync_apart(x, y): "data race", warps_reversed;
    shuffle_from_returned_lanes(x, y): "divergent", |x| sums_of(&x[..RAGGED], 32);
    whole_warp_call_by_some_lanes(x, y): "divergent", |x| sums_of(&x[..RAGGED], BLOCK), may_hang;
}
