//! Tells the simulator where an iterator of the standard library reads through the references that are its items.
//!
//! The macros wrap each iterator that may lend references into shared memory in [`Items`]. Method lookup then prefers
//! the methods here to those of [`Iterator`].

use super::{CloneResult, FieldByField, Probe, checked_clone};
use crate::reflect::{Described, Use};
use crate::sim::{Access, note_at};
use std::iter::{Product, Sum, Take, Zip};
use std::panic::Location;

/// What a method gave, which may be an iterator.
#[derive(Debug)]
pub struct Given<T>(pub T);

impl<I: Iterator> Given<I> {
    #[inline(always)]
    pub fn into_items(self) -> Items<I> {
        Items(self.0)
    }
}

/// The fallback methods of [`Given`], for a result that is no iterator, or is not `Described`.
pub trait NoItems<T>: Sized {
    fn into_items(self) -> T;

    fn clone_result(self) -> Option<CloneResult> {
        None
    }

    #[inline(always)]
    fn copy_of_original<F>(self, _: &FieldByField, _callee: Probe<F>) -> T {
        self.into_items()
    }
}

impl<T> NoItems<T> for Given<T> {
    #[inline(always)]
    fn into_items(self) -> T {
        self.0
    }
}

/// An iterator in device code.
#[derive(Clone, Debug)]
pub struct Items<I>(I);

/// An iterator that reports a read of each item that it hands on, and of none that it skips.
#[derive(Clone, Debug)]
pub struct Reading<I>(I, &'static Location<'static>);

impl<I: Iterator> Items<I> {
    /// [`Iterator::zip`] takes one item too many from the longer side, which may be a read.
    pub fn zip<U: IntoIterator>(self, other: U) -> Zip<Take<I>, U::IntoIter> {
        let other = other.into_iter();
        self.0.take(other.size_hint().1.unwrap_or(usize::MAX)).zip(other)
    }

    #[track_caller]
    pub fn min_by_key<K: Ord + Described, F: FnMut(&I::Item) -> K>(self, key: F) -> Option<I::Item> {
        self.0.min_by_key(reading_keys(key))
    }

    #[track_caller]
    pub fn max_by_key<K: Ord + Described, F: FnMut(&I::Item) -> K>(self, key: F) -> Option<I::Item> {
        self.0.max_by_key(reading_keys(key))
    }
}

#[track_caller]
fn reading_keys<T, K: Described>(mut key_of: impl FnMut(&T) -> K) -> impl FnMut(&T) -> K {
    let at = Location::caller();
    move |item| {
        let key = key_of(item);
        key.note_referents(Use::Contents, at);
        key
    }
}

impl<I: Iterator<Item: Described>> Items<I> {
    #[inline(always)]
    #[track_caller]
    fn reading(self) -> Reading<I> {
        Reading(self.0, Location::caller())
    }

    #[track_caller]
    pub fn sum<S: Sum<I::Item>>(self) -> S {
        self.reading().sum()
    }

    #[track_caller]
    pub fn product<P: Product<I::Item>>(self) -> P {
        self.reading().product()
    }

    #[track_caller]
    pub fn min(self) -> Option<I::Item>
    where
        I::Item: Ord,
    {
        self.reading().min()
    }

    #[track_caller]
    pub fn max(self) -> Option<I::Item>
    where
        I::Item: Ord,
    {
        self.reading().max()
    }
}

impl<'a, T: Copy + 'a, I: Iterator<Item = &'a T>> Items<I> {
    #[track_caller]
    pub fn copied(self) -> Copying<'a, I, T> {
        Copying(self.0, Location::caller(), |item, _| *item)
    }

    #[track_caller]
    pub fn cloned(self) -> Copying<'a, I, T>
    where
        T: Described,
    {
        Copying(self.0, Location::caller(), checked_clone)
    }
}

/// An iterator that copies each item that it hands on, and none that it skips.
#[derive(Clone, Debug)]
pub struct Copying<'a, I, T>(I, &'static Location<'static>, fn(&'a T, &'static Location<'static>) -> T);

/// Implements the iterator traits for a wrapper. It yields `$hand_on` for each inner item that is not skipped.
macro_rules! forward {
    ($(
        impl[$($generics:tt)*] $wrapper:ty where [$($bounds:tt)*], |$this:ident, $item:ident| -> $output:ty $hand_on:block
    )*) => {$(
        impl<$($generics)*> $wrapper where I: Iterator, $($bounds)* {
            #[inline(always)]
            fn hand_on(&$this, item: Option<I::Item>) -> Option<$output> {
                if let Some($item) = item { Some($hand_on) } else { None }
            }
        }

        impl<$($generics)*> Iterator for $wrapper where I: Iterator, $($bounds)* {
            type Item = $output;

            #[inline(always)]
            fn next(&mut self) -> Option<$output> {
                let item = self.0.next();
                self.hand_on(item)
            }

            #[inline]
            fn nth(&mut self, n: usize) -> Option<$output> {
                let item = self.0.nth(n);
                self.hand_on(item)
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }

            fn count(self) -> usize {
                self.0.count()
            }

            fn last(mut self) -> Option<$output> {
                let item = self.0.by_ref().last();
                self.hand_on(item)
            }
        }

        impl<$($generics)*> DoubleEndedIterator for $wrapper where I: DoubleEndedIterator, $($bounds)* {
            #[inline]
            fn next_back(&mut self) -> Option<$output> {
                let item = self.0.next_back();
                self.hand_on(item)
            }

            #[inline]
            fn nth_back(&mut self, n: usize) -> Option<$output> {
                let item = self.0.nth_back(n);
                self.hand_on(item)
            }
        }

        impl<$($generics)*> ExactSizeIterator for $wrapper where I: ExactSizeIterator, $($bounds)* {}
    )*};
}

forward! {
    impl[I] Items<I> where [], |self, item| -> I::Item { item }

    impl[I] Reading<I> where [I::Item: Described], |self, item| -> I::Item {
        item.note_referents(Use::Contents, self.1);
        item
    }

    impl['a, I, T] Copying<'a, I, T> where [I: Iterator<Item = &'a T>], |self, item| -> T {
        note_at(item, Access::Read, self.1);
        self.2(item, self.1)
    }
}
