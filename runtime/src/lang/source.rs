//! The argument of `copy_from_slice`. A plain array's method wants a real slice, which a view is not.

use super::mem::sealed::Sealed;
use super::{AsMem, Mem};
use std::cell::OnceCell;
use std::ops::Deref;

/// Serves as a view, and coerces to a real slice by making a copy.
#[derive(Debug)]
pub struct Source<'a, T> {
    view: &'a Mem<T>,
    copy: OnceCell<Vec<T>>,
}

#[inline]
pub fn source<T>(memory: &(impl AsMem<Element = T> + ?Sized)) -> Source<'_, T> {
    Source { view: memory.as_mem(), copy: OnceCell::new() }
}

impl<T> Sealed for Source<'_, T> {}

impl<T> AsMem for Source<'_, T> {
    type Element = T;

    #[inline]
    fn as_mem(&self) -> &Mem<T> {
        self.view
    }
}

impl<T: Copy> Deref for Source<'_, T> {
    type Target = [T];

    #[track_caller]
    fn deref(&self) -> &[T] {
        // Not in a closure, which would hide the user's line from the checkers.
        let mut copy = Vec::with_capacity(self.view.len());
        for index in 0..self.view.len() {
            copy.push(self.view.read_at(index));
        }
        self.copy.get_or_init(|| copy)
    }
}
