//! Selection, as a scan of how many elements are kept.

use crate::look_back::{Statuses, before_warp, take_ticket};
use crate::tile::{ROW, RUN, Tiling, before_run, first_index, load_runs};
use crate::{Algorithms, Sum};
use warpsmith::prelude::*;
use warpsmith::{Error, Input, Output, Result};

/// A test of a `T`. It is passed to kernels by value, so its fields can hold parameters.
///
/// ```
/// use warpsmith::prelude::*;
/// use warpsmith_algorithms::{Algorithms, Predicate};
///
/// #[derive(Clone, Copy, DeviceCopy)]
/// #[repr(C)]
/// struct Above(f32);
///
/// #[device]
/// impl Predicate<f32> for Above {
///     fn test(self, value: f32) -> bool {
///         value > self.0
///     }
/// }
///
/// let dev = Device::auto()?;
/// let (x, mut kept) = (dev.upload(&[0.9, 0.1, 0.7])?, dev.zeros(3)?);
/// let count = Algorithms::new(&dev).select(&x, &mut kept, Above(0.5))?;
/// assert_eq!(kept.slice(..count).to_vec()?, [0.9, 0.7]);
/// # Ok::<(), warpsmith::Error>(())
/// ```
#[device]
pub trait Predicate<T: DeviceCopy>: DeviceCopy {
    /// Whether to keep `value`. It runs once for each element, and must not hold a barrier or a warp call.
    fn test(self, value: T) -> bool;
}

impl Algorithms {
    /// Copies the elements that pass `predicate` to the front of `output`, in order, and waits for their number.
    ///
    /// The rest of `output` stays as it was. An `output` that is too short gets the first of them, and the call is an
    /// [`Error::Argument`](warpsmith::Error::Argument).
    pub fn select<T: DeviceCopy>(
        &mut self,
        input: &impl Input<Element = T>,
        output: &mut impl Output<Element = T>,
        predicate: impl Predicate<T>,
    ) -> Result<usize> {
        let tiling @ Tiling { warps, rows } = Tiling::of::<T>();
        let tiles = tiling.tiles(input.len());
        let mut count = self.scratch.result.get(&self.device, 1)?;
        let Statuses { is_packed, mut words, mut values } =
            Statuses::new(&self.device, &mut self.scratch.words, &mut self.scratch.tiles, tiles)?;
        select_tiles(warps, rows, is_packed, predicate, input, output, &mut words, &mut values, &mut count)
            .grid(tiles)
            .launch(&self.device)?;
        let (count, room) = (count.to_vec()?[0], output.len());
        if count > room {
            let text = format!("`select` keeps {count} elements, but its output has room for {room}");
            return Err(Error::argument(text));
        }
        Ok(count)
    }
}

#[kernel(block = warps * warp::SIZE)]
#[allow(clippy::too_many_arguments, reason = "a kernel takes no struct of slices")]
fn select_tiles<T: DeviceCopy, P: Predicate<T>>(
    #[specialize] warps: usize,
    #[specialize] rows: usize,
    #[specialize] is_packed: bool,
    predicate: P,
    input: &[T],
    output: &mut [T],
    words: &mut [u64],
    values: &mut [usize],
    count: &mut [usize],
) {
    let counter = words.len() - 1;
    let tile = take_ticket(words, counter);
    let first = first_index(tile, rows);
    let zeroed = local::array::<T>(1);
    let runs = load_runs(input, first, rows, zeroed[0]);
    // For each run: a bit for each element that is kept, and how many the warp keeps before the run.
    let (mut kept, mut kept_before) = (local::array::<u32>(rows), local::array::<u32>(rows));
    let mut kept_by_warp = 0u32;
    #[unroll]
    for row in 0..rows {
        #[unroll]
        for k in 0..RUN {
            if first + row * ROW + k < input.len() && predicate.test(runs[row][k]) {
                kept[row] |= 1 << k;
            }
        }
        kept_before[row] = before_run(kept[row].count_ones(), &mut kept_by_warp, Sum);
    }
    let start = before_warp(warps, is_packed, words, values, tile, kept_by_warp as usize, Sum);
    #[unroll]
    for row in 0..rows {
        let mut at = start + kept_before[row] as usize;
        #[unroll]
        for k in 0..RUN {
            if kept[row] >> k & 1 == 1 && at < output.len() {
                output[at] = runs[row][k];
                at += 1;
            }
        }
    }
    if tile == grid::dim().x - 1 && thread::idx().x == block::dim().x - 1 {
        count[0] = start + kept_by_warp as usize;
    }
}
