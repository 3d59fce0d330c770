//! Tiles in shared memory.

use super::Half;
use super::calls::{gives, tile_type};
use crate::compile::ir::{CHUNK, array_shape_fault};
use crate::sim::{self, Access, Group, MeetingOutcome};
use crate::{Array2, DeviceOnly, Scalar};
use std::marker::PhantomData;
use std::panic::Location;

/// An operand of a product, in shared memory. It is a handle, and copying it copies no elements.
///
/// A tile that is made in a loop, or that a [`pipeline`](super::pipeline()) gives, lasts for that round.
#[derive(Clone, Copy)]
pub struct Tile<T: Scalar, const ROWS: usize, const COLUMNS: usize> {
    pub(super) number: usize,
    /// The distances between rows and between columns, among the simulator's elements of the tile.
    pub(super) strides: [usize; 2],
    element: PhantomData<T>,
}

tile_type!([T: Scalar, const R: usize, const C: usize] Tile<T, R, C>, "Tile", Shared[R, C, 2], Self::numbered(0));

impl<T: Scalar, const ROWS: usize, const COLUMNS: usize> Tile<T, ROWS, COLUMNS> {
    pub(super) fn numbered(number: usize) -> Self {
        Self { number, strides: [COLUMNS, 1], element: PhantomData }
    }

    /// A tile with the elements that all threads give, between two barriers.
    #[track_caller]
    pub(super) fn gathered(elements: impl Iterator<Item = ([usize; 2], T)>) -> Self {
        sim::meet("tile", Group::Block, MeetingOutcome::Order, 0);
        let number = sim::next_tile(|| vec![0.0; ROWS * COLUMNS]);
        for ([row, column], value) in elements {
            sim::with_tile(number, |tile| tile[row * COLUMNS + column] = value.to_f32());
        }
        sim::meet("tile", Group::Block, MeetingOutcome::Order, 0);
        Self::numbered(number)
    }

    /// A tile with what `element` gives for each `[row, column]`, such as a weight that it has dequantised.
    ///
    /// Some thread calls `element` once for each position. A barrier stands before the first call and after the last.
    /// `ROWS` is a multiple of 16 and `COLUMNS` of 64.
    #[track_caller]
    pub fn from_fn(element: impl Fn([usize; 2]) -> T) -> gives!(FromFn, Self)
    where
        T: Half,
    {
        let place = sim::position();
        let chunks = (place.thread[0] as usize..ROWS * COLUMNS / CHUNK).step_by(place.block_dim[0] as usize);
        let positions =
            chunks.flat_map(|chunk| chunk * CHUNK..(chunk + 1) * CHUNK).map(|at| [at / COLUMNS, at % COLUMNS]);
        DeviceOnly::new(Self::gathered(positions.map(|position| (position, element(position)))))
    }

    /// A copy of a shared `array`, between two barriers. An array of another shape is a fault.
    #[track_caller]
    pub fn from_array(array: &Array2<T>) -> gives!(FromArray, Self)
    where
        T: Half,
    {
        if array.shape() != [ROWS, COLUMNS] {
            sim::fault(format_args!("{}", array_shape_fault(array.shape().map(|len| len as u64), [ROWS, COLUMNS])));
        }
        let at = Location::caller();
        let tile = Self::from_fn(|position| {
            sim::note_at(&array[position], Access::Read, at);
            array[position]
        });
        DeviceOnly::new(tile.0)
    }

    /// The transpose, which costs nothing.
    pub fn t(self) -> gives!(Transpose, Tile<T, COLUMNS, ROWS>) {
        DeviceOnly::new(Tile { number: self.number, strides: [self.strides[1], self.strides[0]], element: PhantomData })
    }
}
