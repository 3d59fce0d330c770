//! Reductions and scans over the threads of a block, written in device code. Each warp scans its own lanes, and leaves
//! its total in shared memory for the others.

use super::warp_scans::{last_of, of_lane_before, scan_among, scan_of_first};
use super::{block, shared, thread, warp};
use crate::DeviceCopy;
use warpsmith_macros::device;

/// The most warps that a block can have.
const MOST_WARPS: usize = 32;

/// The most warps whose totals each thread combines one by one. For more, a scan by shuffles takes fewer steps.
const MOST_IN_TURN: usize = 8;

/// Combines the `value`s of all threads by `op`, in the order of the threads, and gives every thread the result.
///
/// `op` must be associative, and need not commute. Only some threads run each call of it, so it must not wait for
/// others. Threads are in the order of `z`, then `y`, then `x`. A block of several warps takes shared memory for 32
/// values.
///
/// ```
/// use warpsmith::prelude::*;
///
/// #[derive(Clone, Copy, DeviceCopy)]
/// #[repr(C)]
/// struct Best {
///     score: f32,
///     index: u32,
/// }
///
/// /// Of equal scores, the first wins.
/// #[kernel(block = 100)]
/// fn arg_max(scores: &[f32], winner: &mut [u32]) {
///     let t = thread::idx().x;
///     let own = Best { score: scores[t], index: t as u32 };
///     let best = block::reduce(own, |a, b| if b.score > a.score { b } else { a });
///     if t == 0 {
///         winner[0] = best.index;
///     }
/// }
///
/// let dev = Device::auto()?;
/// let (scores, mut winner) = (Vec::from_iter((0..100).map(|i| (i % 45) as f32)), dev.zeros(1)?);
/// arg_max(&dev.upload(&scores)?, &mut winner).grid(1).run(&dev)?;
/// assert_eq!(winner.to_vec()?, [44]);
/// # Ok::<(), warpsmith::Error>(())
/// ```
#[device]
pub fn reduce<T: DeviceCopy>(value: T, op: impl Fn(T, T) -> T) -> T {
    let (whole, lanes) = (warp::masked(u32::MAX), warp::ballot(true));
    let scanned = scan_among(whole, lanes, value, &op);
    if thread_count() <= warp::SIZE {
        block::sync();
        return whole.shuffle(scanned, last_of(lanes));
    }
    over_warps_before(thread_count().div_ceil(warp::SIZE), lanes, scanned, &op).unwrap_or(scanned)
}

/// As [`reduce`], over the threads up to and including the caller.
#[device]
pub fn scan<T: DeviceCopy>(value: T, op: impl Fn(T, T) -> T) -> T {
    let lanes = warp::ballot(true);
    let scanned = scan_among(warp::masked(u32::MAX), lanes, value, &op);
    match over_warps_before(own_warp(), lanes, scanned, &op) {
        Some(earlier) => op(earlier, scanned),
        None => scanned,
    }
}

/// As [`reduce`], over the threads before the caller. The first thread gets `identity`.
#[device]
pub fn exclusive_scan<T: DeviceCopy>(value: T, identity: T, op: impl Fn(T, T) -> T) -> T {
    let (whole, lanes) = (warp::masked(u32::MAX), warp::ballot(true));
    let scanned = scan_among(whole, lanes, value, &op);
    let in_warp = of_lane_before(whole, lanes, scanned);
    match (over_warps_before(own_warp(), lanes, scanned, &op), in_warp) {
        (Some(earlier), Some(later)) => op(earlier, later),
        (earlier, later) => earlier.or(later).unwrap_or(identity),
    }
}

/// A barrier that combines the totals of the warps before the warp `end`, or gives `None` if none of them has a thread
/// left. A warp's total is the `scanned` of the last of its `lanes`.
#[device]
fn over_warps_before<T: DeviceCopy>(end: usize, lanes: u32, scanned: T, op: impl Fn(T, T) -> T) -> Option<T> {
    let threads = thread_count();
    let warps = threads.div_ceil(warp::SIZE);
    if warps == 1 {
        block::sync();
        return None;
    }
    let mut totals = shared::array::<T>(MOST_WARPS);
    if warp::lane() == last_of(lanes) {
        totals[own_warp()] = scanned;
    }
    let present = block::sync_count(true);
    let result = if present < threads {
        of_warps_left(&totals, present, end, op)
    } else if warps > MOST_IN_TURN && threads % warp::SIZE == 0 {
        let scanned = scan_of_first(warp::masked(u32::MAX), warps, totals[warp::lane().min(warps - 1)], op);
        (end > 0).then_some(warp::shuffle(scanned, end.wrapping_sub(1) % warp::SIZE))
    } else {
        let mut total = totals[0];
        #[unroll]
        for other in 1..warps {
            if other < end {
                total = op(total, totals[other]);
            }
        }
        (end > 0).then_some(total)
    };
    // The next call writes to the same array.
    block::sync();
    result
}

/// Combines the `totals` before `end` in a block that has only `present` threads left, so that some warps wrote none.
///
/// The loop ends by the threads that it counts, since NVRTC would unroll one over a constant number of warps.
#[device]
fn of_warps_left<T: DeviceCopy>(totals: &[T], present: usize, end: usize, op: impl Fn(T, T) -> T) -> Option<T> {
    let (mut total, mut other, mut from_other_on) = (None, 0, present);
    while from_other_on > 0 {
        let after_other = block::sync_count(own_warp() > other);
        if after_other < from_other_on && other < end {
            let next = totals[other % MOST_WARPS];
            total = Some(total.map_or(next, |total| op(total, next)));
        }
        (other, from_other_on) = (other + 1, after_other);
    }
    total
}

#[device]
fn thread_count() -> usize {
    let size = block::dim();
    size.x * size.y * size.z
}

/// The position of the caller's warp in the block.
#[device]
fn own_warp() -> usize {
    let (at, size) = (thread::idx(), block::dim());
    (at.x + size.x * (at.y + size.y * at.z)) / warp::SIZE
}
