//! Iterators over the elements, the chunks and the windows of a [`Mem`].

use super::{Array1, Mem};
use crate::sim::{self, Access};
use std::fmt;
use std::iter::Zip;
use std::ops::Range;
use std::panic::Location;

/// The items that an iterator has yet to give. Item `n` is the run of up to `size` elements that starts at
/// `n * stride`.
pub(super) struct Cursor<'a, T> {
    whole: &'a Mem<T>,
    left: Range<usize>,
    stride: usize,
    size: usize,
    /// Where the iterator was made, since `next` is often called from within `core`.
    at: &'static Location<'static>,
}

impl<'a, T> Cursor<'a, T> {
    #[track_caller]
    pub fn elements(whole: &'a Mem<T>) -> Self {
        Self { whole, left: 0..whole.len(), stride: 1, size: 1, at: Location::caller() }
    }

    #[track_caller]
    pub fn chunks(whole: &'a Mem<T>, size: usize, count: fn(usize, usize) -> usize) -> Self {
        if size == 0 {
            sim::fault(format_args!("chunk size must be non-zero"));
        }
        Self { left: 0..count(whole.len(), size), stride: size, size, ..Self::elements(whole) }
    }

    #[track_caller]
    pub fn windows(whole: &'a Mem<T>, size: usize) -> Self {
        if size == 0 {
            sim::fault(format_args!("window size must be non-zero"));
        }
        Self { left: 0..whole.len().saturating_sub(size - 1), size, ..Self::elements(whole) }
    }

    #[inline(always)]
    fn element(&self, position: usize) -> *mut T {
        let element = self.whole.pointer(position);
        sim::lend(element, Access::Read, self.at);
        element
    }

    #[inline(always)]
    fn element_mut(&self, position: usize) -> *mut T {
        let element = self.whole.pointer(position);
        sim::lend(element, Access::Write, self.at);
        element
    }

    #[inline]
    fn run(&self, position: usize) -> *mut Mem<T> {
        let start = position * self.stride;
        Mem::raw(self.whole.pointer(start), self.size.min(self.whole.len() - start))
    }
}

macro_rules! iterators {
    ($($(#[$doc:meta])* $name:ident: $find:ident -> $item:ty $(, $mutable:ident)?;)*) => {$(
        $(#[$doc])*
        pub struct $name<'a, T>(Cursor<'a, T>);

        impl<'a, T> $name<'a, T> {
            pub(super) fn new(cursor: Cursor<'a, T>) -> Self {
                Self(cursor)
            }

            #[inline]
            fn item(&self, position: Option<usize>) -> Option<&'a $($mutable)? $item> {
                // SAFETY: each position lies within the view and comes once. Mutable items do not overlap, and their
                // iterators are made only from mutable views.
                Some(unsafe { &$($mutable)? *self.0.$find(position?) })
            }
        }

        impl<'a, T> Iterator for $name<'a, T> {
            type Item = &'a $($mutable)? $item;

            #[inline]
            fn next(&mut self) -> Option<Self::Item> {
                let position = self.0.left.next();
                self.item(position)
            }

            // The simulator must not count a skipped item as lent.
            fn nth(&mut self, n: usize) -> Option<Self::Item> {
                let position = self.0.left.nth(n);
                self.item(position)
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.left.size_hint()
            }
        }

        impl<T> DoubleEndedIterator for $name<'_, T> {
            fn next_back(&mut self) -> Option<Self::Item> {
                self.nth_back(0)
            }

            fn nth_back(&mut self, n: usize) -> Option<Self::Item> {
                let position = self.0.left.nth_back(n);
                self.item(position)
            }
        }

        impl<T> ExactSizeIterator for $name<'_, T> {}

        impl<T> fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).field("of", &self.0.whole).field("left", &self.0.left).finish()
            }
        }
    )*};
}

iterators! {
    /// What [`Mem::iter`] gives.
    Iter: element -> T;
    /// What [`Mem::iter_mut`] gives.
    IterMut: element_mut -> T, mut;
    /// What [`Mem::chunks`], [`Mem::chunks_exact`] and [`Mem::windows`] give.
    Chunks: run -> Mem<T>;
    /// What [`Mem::chunks_mut`] and [`Mem::chunks_exact_mut`] give.
    ChunksMut: run -> Mem<T>, mut;
}

macro_rules! zips {
    ($($name:ident)*) => {$(
        impl<T> $name<'_, T> {
            /// As [`Iterator::zip`], but takes no element too many from the longer side, which the simulator would
            /// count as lent.
            pub fn zip<U: IntoIterator>(mut self, other: U) -> Zip<Self, U::IntoIter> {
                let other = other.into_iter();
                self.0.left.end = self.0.left.start + self.len().min(other.size_hint().1.unwrap_or(usize::MAX));
                Iterator::zip(self, other)
            }
        }
    )*};
}

zips!(Iter IterMut);

macro_rules! into_iterators {
    ($($reference:ty: $method:ident -> $iterator:ident;)*) => {$(
        impl<'a, T: Copy> IntoIterator for $reference {
            type Item = <$iterator<'a, T> as Iterator>::Item;
            type IntoIter = $iterator<'a, T>;

            #[track_caller]
            fn into_iter(self) -> Self::IntoIter {
                self.$method()
            }
        }
    )*};
}

into_iterators! {
    &'a Mem<T>: iter -> Iter;
    &'a Array1<T>: iter -> Iter;
    &'a mut Mem<T>: iter_mut -> IterMut;
    &'a mut Array1<T>: iter_mut -> IterMut;
}

impl<T> Clone for Cursor<'_, T> {
    fn clone(&self) -> Self {
        Self { left: self.left.clone(), ..*self }
    }
}

impl<T> Clone for Iter<'_, T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Clone for Chunks<'_, T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
