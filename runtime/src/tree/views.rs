//! Describes slices, the ranges that cut them, and the local and shared arrays.

use super::{Described, Ty, Words};
use crate::{Array1, Array2, Array3, Mem};
use std::ops::Range;

fn view<T: Described>(rank: usize) -> Ty {
    Ty::View { element: Box::new(T::ty()), rank }
}

fn slice<T: Described>(mutable: bool) -> Ty {
    Ty::Ref { mutable, to: Box::new(view::<T>(1)) }
}

/// A slice as a format's argument. It cannot be printed, so the mistake is a compile error.
#[derive(PartialEq)]
pub struct WholeSlice;

/// None of these is shown, and only a Rust slice can be a constant.
macro_rules! views {
    ($($view:ty => $erased:ty, $ty:expr, $blank:expr, |$this:ident, $words:ident| $write:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Described> Described for $view {
            type Erased = $erased;
            type Shown = WholeSlice;

            fn ty() -> Ty {
                $ty
            }

            fn write(&$this, $words: &mut Vec<u64>) {
                $write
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
    &[T] => &'static [T::Erased], slice::<T>(false), &[], |self, words| self.iter().for_each(|item| item.write(words));
    &Mem<T> => &'static Mem<T::Erased>, slice::<T>(false), Mem::from_slice(&[]), |self, _words| ();
    &mut Mem<T> => &'static mut Mem<T::Erased>, slice::<T>(true), Mem::from_slice_mut(&mut []), |self, _words| ();
    Array1<T> => Array1<T::Erased>, view::<T>(1), Self::empty(), |self, _words| ();
    Array2<T> => Array2<T::Erased>, view::<T>(2), Self::empty(), |self, _words| ();
    Array3<T> => Array3<T::Erased>, view::<T>(3), Self::empty(), |self, _words| ();
}

#[diagnostic::do_not_recommend]
impl<T: Described> Described for Range<T> {
    type Erased = Range<T::Erased>;
    type Shown = Range<T::Shown>;

    fn ty() -> Ty {
        Ty::Range(Box::new(T::ty()))
    }

    fn write(&self, words: &mut Vec<u64>) {
        (&self.start, &self.end).write(words);
    }

    fn read(words: &mut Words) -> Self::Shown {
        T::read(words)..T::read(words)
    }

    fn blank() -> Self {
        T::blank()..T::blank()
    }
}
