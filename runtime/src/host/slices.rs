//! What may be passed for a kernel's slice parameters.

use super::layout::has_invalid_values;
use super::region::{Place, Region, Window};
use super::{Buffer, BufferSlice, BufferSliceMut};
use crate::DeviceCopy;
use cudarc::driver::{CudaSlice, CudaView, CudaViewMut};
use std::rc::Rc;
use std::sync::Arc;

/// Device memory that a kernel may read as `&[T]`: a [`Buffer`], a cudarc `CudaSlice`, or a slice or view of either.
#[diagnostic::on_unimplemented(
    message = "a kernel's slice parameter takes device memory, which `{Self}` is not",
    label = "not device memory",
    note = "copy host data to a `Buffer` with `dev.upload(&data)?`, or mark a small table's parameter `#[constant]`"
)]
pub trait Input {
    /// The type of the elements.
    type Element: DeviceCopy;

    /// Only this crate can name the result, which seals the trait.
    #[doc(hidden)]
    fn region(&self) -> Region<'_>;
}

/// Device memory that a kernel may write as `&mut [T]`: a [`Buffer`], a cudarc `CudaSlice`, or a mutable slice or view.
#[diagnostic::on_unimplemented(
    message = "a kernel's `&mut [T]` parameter takes writable device memory, which `{Self}` is not",
    label = "not writable device memory",
    note = "pass `&mut buffer` or `&mut buffer.slice_mut(range)`; `dev.upload(&data)?` and `dev.zeros(len)?` make a `Buffer`"
)]
pub trait Output {
    /// The type of the elements.
    type Element: DeviceCopy;

    /// Only this crate can name the result, which seals the trait.
    #[doc(hidden)]
    fn region_mut(&mut self) -> Region<'_>;
}

/// Host memory that a `#[constant]` parameter takes: a slice, an array or a `Vec`.
#[diagnostic::on_unimplemented(
    message = "only the host sets constant memory, so a #[constant] parameter takes a host slice, not `{Self}`",
    label = "not a slice, array or `Vec` on the host",
    note = "pass the values themselves, or remove #[constant] to let the kernel read a `Buffer`"
)]
pub trait HostSlice {
    /// The type of the elements.
    type Element: DeviceCopy;

    /// The values that go to constant memory.
    fn as_host_slice(&self) -> &[Self::Element];
}

fn region<T>(place: Place<'_>, window: Window) -> Region<'_> {
    Region { place, window, element_size: size_of::<T>() }
}

macro_rules! memory {
    ($trait:ident::$method:ident($this:ident: $receiver:ty) for $($ty:ty),+ => $place:expr, $window:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: DeviceCopy> $trait for $ty {
            type Element = T;

            #[inline]
            #[allow(clippy::needless_borrow, reason = "a buffer owns what its slices borrow")]
            fn $method($this: $receiver) -> Region<'_> {
                let window = $window;
                region::<T>($place, window)
            }
        }
    )+};
}

memory!(Input::region(self: &Self) for Buffer<T>, BufferSlice<'_, T>, BufferSliceMut<'_, T> =>
    Place::Buffer(&self.allocation), self.window);
memory!(Output::region_mut(self: &mut Self) for Buffer<T>, BufferSliceMut<'_, T> =>
    Place::BufferMut(&self.allocation), self.window);
memory!(Input::region(self: &Self) for CudaSlice<T>, CudaView<'_, T>, CudaViewMut<'_, T> =>
    Place::Cudarc(self), Window::whole(self.len()));
memory!(Output::region_mut(self: &mut Self) for CudaSlice<T>, CudaViewMut<'_, T> =>
    if has_invalid_values::<T>() { Place::Unvalidated(std::any::type_name::<T>()) } else { Place::CudarcMut(self) },
    Window::whole(self.len()));

macro_rules! host_slices {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: DeviceCopy, $($generics)*> HostSlice for $ty {
            type Element = T;

            fn as_host_slice(&self) -> &[T] {
                self
            }
        }
    )*};
}

host_slices!([] [T], [const N: usize] [T; N], [] Vec<T>);

/// A generic parameter gets no deref coercion, so pointers stand for what they point to.
macro_rules! pointers {
    ($trait:ident::$method:ident($this:ident: $receiver:ty) -> $result:ty; $($pointer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<S: $trait + ?Sized> $trait for $pointer {
            type Element = S::Element;

            fn $method($this: $receiver) -> $result {
                S::$method($this)
            }
        }
    )*};
}

pointers!(Input::region(self: &Self) -> Region<'_>; &S, &mut S, Box<S>, Rc<S>, Arc<S>);
pointers!(Output::region_mut(self: &mut Self) -> Region<'_>; &mut S, Box<S>);
pointers!(HostSlice::as_host_slice(self: &Self) -> &[S::Element]; &S, &mut S, Box<S>, Rc<S>, Arc<S>);
