//! The slice of device code, and the things that can stand for one.

use super::{Array1, Constant};
use crate::compile::ir::range_fault;
use crate::sim::{self, Access, note};
use std::cell::UnsafeCell;
use std::fmt;
use std::marker::{PhantomData, PhantomPinned};
use std::ops::{
    Bound, Index, IndexMut, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive,
};
use std::panic::Location;
use std::ptr;

/// What `[T]` means in device code: a view of global, shared, local or constant memory.
///
/// Kernels are written with `&[T]` and `&mut [T]`, and the macros put this type in their place. A real `&mut [T]`
/// promises that nobody else writes the elements, which other threads do. A reference to a `Mem` covers no bytes, so it
/// promises nothing.
///
/// Global and shared memory have atomics, which are relaxed and have device scope:
///
/// ```
/// use warpsmith::prelude::*;
///
/// #[kernel(block = 4)]
/// fn histogram(x: &[usize], counts: &mut [u32]) {
///     counts.atomic_add(x[thread::idx().x], 1);
/// }
///
/// let dev = Device::auto()?;
/// let mut counts = dev.zeros(3)?;
/// histogram(&dev.upload(&[2, 0, 2, 2])?, &mut counts).grid(1).run(&dev)?;
/// assert_eq!(counts.to_vec()?, [1, 0, 3]);
/// # Ok::<(), warpsmith::Error>(())
/// ```
// `UnsafeCell` and `PhantomPinned` keep rustc from marking a reference to a `Mem` as `noalias`.
#[repr(C)]
pub struct Mem<T> {
    _elements: PhantomData<*mut T>,
    _pinned: PhantomPinned,
    _len: UnsafeCell<[()]>,
}

impl<T> Mem<T> {
    /// A view of the `len` elements at `first`. They must be valid for as long as a reference to the view is used.
    #[inline(always)]
    pub(crate) fn raw(first: *const T, len: usize) -> *mut Self {
        first.expose_provenance();
        ptr::slice_from_raw_parts(first.cast::<()>(), len) as *mut Self
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn from_slice(slice: &[T]) -> &Self {
        // SAFETY: the view borrows the slice.
        unsafe { &*Self::raw(slice.as_ptr(), slice.len()) }
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn from_slice_mut(slice: &mut [T]) -> &mut Self {
        // SAFETY: the view borrows the slice.
        unsafe { &mut *Self::raw(slice.as_mut_ptr(), slice.len()) }
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        (self as *const Self as *const [()]).len()
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where element `index` would be.
    #[inline(always)]
    pub(crate) fn pointer(&self, index: usize) -> *mut T {
        (self as *const Self as *const () as usize + index * size_of::<T>()) as *mut T
    }

    /// Where element `index` is, or a fault.
    #[inline(always)]
    #[track_caller]
    pub(super) fn element(&self, index: usize) -> *mut T {
        check_index(index, self.len());
        self.pointer(index)
    }

    /// The view of `range`, or a fault.
    #[inline]
    #[track_caller]
    pub(super) fn part(&self, range: impl RangeBounds<usize>) -> *mut Self {
        let len = self.len();
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let (written_end, end) = match range.end_bound() {
            Bound::Included(&last) => (last, last.saturating_add(1)),
            Bound::Excluded(&end) => (end, end),
            Bound::Unbounded => (len, len),
        };
        if start > end || end > len {
            sim::fault(format_args!("{}", range_fault(start, written_end, end != written_end, len)));
        }
        Self::raw(self.pointer(start), end - start)
    }
}

/// Shows no elements, since other threads may be writing them.
impl<T> fmt::Debug for Mem<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mem([{}; {}])", std::any::type_name::<T>(), self.len())
    }
}

impl<T: Copy> Mem<T> {
    #[inline(always)]
    #[track_caller]
    pub(super) fn read_at(&self, index: usize) -> T {
        let element = self.element(index);
        note(element, Access::Read);
        // SAFETY: the index was checked.
        unsafe { *element }
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn write_at(&mut self, index: usize, value: T) {
        let element = self.element(index);
        note(element, Access::Write);
        // SAFETY: the index was checked, and a mutable view is made only of writable memory.
        unsafe { *element = value }
    }
}

#[inline(always)]
#[track_caller]
pub(super) fn check_index(index: usize, len: usize) {
    if index >= len {
        out_of_bounds(index, len);
    }
}

#[cold]
#[track_caller]
fn out_of_bounds(index: usize, len: usize) -> ! {
    sim::fault(format_args!("index out of bounds: the len is {len} but the index is {index}"))
}

impl<T> Index<usize> for Mem<T> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: usize) -> &T {
        let element = self.element(index);
        sim::lend(element, Access::Read, Location::caller());
        // SAFETY: the index was checked.
        unsafe { &*element }
    }
}

impl<T> IndexMut<usize> for Mem<T> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, index: usize) -> &mut T {
        let element = self.element(index);
        sim::lend(element, Access::Write, Location::caller());
        // SAFETY: the index was checked, and a mutable view is made only of writable memory.
        unsafe { &mut *element }
    }
}

