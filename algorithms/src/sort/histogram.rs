//! Counts the digits of every pass at once.

use super::{DIGITS, digit_of};
use crate::Key;
use crate::tile::{RUN, first_index, load_runs};
use warpsmith::prelude::*;
use warpsmith::{Input, Output, Result};

const ROWS: usize = 4;
const TILE: usize = DIGITS * ROWS * RUN;

/// Adds to `histograms`, which has a count for each digit of each byte of a key.
pub(super) fn enqueue<K: Key>(
    device: &Device,
    keys: &impl Input<Element = K>,
    histograms: &mut impl Output<Element = u64>,
) -> Result<()> {
    let properties = device.properties();
    let resident = properties.multiprocessors * properties.threads_per_multiprocessor / DIGITS;
    // A block counts in `u32`s.
    let blocks = keys.len().div_ceil(TILE).min(resident).max(keys.len().div_ceil(1 << 31));
    count_digits(size_of::<K>(), keys, histograms).grid(blocks).launch(device)
}

#[kernel(block = DIGITS)]
fn count_digits<K: Key>(#[specialize] passes: usize, keys: &[K], histograms: &mut [u64]) {
    let (mut counts, own_digit) = (shared::array::<u32>(passes * DIGITS), thread::idx().x);
    for pass in 0..passes {
        counts[pass * DIGITS + own_digit] = 0;
    }
    block::sync();
    for tile in (block::idx().x..keys.len().div_ceil(TILE)).step_by(grid::dim().x) {
        let first = first_index(tile, ROWS);
        let runs = load_runs(keys, first, ROWS, K::greatest());
        #[unroll]
        for row in 0..ROWS {
            #[unroll]
            for k in 0..RUN {
                // The padding counts too, but only for the last digit, on which no digit's start depends.
                #[unroll]
                for pass in 0..passes {
                    counts.atomic_add(pass * DIGITS + digit_of(runs[row][k], pass), 1);
                }
            }
        }
    }
    block::sync();
    for pass in 0..passes {
        let at = pass * DIGITS + own_digit;
        histograms.atomic_add(at, counts[at] as u64);
    }
}
