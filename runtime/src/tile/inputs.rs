//! A kernel's views, cut into tiles.

use super::accumulator::{self, Acc};
use super::calls::{gives, tile_type};
use super::shapes::Storable;
use super::{Half, Tile};
use crate::compile::ir::{BAND_ROWS, CHUNK, InputLayout, PANEL, tile_index_fault};
use crate::host::private::{Argument, Flatten};
use crate::reflect::Described;
use crate::sim::{self, Access};
use crate::{DeviceOnly, NdView, NdViewMut, Scalar};
use std::marker::PhantomData;
use std::panic::Location;

/// An input of [`Half`]s whose last two axes are cut into tiles of `ROWS` x `COLUMNS`. Any axes before them are batch axes.
///
/// It is a kernel's parameter, for which the launch takes an [`NdView`] of `N` axes with any sizes and strides. A tile
/// that reaches past the matrix has zeros there. `ROWS` is a multiple of 16 and `COLUMNS` of 64, both up to 256.
#[derive(Clone, Copy)]
pub struct Tiles<'a, T: Scalar, const ROWS: usize, const COLUMNS: usize, const N: usize = 2> {
    view: NdView<'a, T, N>,
}

/// As [`Tiles`], for an output. The launch takes an [`NdViewMut`], and the tiles have the shape of an [`Acc`].
pub struct TilesMut<'a, T: Scalar, const ROWS: usize, const COLUMNS: usize, const N: usize = 2> {
    view: NdViewMut<'a, T, N>,
}

/// One tile of an input, which has not been read yet.
#[derive(Clone, Copy)]
pub struct Source<'a, T: Scalar, const ROWS: usize, const COLUMNS: usize> {
    window: Window<T>,
    borrow: PhantomData<&'a T>,
}

