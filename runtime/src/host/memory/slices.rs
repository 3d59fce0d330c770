//! What may be passed for a kernel's slice parameters.

use super::region::{Exclusive, Place, Region};
use super::validity::has_invalid_values;
use super::window::Window;
use super::{Buffer, BufferSlice, BufferSliceMut};
use crate::DeviceCopy;
use cudarc::driver::{CudaSlice, CudaView, CudaViewMut};
use std::cell::{Ref, RefMut};
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::{Arc, MutexGuard, RwLockReadGuard, RwLockWriteGuard};

/// Device memory that a kernel may read as `&[T]`: a [`Buffer`], a cudarc `CudaSlice`, or a slice or view of either.
///
/// A reference, a `Box`, an `Rc`, an `Arc`, or the guard of a lock or a `RefCell` stands for what it points to. The trait is
/// sealed.
///
/// ```
/// use warpsmith::{Input, prelude::*};
///
/// #[kernel(block = 64)]
/// fn add(x: &[u32], y: &mut [u32]) {
///     let i = thread::global_idx().x;
///     if i < y.len() {
///         y[i] += x[i];
///     }
/// }
///
/// fn add_to_zeros(dev: &Device, x: &impl Input<Element = u32>) -> warpsmith::Result<Vec<u32>> {
///     let mut y = dev.zeros(x.len())?;
///     add(x, &mut y).threads(x.len()).run(dev)?;
///     y.to_vec()
/// }
///
/// let dev = Device::auto()?;
/// assert_eq!(add_to_zeros(&dev, &dev.upload(&[1, 2, 3])?.slice(1..))?, [2, 3]);
/// # Ok::<(), warpsmith::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "a kernel's slice parameter takes device memory, which `{Self}` is not",
    label = "not device memory",
    note = "copy host data to a `Buffer` with `dev.upload(&data)?`, or mark a small table's parameter `#[constant]`"
)]
pub trait Input {
    /// The type of the elements.
    type Element: DeviceCopy;

    /// The number of elements.
    #[must_use]
    fn len(&self) -> usize {
        self.region().window.len()
    }

    /// Whether there are no elements.
    #[must_use]
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Only this crate can name the result, which seals the trait.
    #[doc(hidden)]
    fn region(&self) -> Region<'_>;
}

/// Device memory that a kernel may write as `&mut [T]`: a [`Buffer`], a cudarc `CudaSlice`, or a mutable slice or view.
///
/// Each is an [`Input`] too, which gives it `Element` and `len`. The trait is sealed.
///
/// ```
/// use warpsmith::{Output, prelude::*};
///
/// #[kernel(block = 64)]
/// fn add(x: &[u32], y: &mut [u32]) {
///     let i = thread::global_idx().x;
///     if i < y.len() {
///         y[i] += x[i];
///     }
/// }
///
/// fn there_and_back<B: Output<Element = u32>>(dev: &Device, a: &mut B, b: &mut B) -> warpsmith::Result<()> {
///     let len = a.len();
///     add(a, b).threads(len).launch(dev)?;
///     add(b, a).threads(len).run(dev)
/// }
///
/// let dev = Device::auto()?;
/// let mut x = dev.upload(&[1, 2, 10, 20])?;
/// let (mut a, mut b) = x.split_at_mut(2);
/// there_and_back(&dev, &mut a, &mut b)?;
/// assert_eq!(x.to_vec()?, [12, 24, 11, 22]);
/// # Ok::<(), warpsmith::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "a kernel's `&mut [T]` parameter takes writable device memory, which `{Self}` is not",
    label = "not writable device memory",
    note = "pass `&mut buffer` or `&mut buffer.slice_mut(range)`; `dev.upload(&data)?` and `dev.zeros(len)?` make a `Buffer`"
)]
pub trait Output: Input {
    /// Only this crate can name the result, which seals the trait.
    #[doc(hidden)]
    fn region_mut(&mut self) -> Region<'_>;
}

