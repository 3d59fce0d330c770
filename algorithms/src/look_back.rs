//! How a block learns the total of all tiles before its own, within one launch.
//!
//! This is Merrill and Garland's decoupled look-back. Each tile publishes its own total as soon as it has it. Then it
//! combines the totals of earlier tiles, backwards, until it meets a prefix: the total up to the end of a tile. Last,
//! it publishes its own prefix.

use crate::Operator;
use crate::scratch::{Slot, clear};
use crate::tile::{own_warp, scan_lanes};
use warpsmith::Result;
use warpsmith::prelude::*;

/// The state of a tile that has published nothing.
pub(crate) const EMPTY: u32 = 0;
/// The state of a tile that has published the total of its own elements.
pub(crate) const OWN_TOTAL: u32 = 1;
/// The state of a tile that has published the total up to its end.
pub(crate) const PREFIX: u32 = 2;

/// The bytes of a value that share a word with the state.
const PIECE: usize = 4;

/// The memory in which tiles publish, as a kernel's arguments.
pub(crate) struct Statuses<'a, T> {
    /// Whether each word holds a piece of the value beside the state, which needs no fence. Otherwise a tile has one
    /// word, for its state, and two `values`.
    pub is_packed: bool,
    /// The words of each tile, and then the counter for [`take_ticket`].
    pub words: BufferSliceMut<'a, u64>,
    pub values: BufferSliceMut<'a, T>,
}

impl<'a, T: DeviceCopy> Statuses<'a, T> {
    /// Enqueues the emptying of the statuses of `tiles` tiles.
    pub fn new(device: &Device, words: &'a mut Slot, values: &'a mut Slot, tiles: usize) -> Result<Self> {
        // A cast is empty if the type has padding, a `bool` or an enum.
        let is_packed = size_of::<T>() <= 4 * PIECE && !values.get::<T>(device, 1)?.cast::<u8>().is_empty();
        let (words_per_tile, values_per_tile) = if is_packed { (size_of::<T>().div_ceil(PIECE), 0) } else { (1, 2) };
        let values = values.get(device, tiles * values_per_tile)?;
        let mut words = words.get(device, tiles * words_per_tile + 1)?;
        clear(device, &mut words)?;
        Ok(Self { is_packed, words, values })
    }
}

/// A barrier that gives the block its tile. Tiles are dealt out in the order in which blocks start, which need not be
/// that of their indices. So a block only ever waits for blocks that are running.
#[device]
pub(crate) fn take_ticket(counters: &mut [u64], counter: usize) -> usize {
    let mut ticket = shared::array::<u32>(1);
    if thread::idx().x == 0 {
        ticket[0] = counters.atomic_add(counter, 1) as u32;
    }
    block::sync();
    // The `min` changes nothing, but lets the launch prove the indices that come from the tile.
    (ticket[0] as usize).min(grid::dim().x - 1)
}

/// A barrier that takes the total of each warp's elements, and gives the total of all elements before the warp's.
#[device]
pub(crate) fn before_warp<T: DeviceCopy, O: Operator<T>>(
    #[specialize] warps: usize,
    #[specialize] is_packed: bool,
    words: &mut [u64],
    values: &mut [T],
    tile: usize,
    warp_total: T,
    op: O,
) -> T {
    let mut totals = shared::array::<T>(warps);
    let (lane, last_lane) = (thread::idx().x % warp::SIZE, warp::SIZE - 1);
    if lane == 0 {
        totals[own_warp()] = warp_total;
    }
    block::sync();
    if own_warp() == 0 {
        let scanned = scan_lanes(if lane < warps { totals[lane] } else { op.identity() }, op);
        if lane == last_lane {
            publish(is_packed, words, values, tile, OWN_TOTAL, scanned);
        }
        let before_tile = look_back(is_packed, words, values, tile, op);
        let through_warp = op.combine(before_tile, scanned);
        if lane == last_lane {
            publish(is_packed, words, values, tile, PREFIX, through_warp);
        }
        let through_warp_before = warp::shuffle_up(through_warp, 1);
        if lane < warps {
            totals[lane] = if lane == 0 { before_tile } else { through_warp_before };
        }
    }
    block::sync();
    totals[own_warp()]
}

/// The total of all tiles before `tile`. A whole warp calls it, and each lane reads one tile of a window.
#[device]
fn look_back<T: DeviceCopy, O: Operator<T>>(
    #[specialize] is_packed: bool,
    words: &mut [u64],
    values: &mut [T],
    tile: usize,
    op: O,
) -> T {
    let (mut end, mut total) = (tile, op.identity());
    loop {
        let distance = warp::SIZE - warp::lane();
        let (state, value) =
            if distance <= end { wait_for(is_packed, words, values, end - distance) } else { (PREFIX, op.identity()) };
        let prefixes = warp::ballot(state == PREFIX);
        let is_in_later_prefix = prefixes >> warp::lane() > 1;
        let scanned = scan_lanes(if is_in_later_prefix { op.identity() } else { value }, op);
        total = op.combine(warp::shuffle(scanned, warp::SIZE - 1), total);
        if prefixes != 0 {
            return total;
        }
        end -= warp::SIZE;
    }
}

