//! Turns the result of `shared::array(..)` into the array. Only the macros' output takes this step, so a call that the
//! macros do not recognise gives no array, and cannot avoid the check of its size.

use super::{Array1, Array2, Array3, Shape};
use crate::DeviceCopy;
use crate::sim::{self, ArraySite, SharedRequest, Sizing};
use std::alloc::Layout;
use std::marker::PhantomData;

pub(crate) const LOCAL: u8 = 0;
pub(crate) const SHARED: u8 = 1;
pub(crate) const DYNAMIC: u8 = 2;
pub(crate) const DYNAMIC_2D: u8 = 3;
pub(crate) const DYNAMIC_3D: u8 = 4;
pub(crate) const COMPUTED: u8 = 5;

/// What the functions of [`local`](super::local) and [`shared`](super::shared) return to host code.
/// Device code gets the array itself.
#[derive(Debug)]
#[must_use = "this gives an array only inside a #[kernel] or a #[device] function"]
pub struct Declaration<T, const KIND: u8>(PhantomData<T>);

impl<T: DeviceCopy, const KIND: u8> Declaration<T, KIND> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self(PhantomData)
    }
}

impl<T: DeviceCopy> Declaration<T, LOCAL> {
    #[doc(hidden)]
    #[inline]
    pub fn declare<S: Shape>(self, shape: S, _site: ArraySite) -> S::Array<T> {
        shape.arrange(Array1::zeros(element_count(shape)))
    }
}

impl<T: DeviceCopy> Declaration<T, SHARED> {
    #[doc(hidden)]
    #[inline]
    #[track_caller]
    pub fn declare<S: Shape>(self, shape: S, site: ArraySite) -> S::Array<T> {
        shared(shape, site, Sizing::Constant)
    }
}

impl<T: DeviceCopy> Declaration<T, COMPUTED> {
    #[doc(hidden)]
    #[inline]
    #[track_caller]
    pub fn declare<S: Shape>(self, shape: S, site: ArraySite) -> S::Array<T> {
        shared(shape, site, Sizing::Computed)
    }
}

impl<T: DeviceCopy> Declaration<T, DYNAMIC> {
    #[doc(hidden)]
    pub fn declare(self, _rank: usize, site: ArraySite) -> Array1<T> {
        shared(sim::given_shape(site)[0], site, Sizing::Given)
    }
}

impl<T: DeviceCopy> Declaration<T, DYNAMIC_2D> {
    #[doc(hidden)]
    pub fn declare(self, _rank: [usize; 2], site: ArraySite) -> Array2<T> {
        let [rows, cols, _] = sim::given_shape(site);
        shared([rows, cols], site, Sizing::Given)
    }
}

impl<T: DeviceCopy> Declaration<T, DYNAMIC_3D> {
    #[doc(hidden)]
    pub fn declare(self, _rank: [usize; 3], site: ArraySite) -> Array3<T> {
        shared(sim::given_shape(site), site, Sizing::Given)
    }
}

fn element_count(shape: impl Shape) -> usize {
    shape.extents().iter().fold(1, |count, &extent| count.saturating_mul(extent))
}

#[inline]
#[track_caller]
fn shared<T: DeviceCopy, S: Shape>(shape: S, site: ArraySite, sizing: Sizing) -> S::Array<T> {
    let len = element_count(shape);
    let request =
        SharedRequest { site, sizing, shape: shape.extents(), len, element: Layout::new::<T>(), layout: T::layout };
    shape.arrange(match sim::shared_array(&request) {
        // SAFETY: `ownership` keeps `len` elements of this type there.
        Some((first, ownership)) => unsafe { Array1::shared(first.cast(), len, ownership) },
        None => Array1::zeros(len),
    })
}