/// A range as an index. Indexing with it gives a [`Mem`], even of a plain array or slice.
#[derive(Clone, Debug)]
pub struct Part<R>(pub R);

macro_rules! index_by_part {
    ($($whole:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, R: RangeBounds<usize>> Index<Part<R>> for $whole {
            type Output = Mem<T>;

            #[inline]
            #[track_caller]
            fn index(&self, range: Part<R>) -> &Mem<T> {
                // SAFETY: the range is checked, and the part borrows the whole.
                unsafe { &*self.as_mem().part(range.0) }
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T, R: RangeBounds<usize>> IndexMut<Part<R>> for $whole {
            #[inline]
            #[track_caller]
            fn index_mut(&mut self, range: Part<R>) -> &mut Mem<T> {
                // SAFETY: the range is checked, and the part borrows the whole.
                unsafe { &mut *self.as_mem_mut().part(range.0) }
            }
        }
    )*};
}

index_by_part!(Mem<T>, [T], Array1<T>);

/// Lets a range in a variable be an index. The macros wrap a range in [`Part`] only if it is written in the brackets.
macro_rules! index_by_range {
    ($($range:ty),*) => {$(
        index_by_range!(@on Mem<T>, $range);
        index_by_range!(@on Array1<T>, $range);
    )*};
    (@on $whole:ty, $range:ty) => {
        #[diagnostic::do_not_recommend]
        impl<T> Index<$range> for $whole {
            type Output = Mem<T>;

            #[inline]
            #[track_caller]
            fn index(&self, range: $range) -> &Mem<T> {
                &self[Part(range)]
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T> IndexMut<$range> for $whole {
            #[inline]
            #[track_caller]
            fn index_mut(&mut self, range: $range) -> &mut Mem<T> {
                &mut self[Part(range)]
            }
        }
    };
}

index_by_range!(
    Range<usize>,
    RangeFrom<usize>,
    RangeTo<usize>,
    RangeFull,
    RangeInclusive<usize>,
    RangeToInclusive<usize>
);

/// What a `#[device]` function takes for a `&[T]`: any memory with one dimension. It is sealed.
#[diagnostic::on_unimplemented(
    message = "expected a slice, found `{Self}`",
    label = "not a slice",
    note = "for an array of several dimensions, pass `.flat()` or `.row(r)`"
)]
pub trait AsMem: sealed::Sealed {
    /// The `T` of `[T]`.
    type Element;

    /// The view of all elements.
    fn as_mem(&self) -> &Mem<Self::Element>;
}

/// What a `#[device]` function takes for a `&mut [T]`. It is sealed.
#[diagnostic::on_unimplemented(
    message = "expected a slice that may be written, found `{Self}`",
    label = "not a mutable slice",
    note = "for an array of several dimensions, pass `.flat_mut()` or `.row_mut(r)`",
    note = "device code only reads constant memory; the host sets it"
)]
pub trait AsMemMut: AsMem {
    /// The view of all elements.
    fn as_mem_mut(&mut self) -> &mut Mem<Self::Element>;
}

pub(super) mod sealed {
    pub trait Sealed {}
}

macro_rules! as_mem {
    ($(impl[$($generics:tt)*] $ty:ty, $this:ident => $view:expr $(, $view_mut:expr)?;)*) => {$(
        impl<$($generics)*> sealed::Sealed for $ty {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> AsMem for $ty {
            type Element = T;

            #[inline(always)]
            fn as_mem(&$this) -> &Mem<T> {
                $view
            }
        }

        as_mem!(@mutable [$($generics)*] $ty, $this $(, $view_mut)?);
    )*};
    (@mutable $generics:tt $ty:ty, $this:ident) => {};
    (@mutable [$($generics:tt)*] $ty:ty, $this:ident, $view:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> AsMemMut for $ty {
            #[inline(always)]
            fn as_mem_mut(&mut $this) -> &mut Mem<T> {
                $view
            }
        }
    };
}

as_mem! {
    impl[T] Mem<T>, self => self, self;
    impl[T] Array1<T>, self => self, self;
    impl[T] [T], self => Mem::from_slice(self), Mem::from_slice_mut(self);
    impl[T] Vec<T>, self => Mem::from_slice(self), Mem::from_slice_mut(self);
    impl[T, const N: usize] [T; N], self => Mem::from_slice(self), Mem::from_slice_mut(self);
    impl[T, const N: usize] Constant<[T; N]>, self => Mem::from_slice(&**self);
    impl[T, M: AsMem<Element = T> + ?Sized] &M, self => M::as_mem(self);
    impl[T, M: AsMem<Element = T> + ?Sized] &mut M, self => M::as_mem(self);
}

#[diagnostic::do_not_recommend]
impl<M: AsMemMut + ?Sized> AsMemMut for &mut M {
    #[inline(always)]
    fn as_mem_mut(&mut self) -> &mut Mem<M::Element> {
        M::as_mem_mut(self)
    }
}
