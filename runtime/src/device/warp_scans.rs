//! Reductions and scans over the lanes of a warp, written in device code.
//!
//! Only results over neighbouring runs of lanes are ever combined, so `op` sees no value that the caller did not give.

use super::warp::{self, Masked};
use crate::DeviceCopy;
use warpsmith_macros::device;

/// Combines the `value`s of all lanes by `op`, in the order of the lanes, and gives every lane the result.
///
/// `op` must be associative, and need not commute. Only some lanes run each call of it, so it must not wait for others.
#[device]
pub fn reduce<T: DeviceCopy>(value: T, op: impl Fn(T, T) -> T) -> T {
    warp::masked(u32::MAX).reduce(value, op)
}

/// As [`reduce`], over the lanes up to and including the caller.
///
/// ```
/// use warpsmith::prelude::*;
///
/// /// Replaces each zero by the last other value before it.
/// #[kernel(block = 5)]
/// fn fill_gaps(x: &mut [u32]) {
///     x[warp::lane()] = warp::scan(x[warp::lane()], |earlier, later| if later == 0 { earlier } else { later });
/// }
///
/// let dev = Device::auto()?;
/// let mut x = dev.upload(&[7, 0, 0, 2, 0])?;
/// fill_gaps(&mut x).grid(1).run(&dev)?;
/// assert_eq!(x.to_vec()?, [7, 7, 7, 2, 2]);
/// # Ok::<(), warpsmith::Error>(())
/// ```
#[device]
pub fn scan<T: DeviceCopy>(value: T, op: impl Fn(T, T) -> T) -> T {
    warp::masked(u32::MAX).scan(value, op)
}

/// As [`reduce`], over the lanes before the caller. The first lane gets `identity`.
#[device]
pub fn exclusive_scan<T: DeviceCopy>(value: T, identity: T, op: impl Fn(T, T) -> T) -> T {
    warp::masked(u32::MAX).exclusive_scan(value, identity, op)
}

#[device]
impl Masked {
    /// As [`reduce`], among these lanes.
    pub fn reduce<T: DeviceCopy>(self, value: T, op: impl Fn(T, T) -> T) -> T {
        let lanes = self.ballot(true);
        self.shuffle(scan_among(self, lanes, value, op), last_of(lanes))
    }

    /// As [`scan`], among these lanes.
    pub fn scan<T: DeviceCopy>(self, value: T, op: impl Fn(T, T) -> T) -> T {
        scan_among(self, self.ballot(true), value, op)
    }

    /// As [`exclusive_scan`], among these lanes.
    pub fn exclusive_scan<T: DeviceCopy>(self, value: T, identity: T, op: impl Fn(T, T) -> T) -> T {
        let lanes = self.ballot(true);
        of_lane_before(self, lanes, scan_among(self, lanes, value, op)).unwrap_or(identity)
    }
}

/// The inclusive scan over `lanes`, which has a bit for each lane of `group` that has not returned.
#[device]
pub(super) fn scan_among<T: DeviceCopy>(group: Masked, lanes: u32, mut value: T, op: impl Fn(T, T) -> T) -> T {
    if lanes & lanes.wrapping_add(1) == 0 {
        return scan_of_first(group, warp::SIZE, value, op);
    }
    // There are gaps between the lanes. Each lane takes over the result of the nearest one that its own result lacks,
    // and with it the set of lanes that this one lacks.
    let mut lacking = below_caller(lanes);
    while group.any(lacking != 0) {
        let source = if lacking == 0 { warp::lane() } else { last_of(lacking) };
        let (earlier, still_lacking) = group.shuffle((value, lacking), source);
        if lacking != 0 {
            value = op(earlier, value);
        }
        lacking = still_lacking;
    }
    value
}

/// The inclusive scan over the first `count` lanes, if no lane before the caller is absent. Later lanes keep their
/// `value`.
#[device]
pub(super) fn scan_of_first<T: DeviceCopy>(group: Masked, count: usize, mut value: T, op: impl Fn(T, T) -> T) -> T {
    let lane = warp::lane() as u32;
    #[unroll]
    for step in 0..count.next_power_of_two().trailing_zeros() {
        let distance = 1u32 << step;
        let earlier = group.shuffle_up(value, distance as usize);
        if lane >= distance && lane < count as u32 {
            value = op(earlier, value);
        }
    }
    value
}

/// The `value` of the nearest of `lanes` before the caller.
#[device]
pub(super) fn of_lane_before<T: DeviceCopy>(group: Masked, lanes: u32, value: T) -> Option<T> {
    let before = below_caller(lanes);
    let source = if before == 0 { warp::lane() } else { last_of(before) };
    (before != 0).then_some(group.shuffle(value, source))
}

#[device]
fn below_caller(lanes: u32) -> u32 {
    lanes & !(u32::MAX << warp::lane())
}

/// The highest of `lanes`, of which there is at least one. The remainder shows the C compiler that this is a lane.
#[device]
pub(super) fn last_of(lanes: u32) -> usize {
    (31u32.wrapping_sub(lanes.leading_zeros()) % 32) as usize
}