/// Host memory that a `#[constant]` parameter takes: a slice, an array or a `Vec`. It is sealed.
#[diagnostic::on_unimplemented(
    message = "only the host sets constant memory, so a #[constant] parameter takes a host slice, not `{Self}`",
    label = "not a slice, array or `Vec` on the host",
    note = "pass the values themselves, or remove #[constant] to let the kernel read a `Buffer`"
)]
pub trait HostSlice: sealed::Sealed {
    /// The type of the elements.
    type Element: DeviceCopy;

    /// The values that go to constant memory.
    fn as_host_slice(&self) -> &[Self::Element];
}

mod sealed {
    pub trait Sealed {}
}

fn region<T>(place: Place<'_>, window: Window) -> Region<'_> {
    Region { place, window, element_size: size_of::<T>() }
}

macro_rules! memory {
    ($trait:ident for $($ty:ty),+ => $items:tt) => {$(
        #[diagnostic::do_not_recommend]
        #[allow(clippy::needless_borrow, reason = "a buffer owns what its slices borrow")]
        impl<T: DeviceCopy> $trait for $ty $items
    )+};
}

memory!(Input for Buffer<T>, BufferSlice<'_, T>, BufferSliceMut<'_, T> => {
    type Element = T;

    #[inline]
    fn region(&self) -> Region<'_> {
        region::<T>(Place::Buffer(&self.allocation), self.window)
    }
});

memory!(Output for Buffer<T>, BufferSliceMut<'_, T> => {
    #[inline]
    fn region_mut(&mut self) -> Region<'_> {
        region::<T>(Place::BufferMut(&self.allocation), self.window)
    }
});

memory!(Input for CudaSlice<T>, CudaView<'_, T>, CudaViewMut<'_, T> => {
    type Element = T;

    #[inline]
    fn region(&self) -> Region<'_> {
        region::<T>(Place::Cudarc(self), Window::whole(Self::len(self)))
    }
});

memory!(Output for CudaSlice<T>, CudaViewMut<'_, T> => {
    #[inline]
    fn region_mut(&mut self) -> Region<'_> {
        let window = Window::whole(Self::len(self));
        match has_invalid_values::<T>() {
            true => region::<T>(Place::Unvalidated(std::any::type_name::<T>()), window),
            false => region::<T>(Place::CudarcMut(Exclusive(NonNull::from(self))), window),
        }
    }
});

impl<'a, T> BufferSlice<'a, T> {
    /// As [`Input::region`], for as long as the buffer is borrowed.
    pub(crate) fn into_region(self) -> Region<'a> {
        region::<T>(Place::Buffer(self.allocation), self.window)
    }
}

macro_rules! host_slices {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<T, $($generics)*> sealed::Sealed for $ty {}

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

/// Implements the traits for pointers to their implementers, since a generic parameter gets no deref coercion.
macro_rules! pointers {
    (shared: $($shared:ty),*; mutable: $($mutable:ty),*) => {
        $(pointers!(@reading $shared);)*
        $(
            pointers!(@reading $mutable);

            #[diagnostic::do_not_recommend]
            impl<S: Output + ?Sized> Output for $mutable {
                fn region_mut(&mut self) -> Region<'_> {
                    S::region_mut(self)
                }
            }
        )*
    };
    (@reading $pointer:ty) => {
        #[diagnostic::do_not_recommend]
        impl<S: Input + ?Sized> Input for $pointer {
            type Element = S::Element;

            fn region(&self) -> Region<'_> {
                S::region(self)
            }
        }

        impl<S: HostSlice + ?Sized> sealed::Sealed for $pointer {}

        #[diagnostic::do_not_recommend]
        impl<S: HostSlice + ?Sized> HostSlice for $pointer {
            type Element = S::Element;

            fn as_host_slice(&self) -> &[S::Element] {
                S::as_host_slice(self)
            }
        }
    };
}

pointers! {
    shared: &S, Rc<S>, Arc<S>, Ref<'_, S>, RwLockReadGuard<'_, S>;
    mutable: &mut S, Box<S>, RefMut<'_, S>, MutexGuard<'_, S>, RwLockWriteGuard<'_, S>
}
