//! How device code gives a slice's memory another type: a view, or a slice of other elements.

use super::axes::Axes;
use super::strided::{Source, Strided};
use super::{NdView, NdViewMut};
use crate::compile::input::{Builtin, Callee};
use crate::reflect::{Described, Function, Marked, TakesRunTime, cast_len};
use crate::{Array1, DeviceCopy, DeviceOnly, Mem, sim};
use std::marker::PhantomData;

/// The marker of a method that gives its receiver's memory as an `R`.
#[doc(hidden)]
#[derive(Debug)]
pub struct Reinterprets<R>(PhantomData<fn() -> R>);

impl<R> Marked for Reinterprets<R> {
    const BORROWS_SELF: bool = true;
}

// SAFETY: only the methods here give this marker, and lowering tells them apart by `R` and their arguments.
unsafe impl<R: Described> Function for Reinterprets<R> {
    fn callee() -> Callee {
        Callee::Builtin(Builtin::Reinterprets(R::ty()))
    }
}

#[diagnostic::do_not_recommend]
impl<R, const FROM_END: usize> TakesRunTime<FROM_END> for Reinterprets<R> {}

/// What device code sees as an `R`.
type Made<R> = DeviceOnly<R, Reinterprets<R>>;

impl<T: DeviceCopy> Mem<T> {
    #[track_caller]
    fn strided<const N: usize>(&self, shape: [usize; N], strides: Option<[usize; N]>, mutable: bool) -> Strided<'_, N> {
        Strided::new(Source::Slice(self.pointer(0) as usize), Axes::new(self.len(), shape, strides, mutable))
    }

    #[track_caller]
    fn as_elements_of<U: DeviceCopy>(&self) -> *mut Mem<U> {
        match cast_len::<T, U>(self.pointer(0) as usize, self.len()) {
            Ok(len) => Mem::raw(self.pointer(0).cast(), len),
            Err(flaw) => sim::fault(format_args!("{flaw}")),
        }
    }

    /// A view of exactly these elements, in which the last axis runs fastest.
    #[track_caller]
    pub fn view<const N: usize>(&self, shape: [usize; N]) -> Made<NdView<'_, T, N>> {
        // SAFETY: the axes are checked against this slice, which the view borrows.
        DeviceOnly::new(unsafe { NdView::new(self.strided(shape, None, false)) })
    }

    /// A view with `strides`, in elements. A stride of 0 broadcasts.
    #[track_caller]
    pub fn view_strided<const N: usize>(&self, shape: [usize; N], strides: [usize; N]) -> Made<NdView<'_, T, N>> {
        // SAFETY: the axes are checked against this slice, which the view borrows.
        DeviceOnly::new(unsafe { NdView::new(self.strided(shape, Some(strides), false)) })
    }

    /// The same bytes as elements of `U`. Neither type may have padding, a `bool` or an enum. A length or an alignment
    /// that does not fit is a fault.
    #[track_caller]
    pub fn cast<U: DeviceCopy>(&self) -> Made<&Mem<U>> {
        // SAFETY: the result is aligned, covers the same bytes and borrows them, and any bits are a value of both types.
        DeviceOnly::new(unsafe { &*self.as_elements_of() })
    }
}

crate::device::mutating_methods! {
    impl<T: DeviceCopy> {
        /// As [`Mem::view`], for reading and writing.
        #[track_caller]
        pub fn view_mut<const N: usize>(&mut self, shape: [usize; N]) -> Made<NdViewMut<'_, T, N>> {
            // SAFETY: the axes are checked against this slice, which the view borrows mutably.
            DeviceOnly::new(unsafe { NdViewMut::new(self.strided(shape, None, true)) })
        }

        /// As [`Mem::view_strided`]. Each stride must pass all that the axes of smaller strides cover.
        #[track_caller]
        pub fn view_strided_mut<const N: usize>(
            &mut self,
            shape: [usize; N],
            strides: [usize; N],
        ) -> Made<NdViewMut<'_, T, N>> {
            // SAFETY: the axes are checked against this slice, which the view borrows mutably.
            DeviceOnly::new(unsafe { NdViewMut::new(self.strided(shape, Some(strides), true)) })
        }

        /// As [`Mem::cast`], for reading and writing.
        #[track_caller]
        pub fn cast_mut<U: DeviceCopy>(&mut self) -> Made<&mut Mem<U>> {
            // SAFETY: as in `cast`, and the borrow is mutable.
            DeviceOnly::new(unsafe { &mut *self.as_elements_of() })
        }
    }
}

macro_rules! for_arrays {
    ($(fn $name:ident[$($generics:tt)*](&$($mutable:ident)? {self} $(, $parameter:ident)*) -> $result:ty, $slice:ident;)*) => {
        /// The same methods for plain arrays and constant slices.
        pub trait ArrayViews<T: DeviceCopy> {$(
            fn $name<$($generics)*>(&$($mutable)? self $(, $parameter: [usize; N])*) -> Made<$result>;
        )*}

        impl<T: DeviceCopy> ArrayViews<T> for [T] {$(
            #[track_caller]
            fn $name<$($generics)*>(&$($mutable)? self $(, $parameter: [usize; N])*) -> Made<$result> {
                Mem::$slice(self).$name($($parameter),*)
            }
        )*}
    };
}

for_arrays! {
    fn view[const N: usize](&{self}, shape) -> NdView<'_, T, N>, from_slice;
    fn view_strided[const N: usize](&{self}, shape, strides) -> NdView<'_, T, N>, from_slice;
    fn cast[U: DeviceCopy](&{self}) -> &Mem<U>, from_slice;
    fn view_mut[const N: usize](&mut {self}, shape) -> NdViewMut<'_, T, N>, from_slice_mut;
    fn view_strided_mut[const N: usize](&mut {self}, shape, strides) -> NdViewMut<'_, T, N>, from_slice_mut;
    fn cast_mut[U: DeviceCopy](&mut {self}) -> &mut Mem<U>, from_slice_mut;
}
