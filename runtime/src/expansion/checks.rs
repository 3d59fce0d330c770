//! What the macros' output calls so that a mistake gives one error, in words that help. These names show in rustc's
//! notes.

use crate::device::Part;
use crate::reflect::{Described, DeviceCopy};
use crate::{Declaration, Launch, Mem, Scalar, Shape};
use std::ops::{self, Index, IndexMut};

pub fn device_slice<'a, T: Described>() -> &'a mut Mem<T> {
    Mem::from_slice_mut(&mut [])
}

#[inline(always)]
pub fn kernel_parameter<T: DeviceCopy>() {}

#[inline(always)]
pub fn specialized_parameter<T: Specializable>() {}

#[diagnostic::on_unimplemented(
    message = "#[specialize] is for an enum, a number or a `bool`, not for a `{Self}`",
    label = "not an enum, a number or a `bool`",
    note = "pass each field of a struct as a parameter of its own"
)]
pub trait Specializable: DeviceCopy {}

#[diagnostic::do_not_recommend]
impl<T: Scalar> Specializable for T {}
#[diagnostic::do_not_recommend]
impl Specializable for bool {}

/// Shows in the error for a constant in a pattern that is named like a variable.
pub struct NameItInCapitals;

pub struct ArrayShape<S> {
    pub shape: S,
    /// The number of elements, saturating.
    pub len: usize,
}

#[inline]
pub const fn array_shape<S: Shape>(shape: S) -> ArrayShape<S> {
    let (mut len, mut axis) = (1usize, 0);
    while axis < size_of::<S>() / size_of::<usize>() {
        // SAFETY: `Shape` is sealed, and each one is a `usize` or an array of them. A `const fn` cannot ask the trait.
        len = len.saturating_mul(unsafe { *(&raw const shape).cast::<usize>().add(axis) });
        axis += 1;
    }
    ArrayShape { shape, len }
}

#[diagnostic::on_unimplemented(
    message = "the ends of a range in an index are `usize`, but this is a `{Self}`",
    label = "convert them with `as usize`"
)]
pub trait SliceRange {
    /// The range as an index, or else no type at all, so that the indexing gives no more errors.
    type Checked;

    fn checked(self) -> Self::Checked;
}

macro_rules! slice_ranges {
    ($($range:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl SliceRange for $range {
            type Checked = Part<Self>;

            #[inline(always)]
            fn checked(self) -> Part<Self> {
                Part(self)
            }
        }
    )*};
}

slice_ranges!(ops::Range<usize>, ops::RangeFrom<usize>, ops::RangeTo<usize>, ops::RangeFull);
slice_ranges!(ops::RangeInclusive<usize>, ops::RangeToInclusive<usize>);

#[inline(always)]
pub fn slice_range<R: SliceRange>(range: R) -> R::Checked {
    range.checked()
}

/// Nothing implements this trait or `NotAKernel`. So a `device_call_result` below that needs one is always an error,
/// and its result has no type that could give more errors.
#[diagnostic::on_unimplemented(
    message = "write this array's path, as in `local::array`, `shared::array`, `shared::dynamic_array` or `shared::dynamic`",
    label = "called under another name",
    note = "#[kernel] and #[device] check an array's size, and they know these functions only by those paths"
)]
pub trait CalledByItsPath {
    type Array;
}

#[diagnostic::on_unimplemented(
    message = "device code cannot call a #[kernel]",
    label = "only the host launches a kernel",
    note = "move its body to a #[device] function, and call that from both kernels"
)]
pub trait NotAKernel {
    type Value;
}

impl<T, const KIND: u8> Declaration<T, KIND> {
    #[doc(hidden)]
    pub fn device_call_result<C: CalledByItsPath>(self, _call: C) -> C::Array {
        super::unknown()
    }
}

impl<const N: usize, G, B, D> Launch<'_, N, G, B, D> {
    #[doc(hidden)]
    pub fn device_call_result<C: NotAKernel>(self, _call: C) -> C::Value {
        super::unknown()
    }
}

#[diagnostic::on_unimplemented(
    message = "a local or shared array exists only in device code",
    label = "indexed in host code",
    note = "put #[kernel] or #[device] on this function"
)]
pub trait InDeviceCode {}

impl<T, I: InDeviceCode, const KIND: u8> Index<I> for Declaration<T, KIND> {
    type Output = T;

    fn index(&self, _: I) -> &T {
        super::unknown()
    }
}

impl<T, I: InDeviceCode, const KIND: u8> IndexMut<I> for Declaration<T, KIND> {
    fn index_mut(&mut self, _: I) -> &mut T {
        super::unknown()
    }
}
