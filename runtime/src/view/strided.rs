//! A view without the type of its elements.

use super::axes::Axes;
use crate::compile::ir::ViewFlaw;
use crate::host::Region;
use crate::{Mem, sim};

#[derive(Clone, Copy)]
pub(crate) struct Strided<'a, const N: usize> {
    pub(super) source: Source<'a>,
    pub(super) axes: Axes<N>,
}

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// The address of a slice of device code.
    Slice(usize),
    /// Device memory, as the host knows it.
    Buffer(Region<'a>),
}

impl<'a, const N: usize> Strided<'a, N> {
    pub(super) const EMPTY: Self = Self { source: Source::Slice(0), axes: Axes::EMPTY };

    /// A view with these axes. A flaw in them is a fault in device code, and on the host an error at the view's first use.
    #[inline]
    #[track_caller]
    pub(super) fn new(source: Source<'a>, axes: Result<Axes<N>, ViewFlaw>) -> Self {
        match (axes, source) {
            (Ok(axes), _) => Self { source, axes },
            (Err(flaw), Source::Slice(_)) => sim::fault(format_args!("{flaw}")),
            (Err(flaw), Source::Buffer(region)) => {
                Self { source: Source::Buffer(region.with_flaw(flaw)), axes: Axes::EMPTY }
            }
        }
    }

    /// A view that the host has checked against the slice at `address`.
    pub(crate) fn of_launch(address: usize, shape: [usize; N], strides: [usize; N]) -> Self {
        Self { source: Source::Slice(address), axes: Axes { offset: 0, shape, strides } }
    }

    /// The element at `index` as a slice of one element, or a fault. `T` must be the type of the view's elements.
    #[inline]
    #[track_caller]
    pub(super) fn element<T>(&self, index: [usize; N]) -> *mut Mem<T> {
        match (&self.source, self.axes.position(&index)) {
            (Source::Slice(first), Ok(position)) => Mem::raw((first + position * size_of::<T>()) as *const T, 1),
            (Source::Slice(_), Err(flaw)) => sim::fault(format_args!("{flaw}")),
            (Source::Buffer(_), _) => sim::fault(format_args!(
                "the host cannot index a view of a buffer: pass it to a kernel, or use `to_vec`"
            )),
        }
    }
}
