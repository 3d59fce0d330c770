//! Describes slices, and local and shared arrays.

use crate::compile::input::RustType;
use crate::reflect::{Described, Words};
use crate::{Array1, Array2, Array3, Mem};

fn view<T: Described>(rank: usize) -> RustType {
    RustType::View { element: Box::new(T::ty()), rank }
}

fn slice<T: Described>(mutable: bool) -> RustType {
    RustType::Ref { mutable, to: Box::new(view::<T>(1)) }
}

/// Writes a slice's length and then its elements. The length is needed, since an element may have no words.
fn write_slice<T: Described>(slice: &[T], words: &mut Vec<u64>) {
    words.push(slice.len() as u64);
    if size_of::<T>() > 0 {
        slice.iter().for_each(|element| element.write(words));
    }
}

/// The `Shown` type of a slice. It has no `Debug` or `Display`, so formatting a whole slice is a compile error.
#[derive(PartialEq)]
#[allow(missing_debug_implementations, reason = "that is the compile error")]
pub struct WholeSlice;

/// Implements `Described` for slices and arrays. Only a `&[T]` writes its elements as words, since no message can show
/// any of these types, and only a `&[T]` can be a constant.
macro_rules! views {
    ($(for<$($lifetime:lifetime)?> $view:ty => $viewed:ty, $ty:expr, $blank:expr, |$this:ident, $words:ident| $write:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: each row gives the type of its view.
        unsafe impl<$($lifetime,)? T: Described> Described for $view {
            type Itself = Self;
            type Shown = WholeSlice;
            type Viewed = $viewed;

            fn ty() -> RustType {
                $ty
            }

            fn write(&$this, $words: &mut Vec<u64>) {
                $write
            }

            fn bytes(&$this) -> usize {
                $this.len().saturating_mul(size_of::<T>())
            }

            fn read(_: &mut Words) -> WholeSlice {
                WholeSlice
            }

            fn blank() -> Self {
                $blank
            }
        }
    )*};
}

views! {
    for<'a> &'a [T] => &'a Mem<T>, slice::<T>(false), &[],
        |self, words| write_slice(self, words);
    for<'a> &'a mut [T] => &'a mut Mem<T>, slice::<T>(true), &mut [], |self, _words| ();
    for<> &Mem<T> => Self, slice::<T>(false), Mem::from_slice(&[]), |self, _words| ();
    for<> &mut Mem<T> => Self, slice::<T>(true), Mem::from_slice_mut(&mut []),
        |self, _words| ();
    for<> Array1<T> => Self, view::<T>(1), Self::empty(), |self, _words| ();
    for<> Array2<T> => Self, view::<T>(2), Self::empty(), |self, _words| ();
    for<> Array3<T> => Self, view::<T>(3), Self::empty(), |self, _words| ();
}
