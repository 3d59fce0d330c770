//! How the blocks of a reduction, a scan or a selection divide the elements.
//!
//! Each block takes a tile, and each of its warps a stretch of rows in it. In a row each lane has a run of neighbouring
//! elements. So a warp reads a row with one wide, coalesced load, and the elements stay in order without a trip through
//! shared memory.

use crate::Operator;
use warpsmith::prelude::*;

pub(crate) const RUN: usize = 4;
pub(crate) const ROW: usize = RUN * warp::SIZE;

/// The size of a tile.
#[derive(Clone, Copy)]
pub(crate) struct Tiling {
    pub warps: usize,
    /// The rows of each warp.
    pub rows: usize,
}

impl Tiling {
    /// Gives a thread about as many elements as its registers hold.
    pub fn of<T>() -> Self {
        const BYTES_PER_THREAD: usize = 128;
        // Fewer tiles mean fewer look-backs, but a larger block leaves each thread fewer registers.
        let warps = if size_of::<T>() <= 4 { 16 } else { 8 };
        Self { warps, rows: (BYTES_PER_THREAD / size_of::<[T; RUN]>().max(1)).clamp(1, 8) }
    }

    /// An empty input has one tile too, so that its launch writes the result and checks the arguments.
    pub fn tiles(self, len: usize) -> usize {
        len.div_ceil(self.warps * self.rows * ROW).max(1)
    }
}

#[device]
pub(crate) fn own_warp() -> usize {
    thread::idx().x / warp::SIZE
}

/// The index of the first element of the caller's first run in `tile`.
#[device]
pub(crate) fn first_index(tile: usize, rows: usize) -> usize {
    (tile * block::dim().x + own_warp() * warp::SIZE) * rows * RUN + thread::idx().x % warp::SIZE * RUN
}

/// The caller's run of each row, with `padding` in place of the elements past the end.
#[device]
pub(crate) fn load_runs<T: DeviceCopy>(
    input: &[T],
    first: usize,
    #[specialize] rows: usize,
    padding: T,
) -> Array1<[T; RUN]> {
    let mut runs = local::array::<[T; RUN]>(rows);
    let span = (rows - 1) * ROW + RUN;
    if first + span <= input.len() {
        let stretch = &input[first..first + span];
        #[unroll]
        for row in 0..rows {
            runs[row] = stretch.load::<RUN>(row * ROW);
        }
    } else {
        #[unroll]
        for row in 0..rows {
            #[unroll]
            for k in 0..RUN {
                let i = first + row * ROW + k;
                runs[row][k] = if i < input.len() { input[i] } else { padding };
            }
        }
    }
    runs
}

/// Writes the runs where [`load_runs`] reads them, but for those elements that are past the end.
#[device]
pub(crate) fn store_runs<T: DeviceCopy>(output: &mut [T], first: usize, #[specialize] rows: usize, runs: &[[T; RUN]]) {
    let span = (rows - 1) * ROW + RUN;
    if first + span <= output.len() {
        let stretch = &mut output[first..first + span];
        #[unroll]
        for row in 0..rows {
            stretch.store(row * ROW, runs[row]);
        }
    } else {
        #[unroll]
        for row in 0..rows {
            #[unroll]
            for k in 0..RUN {
                let i = first + row * ROW + k;
                if i < output.len() {
                    output[i] = runs[row][k];
                }
            }
        }
    }
}

#[device]
pub(crate) fn total_of_run<T: DeviceCopy, O: Operator<T>>(run: [T; RUN], op: O) -> T {
    op.combine(op.combine(run[0], run[1]), op.combine(run[2], run[3]))
}

/// An inclusive scan over a whole warp. Unlike `warp::scan` it has no branch for absent lanes, so the shuffles of
/// several rows overlap.
#[device]
pub(crate) fn scan_lanes<T: DeviceCopy, O: Operator<T>>(mut value: T, op: O) -> T {
    #[unroll]
    for step in 0..warp::SIZE.ilog2() {
        let earlier = warp::shuffle_up(value, 1 << step);
        if warp::lane() >= 1 << step {
            value = op.combine(earlier, value);
        }
    }
    value
}

/// Takes the total of the caller's run in a row, and the `carry` of the rows before. Gives the total of all that the
/// warp has before that run, and adds the row to `carry`.
#[device]
pub(crate) fn before_run<T: DeviceCopy, O: Operator<T>>(total: T, carry: &mut T, op: O) -> T {
    let scanned = op.combine(*carry, scan_lanes(total, op));
    let of_lane_before = warp::shuffle_up(scanned, 1);
    let before = if warp::lane() == 0 { *carry } else { of_lane_before };
    *carry = warp::shuffle(scanned, warp::SIZE - 1);
    before
}
