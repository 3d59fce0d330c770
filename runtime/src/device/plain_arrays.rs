//! The methods by which a plain array reads, writes or lends its elements. The array may be a part of an element of
//! memory that threads share, and the standard library's methods would not tell the simulator.

use super::iter::{Chunks, ChunksMut};
use super::{AsMem, Mem};
use crate::sim::{self, Access};
use std::panic::Location;

macro_rules! through_a_view {
    ($(fn $name:ident(&$($mutable:ident)? {self} $(, $parameter:ident: $ty:ty)*) $(-> $result:ty)? $(where T: $bound:path)?;)*) => {
        /// Method lookup finds these methods on an array before it tries the methods of slices.
        pub trait PlainArray<T: Copy> {
            fn fill(&mut self, value: T);
            fn load<const COUNT: usize>(&self, index: usize) -> [T; COUNT];
            fn store<const COUNT: usize>(&mut self, index: usize, values: [T; COUNT]);

            $(fn $name(&$($mutable)? self $(, $parameter: $ty)*) $(-> $result)? $(where T: $bound)?;)*
        }

        impl<T: Copy, const N: usize> PlainArray<T> for [T; N] {
            #[inline]
            #[track_caller]
            fn fill(&mut self, value: T) {
                sim::note_at(self, Access::Write, Location::caller());
                // The slice's `fill` would call `Clone`, which a GPU does not.
                self.iter_mut().for_each(|element| *element = value);
            }

            #[inline]
            #[track_caller]
            fn load<const COUNT: usize>(&self, index: usize) -> [T; COUNT] {
                Mem::from_slice(self).load(index)
            }

            #[inline]
            #[track_caller]
            fn store<const COUNT: usize>(&mut self, index: usize, values: [T; COUNT]) {
                Mem::from_slice_mut(self).store(index, values);
            }

            $(
                #[inline]
                #[track_caller]
                fn $name(&$($mutable)? self $(, $parameter: $ty)*) $(-> $result)? $(where T: $bound)? {
                    through_a_view!(@view self $($mutable)?).$name($($parameter),*)
                }
            )*
        }
    };
    (@view $array:ident) => { Mem::from_slice($array) };
    (@view $array:ident mut) => { Mem::from_slice_mut($array) };
}

through_a_view! {
    fn swap(&mut {self}, a: usize, b: usize);
    fn reverse(&mut {self});
    fn copy_from_slice(&mut {self}, source: &(impl AsMem<Element = T> + ?Sized));
    fn contains(&{self}, wanted: &T) -> bool where T: PartialEq;
    fn split_at(&{self}, mid: usize) -> (&Mem<T>, &Mem<T>);
    fn split_at_mut(&mut {self}, mid: usize) -> (&mut Mem<T>, &mut Mem<T>);
    fn chunks(&{self}, size: usize) -> Chunks<'_, T>;
    fn chunks_exact(&{self}, size: usize) -> Chunks<'_, T>;
    fn windows(&{self}, size: usize) -> Chunks<'_, T>;
    fn chunks_mut(&mut {self}, size: usize) -> ChunksMut<'_, T>;
    fn chunks_exact_mut(&mut {self}, size: usize) -> ChunksMut<'_, T>;
}
