//! The methods of slices in device code. Those that Rust's slices have too mean the same here.
//!
//! These are the simulator's forms of the methods that lowering implements. The crate's `slice_methods.rs` has the rest.

use super::iter::{Chunks, ChunksMut, Cursor, Iter, IterMut};
use super::{Array1, AsMem, Mem};
use crate::sim::{self, Access, note};

/// Gives methods that take `&mut self` to [`Mem`] and to [`Array1`]. Through `DerefMut`, the borrow checker would
/// refuse `tile.swap(0, tile.len() - 1)`.
macro_rules! mutating_methods {
    (impl<T: $bound:path> { $($methods:tt)* }) => {
        impl<T: $bound> Mem<T> { $($methods)* }
        impl<T: $bound> Array1<T> { $($methods)* }
    };
}

pub(crate) use mutating_methods;

impl<T: Copy> Mem<T> {
    /// The element at `index`, if there is one.
    #[track_caller]
    pub fn get(&self, index: usize) -> Option<&T> {
        if index < self.len() { Some(&self[index]) } else { None }
    }

    /// The first element, if there is one.
    #[track_caller]
    pub fn first(&self) -> Option<&T> {
        self.get(0)
    }

    /// The last element, if there is one.
    #[track_caller]
    pub fn last(&self) -> Option<&T> {
        self.get(self.len().wrapping_sub(1))
    }

    /// Whether some element equals `wanted`.
    #[track_caller]
    pub fn contains(&self, wanted: &T) -> bool
    where
        T: PartialEq,
    {
        // A loop, since a closure would hide the user's line from the checkers.
        for index in 0..self.len() {
            if self.read_at(index) == *wanted {
                return true;
            }
        }
        false
    }

    /// Counts the elements for which `is_before` holds, by binary search. They must all come before the other elements.
    #[track_caller]
    pub fn partition_point(&self, mut is_before: impl FnMut(&T) -> bool) -> usize {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low + (high - low) / 2;
            (low, high) = if is_before(&self[middle]) { (middle + 1, high) } else { (low, middle) };
        }
        low
    }

    /// The elements before `mid`, and the rest.
    #[track_caller]
    pub fn split_at(&self, mid: usize) -> (&Self, &Self) {
        let (left, right) = self.halves(mid);
        // SAFETY: both lie within this view, which they borrow.
        unsafe { (&*left, &*right) }
    }

    /// The `N` elements from `index` on. On a GPU this is one instruction where they are aligned.
    #[track_caller]
    pub fn load<const N: usize>(&self, index: usize) -> [T; N] {
        let run = self.run::<N>(index);
        note(run, Access::Read);
        // SAFETY: the range was checked.
        unsafe { *run }
    }

    /// Iterates over the elements.
    #[track_caller]
    pub fn iter(&self) -> Iter<'_, T> {
        Iter::new(Cursor::elements(self))
    }

    /// Iterates over runs of `size` elements. The last may be shorter.
    #[track_caller]
    pub fn chunks(&self, size: usize) -> Chunks<'_, T> {
        Chunks::new(Cursor::chunks(self, size, usize::div_ceil))
    }

    /// Iterates over runs of `size` elements, and leaves out what remains.
    #[track_caller]
    pub fn chunks_exact(&self, size: usize) -> Chunks<'_, T> {
        Chunks::new(Cursor::chunks(self, size, |len, size| len / size))
    }

    /// Iterates over all runs of `size` elements, which overlap.
    #[track_caller]
    pub fn windows(&self, size: usize) -> Chunks<'_, T> {
        Chunks::new(Cursor::windows(self, size))
    }

    #[track_caller]
    fn halves(&self, mid: usize) -> (*mut Self, *mut Self) {
        if mid > self.len() {
            sim::fault(format_args!("mid > len"));
        }
        (self.part(..mid), self.part(mid..))
    }

    #[track_caller]
    fn run<const N: usize>(&self, index: usize) -> *mut [T; N] {
        self.part(index..index.saturating_add(N));
        self.pointer(index).cast()
    }
}

mutating_methods! {
    impl<T: Copy> {
        /// The element at `index`, if there is one.
        #[track_caller]
        pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
            if index < self.len() { Some(&mut self[index]) } else { None }
        }

        /// The first element, if there is one.
        #[track_caller]
        pub fn first_mut(&mut self) -> Option<&mut T> {
            self.get_mut(0)
        }

        /// The last element, if there is one.
        #[track_caller]
        pub fn last_mut(&mut self) -> Option<&mut T> {
            self.get_mut(self.len().wrapping_sub(1))
        }

        /// The elements before `mid`, and the rest.
        #[track_caller]
        pub fn split_at_mut(&mut self, mid: usize) -> (&mut Mem<T>, &mut Mem<T>) {
            let (left, right) = self.halves(mid);
            // SAFETY: both lie within this view, which they borrow, and they do not overlap.
            unsafe { (&mut *left, &mut *right) }
        }

        /// Writes the `N` elements from `index` on. On a GPU this is one instruction where they are aligned.
        #[track_caller]
        pub fn store<const N: usize>(&mut self, index: usize, values: [T; N]) {
            let run = self.run::<N>(index);
            note(run, Access::Write);
            // SAFETY: the range was checked, and a mutable view is made only of writable memory.
            unsafe { *run = values }
        }

        /// Sets every element to `value`.
        #[track_caller]
        pub fn fill(&mut self, value: T) {
            for index in 0..self.len() {
                self.write_at(index, value);
            }
        }

        /// Swaps two elements.
        #[track_caller]
        pub fn swap(&mut self, a: usize, b: usize) {
            let (at_a, at_b) = (self.read_at(a), self.read_at(b));
            self.write_at(a, at_b);
            self.write_at(b, at_a);
        }

        /// Reverses the order of the elements.
        #[track_caller]
        pub fn reverse(&mut self) {
            for index in 0..self.len() / 2 {
                self.swap(index, self.len() - 1 - index);
            }
        }

        /// Copies all elements from `source`, which must be as long.
        #[track_caller]
        pub fn copy_from_slice(&mut self, source: &(impl AsMem<Element = T> + ?Sized)) {
            let source = source.as_mem();
            let (from, to) = (source.len(), self.len());
            if from != to {
                sim::fault(format_args!(
                    "copy_from_slice: source slice length ({from}) does not match destination slice length ({to})"
                ));
            }
            for index in 0..to {
                self.write_at(index, source.read_at(index));
            }
        }

        /// Iterates over the elements.
        #[track_caller]
        pub fn iter_mut(&mut self) -> IterMut<'_, T> {
            IterMut::new(Cursor::elements(self))
        }

        /// Iterates over runs of `size` elements. The last may be shorter.
        #[track_caller]
        pub fn chunks_mut(&mut self, size: usize) -> ChunksMut<'_, T> {
            ChunksMut::new(Cursor::chunks(self, size, usize::div_ceil))
        }

        /// Iterates over runs of `size` elements, and leaves out what remains.
        #[track_caller]
        pub fn chunks_exact_mut(&mut self, size: usize) -> ChunksMut<'_, T> {
            ChunksMut::new(Cursor::chunks(self, size, |len, size| len / size))
        }
    }
}