#[device]
fn publish<T: DeviceCopy>(
    #[specialize] is_packed: bool,
    words: &mut [u64],
    values: &mut [T],
    tile: usize,
    state: u32,
    value: T,
) {
    if is_packed {
        let pieces = size_of::<T>().div_ceil(PIECE);
        let mut whole = local::array::<T>(1);
        whole[0] = value;
        let bytes = whole.cast::<u8>();
        #[unroll]
        for piece in 0..pieces {
            let mut word = (state as u64) << 32;
            #[unroll]
            for k in 0..PIECE {
                if piece * PIECE + k < size_of::<T>() {
                    word |= (bytes[piece * PIECE + k] as u64) << (8 * k);
                }
            }
            words.atomic_store(tile * pieces + piece, word);
        }
    } else {
        values[2 * tile + usize::from(state == PREFIX)] = value;
        fence::device();
        words.atomic_store(tile, state as u64);
    }
}

/// Spins until `tile` has published, and gives its state and the value that goes with that state.
#[device]
fn wait_for<T: DeviceCopy>(
    #[specialize] is_packed: bool,
    words: &mut [u64],
    values: &mut [T],
    tile: usize,
) -> (u32, T) {
    if is_packed {
        let pieces = size_of::<T>().div_ceil(PIECE);
        let mut whole = local::array::<T>(1);
        loop {
            let (mut in_any, mut in_all) = (0, u32::MAX);
            let bytes = whole.cast_mut::<u8>();
            #[unroll]
            for piece in 0..pieces {
                let word = words.atomic_load(tile * pieces + piece);
                in_any |= (word >> 32) as u32;
                in_all &= (word >> 32) as u32;
                #[unroll]
                for k in 0..PIECE {
                    if piece * PIECE + k < size_of::<T>() {
                        bytes[piece * PIECE + k] = (word >> (8 * k)) as u8;
                    }
                }
            }
            // The states of the pieces differ while the tile is publishing.
            if in_all == in_any && in_all != EMPTY {
                return (in_all, whole[0]);
            }
        }
    }
    loop {
        let state = words.atomic_load(tile) as u32;
        if state != EMPTY {
            fence::device();
            return (state, values[2 * tile + usize::from(state == PREFIX)]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scratch::Scratch;

    /// Composes the maps `x -> scale * x + shift`.
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    struct Compose;

    #[device]
    impl Operator<[u32; 2]> for Compose {
        fn identity(self) -> [u32; 2] {
            [1, 0]
        }

        fn combine(self, earlier: [u32; 2], later: [u32; 2]) -> [u32; 2] {
            [later[0].wrapping_mul(earlier[0]), later[0].wrapping_mul(earlier[1]).wrapping_add(later[1])]
        }
    }

    /// The simulator runs blocks in order, so with tickets a tile would always find a prefix right before its own.
    #[kernel(block = 2 * warp::SIZE)]
    fn last_tile_first(#[specialize] is_packed: bool, words: &mut [u64], values: &mut [[u32; 2]], x: &mut [[u32; 2]]) {
        let tile = grid::dim().x - 1 - block::idx().x;
        let at = 2 * tile + own_warp();
        let before = before_warp(2, is_packed, words, values, tile, x[at], Compose);
        if warp::lane() == 0 {
            x[at] = before;
        }
    }

    #[test]
    fn tiles_wait_and_look_back_over_several_windows() -> Result<()> {
        const TILES: usize = 70;
        let dev = &Device::auto()?;
        let mut rng = fastrand::Rng::with_seed(1);
        let maps = Vec::from_iter((0..2 * TILES).map(|_| [rng.u32(..) | 1, rng.u32(..)]));
        let compose = |total, &map| Compose.combine(total, map).value();
        let expected = Vec::from_iter((0..maps.len()).map(|end| maps[..end].iter().fold([1, 0], compose)));
        for is_packed in [true, false] {
            let (mut words, mut values, mut x) = (dev.zeros(2 * TILES)?, dev.zeros(2 * TILES)?, dev.upload(&maps)?);
            last_tile_first(is_packed, &mut words, &mut values, &mut x).grid(TILES).run(dev)?;
            assert_eq!(x.to_vec()?, expected);
        }
        Ok(())
    }

    #[test]
    fn small_values_of_plain_bytes_are_packed() -> Result<()> {
        let (dev, Scratch { mut words, mut tiles, .. }) = (Device::simulator(), Scratch::default());
        assert!(Statuses::<f64>::new(&dev, &mut words, &mut tiles, 1)?.is_packed);
        assert!(!Statuses::<[f64; 3]>::new(&dev, &mut words, &mut tiles, 1)?.is_packed);
        assert!(!Statuses::<bool>::new(&dev, &mut words, &mut tiles, 1)?.is_packed);
        Ok(())
    }
}
