//! Local and shared arrays of one to three dimensions.

use super::Mem;
use super::mem::check_index;
use crate::DeviceCopy;
use crate::sim::{HeapBytes, Ownership};
use std::alloc::Layout;
use std::any::type_name;
use std::fmt;
use std::ops::{Deref, DerefMut, Index, IndexMut};

/// A local or shared array of one dimension. It has all methods of a slice: see [`Mem`].
pub struct Array1<T> {
    view: *mut Mem<T>,
    _backing: Option<Backing>,
}

/// The memory that an array owns, and releases when it is dropped.
#[expect(dead_code, reason = "they are only dropped")]
enum Backing {
    Local(HeapBytes),
    /// The elements belong to the block.
    Shared(Ownership),
}

impl<T> Array1<T> {
    pub(crate) fn empty() -> Self {
        Self { view: Mem::from_slice_mut(&mut []), _backing: None }
    }

    /// # Safety
    ///
    /// The `len` elements at `first` must be valid and writable for as long as the array lives.
    pub(super) unsafe fn shared(first: *mut T, len: usize, ownership: Ownership) -> Self {
        Self { view: Mem::raw(first, len), _backing: Some(Backing::Shared(ownership)) }
    }
}

impl<T: DeviceCopy> Array1<T> {
    pub(super) fn zeros(len: usize) -> Self {
        let owned = HeapBytes::zeroed(Layout::new::<T>(), len);
        Self { view: Mem::raw(owned.start().cast(), len), _backing: Some(Backing::Local(owned)) }
    }
}

impl<T> Deref for Array1<T> {
    type Target = Mem<T>;

    #[inline(always)]
    fn deref(&self) -> &Mem<T> {
        // SAFETY: every constructor makes a view that is valid while the array lives.
        unsafe { &*self.view }
    }
}

impl<T> DerefMut for Array1<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Mem<T> {
        // SAFETY: every constructor makes a view that is valid and writable while the array lives.
        unsafe { &mut *self.view }
    }
}

impl<T> fmt::Debug for Array1<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Array1([{}; {}])", type_name::<T>(), self.len())
    }
}

macro_rules! index_by {
    ($array:ident, $index:ty, |$this:ident, $name:ident| $flat:expr, $position:expr) => {
        impl<T> Index<$index> for $array<T> {
            type Output = T;

            #[inline(always)]
            #[track_caller]
            fn index(&$this, $name: $index) -> &T {
                &($flat)[$position]
            }
        }

        impl<T> IndexMut<$index> for $array<T> {
            #[inline(always)]
            #[track_caller]
            fn index_mut(&mut $this, $name: $index) -> &mut T {
                let position = $position;
                &mut ($flat)[position]
            }
        }
    };
}

index_by!(Array1, usize, |self, index| **self, index);

/// The shape of an array: `n`, `[rows, cols]` or `[d0, d1, d2]`, all `usize`. It is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the shape of an array",
    label = "expected `n`, `[rows, cols]` or `[d0, d1, d2]`, all `usize`"
)]
pub trait Shape: Copy + sealed::Sealed {
    /// The array type with this number of axes.
    type Array<T>;

    #[doc(hidden)]
    fn extents(&self) -> &[usize];

    #[doc(hidden)]
    fn arrange<T>(self, flat: Array1<T>) -> Self::Array<T>;
}

mod sealed {
    pub trait Sealed {}
}

impl sealed::Sealed for usize {}

#[diagnostic::do_not_recommend]
impl Shape for usize {
    type Array<T> = Array1<T>;

    fn extents(&self) -> &[usize] {
        std::slice::from_ref(self)
    }

    fn arrange<T>(self, flat: Array1<T>) -> Array1<T> {
        flat
    }
}

macro_rules! shaped_arrays {
    ($($(#[$doc:meta])* $array:ident: $rank:literal, $($axis:literal)*;)*) => {$(
        $(#[$doc])*
        pub struct $array<T> {
            flat: Array1<T>,
            shape: [usize; $rank],
        }

        impl<T> $array<T> {
            pub(crate) fn empty() -> Self {
                Self { flat: Array1::empty(), shape: [0; $rank] }
            }

            /// The number of elements.
            pub fn len(&self) -> usize {
                self.flat.len()
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                self.flat.is_empty()
            }

            /// The length along each axis.
            pub fn shape(&self) -> [usize; $rank] {
                self.shape
            }

            /// All elements as one slice, in which the last axis runs fastest.
            pub fn flat(&self) -> &Mem<T> {
                &self.flat
            }

            /// All elements as one slice, in which the last axis runs fastest.
            pub fn flat_mut(&mut self) -> &mut Mem<T> {
                &mut self.flat
            }

            #[inline(always)]
            #[track_caller]
            fn position(&self, index: [usize; $rank]) -> usize {
                let mut position = 0;
                $(
                    check_index(index[$axis], self.shape[$axis]);
                    position = position * self.shape[$axis] + index[$axis];
                )*
                position
            }
        }

        impl<T> fmt::Debug for $array<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}([{}; {:?}])", stringify!($array), type_name::<T>(), self.shape)
            }
        }

        index_by!($array, [usize; $rank], |self, index| *self.flat, self.position(index));

        impl sealed::Sealed for [usize; $rank] {}

        #[diagnostic::do_not_recommend]
        impl Shape for [usize; $rank] {
            type Array<T> = $array<T>;

            fn extents(&self) -> &[usize] {
                self
            }

            fn arrange<T>(self, flat: Array1<T>) -> $array<T> {
                $array { flat, shape: self }
            }
        }
    )*};
}

shaped_arrays! {
    /// A local or shared array that is indexed with `[[row, col]]`.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// #[kernel(block = (3, 2))]
    /// fn row_sums(x: &[u32], sums: &mut [u32]) {
    ///     let mut tile = shared::array::<u32>([2, 3]);
    ///     let (row, col) = (thread::idx().y, thread::idx().x);
    ///     tile[[row, col]] = x[row * 3 + col];
    ///     block::sync();
    ///     if col == 0 {
    ///         sums[row] = tile.row(row).iter().sum();
    ///     }
    /// }
    ///
    /// let dev = Device::auto()?;
    /// let mut sums = dev.zeros(2)?;
    /// row_sums(&dev.upload(&[1, 2, 3, 4, 5, 6])?, &mut sums).grid(1).run(&dev)?;
    /// assert_eq!(sums.to_vec()?, [6, 15]);
    /// # Ok::<(), warpsmith::Error>(())
    /// ```
    Array2: 2, 0 1;
    /// A local or shared array that is indexed with `[[i, j, k]]`.
    Array3: 3, 0 1 2;
}

impl<T> Array2<T> {
    /// One row as a slice.
    #[track_caller]
    pub fn row(&self, row: usize) -> &Mem<T> {
        // SAFETY: the row lies within the array, which it borrows.
        unsafe { &*self.row_view(row) }
    }

    /// One row as a slice.
    #[track_caller]
    pub fn row_mut(&mut self, row: usize) -> &mut Mem<T> {
        // SAFETY: the row lies within the array, which it borrows.
        unsafe { &mut *self.row_view(row) }
    }

    #[track_caller]
    fn row_view(&self, row: usize) -> *mut Mem<T> {
        let [rows, cols] = self.shape;
        check_index(row, rows);
        self.flat.part(row * cols..(row + 1) * cols)
    }
}
