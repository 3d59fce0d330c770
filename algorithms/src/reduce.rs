//! Reduction, as a tree of launches: each reduces every tile to one value, and the next takes those as its input.

use crate::scratch::Slot;
use crate::tile::{Tiling, first_index, load_runs, own_warp, scan_lanes, total_of_run};
use crate::{Algorithms, Operator};
use warpsmith::prelude::*;
use warpsmith::{Error, Input, Output, Result};

impl Algorithms {
    /// Combines all elements in order, and waits for the result. An empty input gives the identity.
    ///
    /// The grouping depends only on the type and the length, so a sum of floats has the same bits on every device.
    pub fn reduce<T: DeviceCopy>(&mut self, input: &impl Input<Element = T>, op: impl Operator<T>) -> Result<T> {
        let mut result = self.scratch.result.get(&self.device, 1)?;
        enqueue(&self.device, Tiling::of::<T>(), &mut self.scratch.tiles, input, &mut result, op)?;
        Ok(result.to_vec()?[0])
    }

    /// As [`reduce`](Self::reduce), but does not wait: the result goes to `output`, which has one element.
    pub fn reduce_into<T: DeviceCopy>(
        &mut self,
        input: &impl Input<Element = T>,
        output: &mut impl Output<Element = T>,
        op: impl Operator<T>,
    ) -> Result<()> {
        if output.len() != 1 {
            let text = format!("`reduce_into` needs an output of 1 element, but it has {}", output.len());
            return Err(Error::argument(text));
        }
        enqueue(&self.device, Tiling::of::<T>(), &mut self.scratch.tiles, input, output, op)
    }
}

fn enqueue<T: DeviceCopy>(
    device: &Device,
    tiling: Tiling,
    scratch: &mut Slot,
    input: &impl Input<Element = T>,
    output: &mut impl Output<Element = T>,
    op: impl Operator<T>,
) -> Result<()> {
    let Tiling { warps, rows } = tiling;
    let mut tiles = tiling.tiles(input.len());
    if tiles == 1 {
        return reduce_tiles(warps, rows, op, input, output).grid(1).launch(device);
    }
    let mut totals = scratch.get::<T>(device, tiles + tiling.tiles(tiles))?;
    let (mut level, mut next_level) = totals.split_at_mut(tiles);
    reduce_tiles(warps, rows, op, input, &mut level).grid(tiles).launch(device)?;
    while tiling.tiles(tiles) > 1 {
        reduce_tiles(warps, rows, op, &level.slice(..tiles), &mut next_level)
            .grid(tiling.tiles(tiles))
            .launch(device)?;
        tiles = tiling.tiles(tiles);
        std::mem::swap(&mut level, &mut next_level);
    }
    reduce_tiles(warps, rows, op, &level.slice(..tiles), output).grid(1).launch(device)
}

#[kernel(block = warps * warp::SIZE)]
fn reduce_tiles<T: DeviceCopy, O: Operator<T>>(
    #[specialize] warps: usize,
    #[specialize] rows: usize,
    op: O,
    input: &[T],
    totals: &mut [T],
) {
    let mut warp_totals = shared::array::<T>(warps);
    let runs = load_runs(input, first_index(block::idx().x, rows), rows, op.identity());
    let is_last_lane = warp::lane() == warp::SIZE - 1;
    let mut total = op.identity();
    #[unroll]
    for row in 0..rows {
        let scanned = scan_lanes(total_of_run(runs[row], op), op);
        if is_last_lane {
            total = op.combine(total, scanned);
        }
    }
    if is_last_lane {
        warp_totals[own_warp()] = total;
    }
    block::sync();
    if thread::idx().x == 0 {
        totals[block::idx().x] = warp_totals.iter().fold(op.identity(), |total, &next| op.combine(total, next));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Sum;

    #[test]
    fn a_tree_of_three_launches_counts_each_element_once() -> Result<()> {
        let (dev, len) = (Device::auto()?, 128 * 128 + 1);
        let (x, mut sum) = (dev.upload(&Vec::from_iter(1..=len))?, dev.zeros::<u32>(1)?);
        enqueue(&dev, Tiling { warps: 1, rows: 1 }, &mut Slot::default(), &x, &mut sum, Sum)?;
        assert_eq!(sum.to_vec()?, [len * (len + 1) / 2]);
        Ok(())
    }
}
