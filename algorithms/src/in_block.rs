//! Scans and sorts inside a kernel, of `N` items for each thread of a block.
//!
//! The items are in the order of the threads, by `z`, then `y`, then `x`: the first thread has the first `N`.

use crate::Key;
use std::cmp::Ordering;
use warpsmith::prelude::*;

/// Replaces each of the block's items by the total up to and including it. The first thread has the first `N` items.
///
/// It is a barrier, which every thread of the block must call. `op` is as for [`block::scan`].
#[device]
pub fn block_scan<T: DeviceCopy, const N: usize>(mut items: [T; N], op: impl Fn(T, T) -> T) -> [T; N] {
    if N == 0 {
        block::sync();
        return items;
    }
    #[unroll]
    for k in 1..N {
        items[k] = op(items[k - 1], items[k]);
    }
    // The first thread does not use its result, so any value serves as the identity.
    let before = block::exclusive_scan(items[N - 1], items[0], &op);
    if thread_rank() > 0 {
        #[unroll]
        for k in 0..N {
            items[k] = op(before, items[k]);
        }
    }
    items
}

/// As [`block_scan`], but with the total before each item. The block's first item becomes `identity`.
#[device]
pub fn block_exclusive_scan<T: DeviceCopy, const N: usize>(
    mut items: [T; N],
    identity: T,
    op: impl Fn(T, T) -> T,
) -> [T; N] {
    let mut total = identity;
    #[unroll]
    for k in 0..N {
        let item = items[k];
        items[k] = total;
        total = op(total, item);
    }
    let before = block::exclusive_scan(total, identity, &op);
    #[unroll]
    for k in 0..N {
        items[k] = op(before, items[k]);
    }
    items
}

/// Sorts the block's items, and gives the first thread the least `N`.
///
/// It is a barrier, which every thread of the block must call, and takes shared memory for all the items.
///
/// ```
/// use warpsmith::prelude::*;
/// use warpsmith_algorithms::block_sort;
///
/// #[kernel(block = 3)]
/// fn sort_six(x: &mut [f32]) {
///     let first = 2 * thread::idx().x;
///     let sorted = block_sort(x.load::<2>(first));
///     x.store(first, sorted);
/// }
///
/// let dev = Device::auto()?;
/// let mut x = dev.upload(&[5.0, -1.0, 4.0, 0.5, 9.0, 2.0])?;
/// sort_six(&mut x).grid(1).run(&dev)?;
/// assert_eq!(x.to_vec()?, [-1.0, 0.5, 2.0, 4.0, 5.0, 9.0]);
/// # Ok::<(), warpsmith::Error>(())
/// ```
#[device]
pub fn block_sort<K: Key, const N: usize>(items: [K; N]) -> [K; N] {
    block_sort_by(items, |a: K, b: K| a.radix().cmp(&b.radix()))
}

/// As [`block_sort`], in the total order of `compare`. Equal items keep their order.
///
/// Only some threads run each call of `compare`, so it must not hold a barrier or a warp call.
#[device]
pub fn block_sort_by<T: DeviceCopy, const N: usize>(mut items: [T; N], compare: impl Fn(T, T) -> Ordering) -> [T; N] {
    // Each thread sorts its own items. Swaps of neighbours are stable, and their constant indices keep to registers.
    #[unroll]
    for round in 0..N {
        #[unroll]
        for k in 1..N {
            if k % 2 != round % 2 && compare(items[k], items[k - 1]).is_lt() {
                (items[k - 1], items[k]) = (items[k], items[k - 1]);
            }
        }
    }
    let size = block::dim();
    let mut all = shared::dynamic_array::<T>(size.x * size.y * size.z * N);
    let (rank, len) = (thread_rank(), all.len());
    // Each round merges pairs of sorted stretches, each of which holds the items of `threads` threads.
    let mut threads = 1;
    while threads * N < len {
        all.store(rank * N, items);
        block::sync();
        let start = (rank & !(2 * threads - 1)) * N;
        let middle = (start + threads * N).min(len);
        let end = (middle + threads * N).min(len);
        merge_part(&all[start..middle], &all[middle..end], rank * N - start, &mut items, &compare);
        block::sync();
        threads *= 2;
    }
    block::sync();
    items
}

/// Fills `part` with the items from position `skipped` on of the stable merge of `left` and `right`.
#[device]
fn merge_part<T: DeviceCopy, const N: usize>(
    left: &[T],
    right: &[T],
    skipped: usize,
    part: &mut [T; N],
    compare: impl Fn(T, T) -> Ordering,
) {
    // A binary search for how many of the skipped items come from `left`.
    let (mut low, mut high) = (skipped.saturating_sub(right.len()), skipped.min(left.len()));
    while low < high {
        let guess = (low + high) / 2;
        if compare(right[skipped - 1 - guess], left[guess]).is_lt() {
            high = guess;
        } else {
            low = guess + 1;
        }
    }
    let (mut in_left, mut in_right) = (low, skipped - low);
    #[unroll]
    for k in 0..N {
        if in_left >= left.len() || in_right < right.len() && compare(right[in_right], left[in_left]).is_lt() {
            part[k] = right[in_right];
            in_right += 1;
        } else {
            part[k] = left[in_left];
            in_left += 1;
        }
    }
}

#[device]
fn thread_rank() -> usize {
    let (at, size) = (thread::idx(), block::dim());
    at.x + size.x * (at.y + size.y * at.z)
}