tile_type!(
    ['a, T: Scalar, const R: usize, const C: usize, const N: usize] Tiles<'a, T, R, C, N>,
    "Tiles", Input[R, C, N], Self { view: NdView::blank() }
);
tile_type!(
    ['a, T: Scalar, const R: usize, const C: usize, const N: usize] TilesMut<'a, T, R, C, N>,
    "TilesMut", Output[R, C, N], Self { view: NdViewMut::blank() }
);
tile_type!(
    ['a, T: Scalar, const R: usize, const C: usize] Source<'a, T, R, C>,
    "Source", Source[R, C, 2],
    Self { window: Window { first: std::ptr::null_mut(), shape: [0; 2], strides: [0; 2] }, borrow: PhantomData }
);

/// The part of a matrix that starts at one tile.
#[derive(Clone, Copy)]
struct Window<T> {
    first: *mut T,
    shape: [usize; 2],
    strides: [usize; 2],
}

impl<T> Window<T> {
    /// The address of an element, unless it lies outside the matrix.
    #[inline(always)]
    fn element(&self, [row, column]: [usize; 2]) -> Option<*mut T> {
        let is_inside = row < self.shape[0] && column < self.shape[1];
        if is_inside { Some(self.first.wrapping_add(row * self.strides[0] + column * self.strides[1])) } else { None }
    }
}

/// The length of a tile along each axis.
fn sides<const N: usize>(rows: usize, columns: usize) -> [usize; N] {
    std::array::from_fn(|axis| [columns, rows].get(N - 1 - axis).copied().unwrap_or(1))
}

macro_rules! tiled_views {
    ($($tiles:ident of $view:ident),*) => {$(
        impl<'a, T: Scalar, const ROWS: usize, const COLUMNS: usize, const N: usize> $tiles<'a, T, ROWS, COLUMNS, N> {
            #[doc(hidden)]
            pub fn __of_view(view: $view<'a, T, N>) -> Self {
                Self { view }
            }

            /// The number of elements along each axis.
            pub fn shape(&self) -> gives!(Shape, [usize; N]) {
                DeviceOnly::new(self.view.shape())
            }

            /// The number of tiles along each axis. Along a batch axis that is its length.
            pub fn count(&self) -> gives!(Count, [usize; N]) {
                let (shape, sides) = (self.view.shape(), sides::<N>(ROWS, COLUMNS));
                DeviceOnly::new(std::array::from_fn(|axis| shape[axis].div_ceil(sides[axis])))
            }

            /// The index of the tile with this `number`, such as `block::idx().x`, among all tiles.
            ///
            /// The numbers run down a band of rows before they go right, so that the blocks which run together share
            /// their operands in the cache. A number past the last tile gives an index that is out of bounds.
            pub fn banded(&self, number: usize) -> gives!(Banded, [usize; N]) {
                DeviceOnly::new(banded(self.count().0, BAND_ROWS / ROWS, number))
            }

            #[track_caller]
            fn window(&self, index: [usize; N]) -> Window<T> {
                let (count, sides) = (self.count().0, sides::<N>(ROWS, COLUMNS));
                if let Some(axis) = (0..N).find(|&axis| index[axis] >= count[axis]) {
                    sim::fault(format_args!("{}", tile_index_fault(axis, index[axis] as u64, count[axis] as u64)));
                }
                let corner = std::array::from_fn(|axis| index[axis] * sides[axis]);
                let (shape, strides, axes) = (self.view.shape(), self.view.strides(), [N - 2, N - 1]);
                let (shape, strides) = (axes.map(|axis| shape[axis] - corner[axis]), axes.map(|axis| strides[axis]));
                Window { first: self.view.pointer(corner), shape, strides }
            }
        }
    )*};
}

tiled_views!(Tiles of NdView, TilesMut of NdViewMut);

fn banded<const N: usize>(count: [usize; N], band: usize, mut number: usize) -> [usize; N] {
    let (count, mut index) = (count.map(|tiles| tiles.max(1)), [0; N]);
    for axis in 0..N - 2 {
        let inner: usize = count[axis + 1..].iter().product();
        (index[axis], number) = (number / inner, number % inner);
    }
    let in_band = band * count[N - 1];
    let (top, within) = (number / in_band * band, number % in_band);
    let height = count[N - 2].saturating_sub(top).clamp(1, band);
    (index[N - 2], index[N - 1]) = (top + within % height, within / height);
    index
}

impl<'a, T: Scalar, const ROWS: usize, const COLUMNS: usize, const N: usize> Tiles<'a, T, ROWS, COLUMNS, N> {
    /// The tile at `index`, which counts tiles. An index that is not below [`count`](Self::count) is a fault.
    #[track_caller]
    pub fn at(&self, index: [usize; N]) -> gives!(At, Source<'a, T, ROWS, COLUMNS>)
    where
        T: Half,
    {
        DeviceOnly::new(Source { window: self.window(index), borrow: PhantomData })
    }

    /// How the card can copy the tiles. The fast copies take sizes and strides of 31 bits, and rows that are aligned to
    /// 16 bytes.
    fn layout(&self) -> InputLayout {
        let (shape, strides) = (self.view.shape(), self.view.strides());
        let has_aligned_batches = (0..N - 2).all(|axis| shape[axis] == 1 || strides[axis] % CHUNK == 0);
        let fits = shape.iter().all(|&len| (1..1 << 31).contains(&len)) && self.view.reach() / CHUNK < 1 << 31;
        let is_aligned = has_aligned_batches && fits && self.view.is_aligned_to(CHUNK * size_of::<T>());
        let has_runs = |along: usize, across: usize| {
            is_aligned && strides[along] == 1 && strides[across] % CHUNK == 0 && (1..1 << 31).contains(&strides[across])
        };
        let is_transposed = !has_runs(N - 1, N - 2) && has_runs(N - 2, N - 1) && ROWS.is_multiple_of(PANEL);
        let is_aligned = is_transposed || has_runs(N - 1, N - 2);
        let ends_in_a_chunk = is_aligned && shape[N - 1 - usize::from(is_transposed)] % CHUNK != 0;
        InputLayout { is_aligned, is_transposed, ends_in_a_chunk }
    }
}

impl<T: Scalar, const ROWS: usize, const COLUMNS: usize> Source<'_, T, ROWS, COLUMNS> {
    /// Copies the tile to shared memory, and waits for it. In a loop, a [`pipeline`](super::pipeline()) is faster.
    #[track_caller]
    pub fn load(self) -> gives!(Load, Tile<T, ROWS, COLUMNS>) {
        DeviceOnly::new(self.fetch(Location::caller()))
    }

    pub(super) fn fetch(self, at: &'static Location<'static>) -> Tile<T, ROWS, COLUMNS> {
        let element = |position: usize| self.window.element([position / COLUMNS, position % COLUMNS]);
        let place = sim::position();
        let own = (place.thread[0] as usize..ROWS * COLUMNS).step_by(place.block_dim[0] as usize);
        own.filter_map(element).for_each(|element| sim::note_at(element, Access::Read, at));
        // SAFETY: the element lies in the view, which this source borrows.
        let read = |position| element(position).map_or(0.0, |element| unsafe { *element }.to_f32());
        Tile::numbered(sim::next_tile(|| (0..ROWS * COLUMNS).map(read).collect()))
    }
}

impl<T: Scalar, const ROWS: usize, const COLUMNS: usize, const N: usize> TilesMut<'_, T, ROWS, COLUMNS, N> {
    /// Writes an [`Acc`] to the part of the tile at `index` that lies in the matrix. An index that is not below
    /// [`count`](Self::count) is a fault.
    #[track_caller]
    pub fn store<A: Storable<T, ROWS, COLUMNS>>(&mut self, index: [usize; N], values: A) -> gives!(Store, ()) {
        let window = self.window(index);
        for (position, value) in accumulator::positions(COLUMNS).zip(values.to_store()) {
            let Some(element) = window.element(position) else { continue };
            sim::note(element, Access::Write);
            // SAFETY: the element lies in the view, which borrows it mutably.
            unsafe { *element = value };
        }
        DeviceOnly::new(())
    }

    /// Reads the tile at `index`, to add to it. It has zeros outside the matrix.
    #[track_caller]
    pub fn load(&self, index: [usize; N]) -> gives!(Load, Acc<ROWS, COLUMNS, T>) {
        let (window, mut values) = (self.window(index), Acc::blank());
        for (position, value) in accumulator::positions(COLUMNS).zip(&mut values.elements) {
            let Some(element) = window.element(position) else { continue };
            sim::note(element, Access::Read);
            // SAFETY: the element lies in the view, which borrows it.
            *value = unsafe { *element };
        }
        DeviceOnly::new(values)
    }
}

/// An input is its view, and then its layout.
impl<'a, T: Scalar, const R: usize, const C: usize, const N: usize> Flatten<'a> for Tiles<'a, T, R, C, N> {
    fn append_to(self, arguments: &mut Vec<Argument<'a>>) {
        self.view.append_to(arguments);
        // Lowering refuses a view of one axis.
        let layout = if N < 2 { InputLayout::default() } else { self.layout() };
        arguments.push(Argument::specialized(layout.word()));
    }
}

impl<'a, T: Scalar, const R: usize, const C: usize, const N: usize> Flatten<'a> for TilesMut<'a, T, R, C, N> {
    fn append_to(self, arguments: &mut Vec<Argument<'a>>) {
        self.view.append_to(arguments);
    }
}
