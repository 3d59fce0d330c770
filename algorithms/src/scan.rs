//! Scans, in one pass over the elements.

use crate::look_back::{Statuses, before_warp, take_ticket};
use crate::tile::{RUN, Tiling, before_run, first_index, load_runs, store_runs, total_of_run};
use crate::{Algorithms, Operator};
use warpsmith::prelude::*;
use warpsmith::{Input, Output, Result};

impl Algorithms {
    /// Sets each element of `output` to the total of `input` up to and including that position.
    ///
    /// The lengths must be equal. The grouping depends on the order in which blocks run, so sums of floats may round
    /// differently from run to run.
    pub fn scan<T: DeviceCopy>(
        &mut self,
        input: &impl Input<Element = T>,
        output: &mut impl Output<Element = T>,
        op: impl Operator<T>,
    ) -> Result<()> {
        self.check_lengths("scan", input, output)?;
        self.enqueue_scan(true, input, output, op)
    }

    /// As [`scan`](Self::scan), but with the total before each position. The first element is the identity.
    pub fn exclusive_scan<T: DeviceCopy>(
        &mut self,
        input: &impl Input<Element = T>,
        output: &mut impl Output<Element = T>,
        op: impl Operator<T>,
    ) -> Result<()> {
        self.check_lengths("exclusive_scan", input, output)?;
        self.enqueue_scan(false, input, output, op)
    }

    fn enqueue_scan<T: DeviceCopy>(
        &mut self,
        is_inclusive: bool,
        input: &impl Input<Element = T>,
        output: &mut impl Output<Element = T>,
        op: impl Operator<T>,
    ) -> Result<()> {
        let tiling @ Tiling { warps, rows } = Tiling::of::<T>();
        let tiles = tiling.tiles(input.len());
        let Statuses { is_packed, mut words, mut values } =
            Statuses::new(&self.device, &mut self.scratch.words, &mut self.scratch.tiles, tiles)?;
        scan_tiles(warps, rows, is_packed, is_inclusive, op, input, output, &mut words, &mut values)
            .grid(tiles)
            .launch(&self.device)
    }
}

#[kernel(block = warps * warp::SIZE)]
#[allow(clippy::too_many_arguments, reason = "a kernel takes no struct of slices")]
fn scan_tiles<T: DeviceCopy, O: Operator<T>>(
    #[specialize] warps: usize,
    #[specialize] rows: usize,
    #[specialize] is_packed: bool,
    #[specialize] is_inclusive: bool,
    op: O,
    input: &[T],
    output: &mut [T],
    words: &mut [u64],
    values: &mut [T],
) {
    let counter = words.len() - 1;
    let tile = take_ticket(words, counter);
    let first = first_index(tile, rows);
    let mut runs = load_runs(input, first, rows, op.identity());
    let mut warp_total = op.identity();
    #[unroll]
    for row in 0..rows {
        let mut total = before_run(total_of_run(runs[row], op), &mut warp_total, op);
        #[unroll]
        for k in 0..RUN {
            let before = total;
            total = op.combine(before, runs[row][k]);
            runs[row][k] = if is_inclusive { total } else { before };
        }
    }
    let before = before_warp(warps, is_packed, words, values, tile, warp_total, op);
    #[unroll]
    for row in 0..rows {
        runs[row] = runs[row].map(|in_warp| op.combine(before, in_warp));
    }
    store_runs(output, first, rows, &runs);
}
