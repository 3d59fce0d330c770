//! The atomics of a mutable view, which are those of the slice that holds the element.

use super::NdViewMut;
use crate::device::atomic;
use crate::{DeviceOnly, Int, Scalar};

macro_rules! atomics {
    ($($name:ident<$bound:ident>($($parameter:ident),*) -> $result:ty as $marker:ident;)*) => {$(
        impl<T: $bound, const N: usize> NdViewMut<'_, T, N> {
            #[doc = concat!("As [`Mem::", stringify!($name), "`](crate::Mem::", stringify!($name), ").")]
            #[inline]
            #[track_caller]
            pub fn $name(&mut self, index: [usize; N], $($parameter: T),*) -> DeviceOnly<$result, atomic::$marker<T>> {
                // SAFETY: the index is checked, and the view borrows its elements mutably.
                unsafe { &mut *self.strided.element::<T>(index) }.$name(0, $($parameter),*)
            }
        }
    )*};
}

atomics! {
    atomic_add<Scalar>(value) -> T as Add;
    atomic_sub<Scalar>(value) -> T as Sub;
    atomic_min<Scalar>(value) -> T as Min;
    atomic_max<Scalar>(value) -> T as Max;
    atomic_and<Int>(value) -> T as And;
    atomic_or<Int>(value) -> T as Or;
    atomic_xor<Int>(value) -> T as Xor;
    atomic_swap<Scalar>(value) -> T as Swap;
    atomic_compare_swap<Int>(expected, value) -> T as CompareSwap;
    atomic_load<Scalar>() -> T as Load;
    atomic_store<Scalar>(value) -> () as Store;
}
