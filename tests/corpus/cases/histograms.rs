//! Bugs in histograms that count in shared memory.

use super::{BLOCK, BLOCKS};
use warpsmith::prelude::*;

const BINS: usize = 300;

fn counts(x: &[u32]) -> Vec<u32> {
    (0..BINS).map(|bin| x.iter().filter(|&&value| value as usize % BINS == bin).count() as u32).collect()
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(u8)]
enum Slip {
    None = 0,
    ClearsOneBinEach,
    CountsBeforeCleared,
    CountsWithoutAtomic,
    FlushesBeforeCounted,
    FlushesWithoutAtomic,
}

#[device]
fn histogram(x: &[u32], y: &mut [u32], slip: Slip) {
    let (mut bins, t) = (shared::array::<u32>(BINS), thread::idx().x);
    match slip {
        Slip::ClearsOneBinEach => bins[t] = 0,
        _ => {
            for bin in (t..BINS).step_by(BLOCK) {
                bins[bin] = 0;
            }
        }
    }
    if slip as u8 != Slip::CountsBeforeCleared as u8 {
        block::sync();
    }
    let bin = x[thread::global_idx().x] as usize % BINS;
    increase(&mut bins, bin, 1, slip as u8 != Slip::CountsWithoutAtomic as u8);
    if slip as u8 != Slip::FlushesBeforeCounted as u8 {
        block::sync();
    }
    for bin in (t..BINS).step_by(BLOCK) {
        increase(y, bin, bins[bin], slip as u8 != Slip::FlushesWithoutAtomic as u8);
    }
}

#[device]
fn increase(bins: &mut [u32], bin: usize, count: u32, atomically: bool) {
    if atomically {
        bins.atomic_add(bin, count);
    } else {
        bins[bin] += count;
    }
}

macro_rules! slips {
    ($($name:ident: $slip:ident, $finding:literal;)*) => {
        $(
            #[kernel]
            fn $name(x: &[u32], y: &mut [u32], #[specialize] bug: bool) {
                histogram(x, y, if bug { Slip::$slip } else { Slip::None });
            }
        )*

        cases!(|x, y, work| $($name(x, y): $finding, counts;)*);
    };
}

slips! {
    histogram_clears_one_bin_a_thread: ClearsOneBinEach, "uninitialized";
    histogram_counts_before_cleared: CountsBeforeCleared, "data race";
    histogram_counts_without_atomic: CountsWithoutAtomic, "data race";
    histogram_flushes_before_counted: FlushesBeforeCounted, "data race";
    histogram_flushes_without_atomic: FlushesWithoutAtomic, "data race";
}
