//! How the host makes views of device memory.

use super::axes::Axes;
use super::strided::{Source, Strided};
use super::{NdView, NdViewMut};
use crate::host::Region;
use crate::{BufferSlice, DeviceCopy, Input, Output};

fn strided<const N: usize>(
    region: Region<'_>,
    shape: [usize; N],
    strides: Option<[usize; N]>,
    mutable: bool,
) -> Strided<'_, N> {
    Strided::new(Source::Buffer(region), Axes::new(region.element_count(), shape, strides, mutable))
}

/// Makes an [`NdView`] of any [`Input`]. It is in the prelude.
///
/// A view that does not fit the memory is empty, and a launch with it is an error.
pub trait Views: Input {
    /// A view of exactly these elements, in which the last axis runs fastest.
    #[must_use]
    fn view<const N: usize>(&self, shape: [usize; N]) -> NdView<'_, Self::Element, N> {
        // SAFETY: the region has these elements, and borrows them.
        unsafe { NdView::new(strided(self.region(), shape, None, false)) }
    }

    /// A view with `strides`, in elements. A stride of 0 broadcasts.
    #[must_use]
    fn view_strided<const N: usize>(&self, shape: [usize; N], strides: [usize; N]) -> NdView<'_, Self::Element, N> {
        // SAFETY: the region has these elements, and borrows them.
        unsafe { NdView::new(strided(self.region(), shape, Some(strides), false)) }
    }
}

impl<S: Input + ?Sized> Views for S {}

/// Makes an [`NdViewMut`] of any [`Output`]. It is in the prelude.
pub trait ViewsMut: Output {
    /// As [`Views::view`].
    #[must_use]
    fn view_mut<const N: usize>(&mut self, shape: [usize; N]) -> NdViewMut<'_, Self::Element, N> {
        // SAFETY: the region has these elements, and borrows them mutably.
        unsafe { NdViewMut::new(strided(self.region_mut(), shape, None, true)) }
    }

    /// As [`Views::view_strided`]. Each stride must pass all that the axes of smaller strides cover.
    #[must_use]
    fn view_strided_mut<const N: usize>(
        &mut self,
        shape: [usize; N],
        strides: [usize; N],
    ) -> NdViewMut<'_, Self::Element, N> {
        // SAFETY: the region has these elements, and borrows them mutably.
        unsafe { NdViewMut::new(strided(self.region_mut(), shape, Some(strides), true)) }
    }
}

impl<S: Output + ?Sized> ViewsMut for S {}

impl<'a, T: DeviceCopy> BufferSlice<'a, T> {
    /// As [`Views::view`], but the view may outlive this slice.
    #[must_use]
    pub fn view<const N: usize>(&self, shape: [usize; N]) -> NdView<'a, T, N> {
        // SAFETY: the region has these elements, and borrows them.
        unsafe { NdView::new(strided(self.into_region(), shape, None, false)) }
    }

    /// As [`Views::view_strided`], but the view may outlive this slice.
    #[must_use]
    pub fn view_strided<const N: usize>(&self, shape: [usize; N], strides: [usize; N]) -> NdView<'a, T, N> {
        // SAFETY: the region has these elements, and borrows them.
        unsafe { NdView::new(strided(self.into_region(), shape, Some(strides), false)) }
    }
}
