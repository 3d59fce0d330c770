//! The methods of slices that are written once, in device code. The simulator runs each body, and lowering inlines it.
//!
//! Each also has a row in `warpsmith_syntax::methods`, with the property `HasMarker`.

use crate::compile::input::Callee;
use crate::reflect::{Function, Marked, TakesRunTime};
use crate::{Call, DeviceCopy, Mem, device};

/// Turns each function, whose first parameter is a `&[T]` or a `&mut [T]`, into a method of [`Mem`] and of plain arrays.
macro_rules! slice_methods {
    ($(
        $(#[$doc:meta])*
        fn $name:ident($slice:ident: &$($mutable:ident)? [T] $(, $parameter:ident: $ty:ty)*) -> $result:ty
            as $marker:ident $body:block
    )*) => {
        $(
            #[device]
            fn $name<T: DeviceCopy>($slice: &$($mutable)? [T] $(, $parameter: $ty)*) -> $result $body

            #[doc(hidden)]
            #[derive(Debug)]
            pub struct $marker<T>(T);

            impl<T> Marked for $marker<T> {
                const BORROWS_SELF: bool = true;
            }

            // SAFETY: the methods that give this marker only call this function.
            unsafe impl<T: DeviceCopy> Function for $marker<T> {
                fn callee() -> Callee {
                    Callee::Device(|| _ = $name::<T>(&$($mutable)? [] $(, crate::reflect::device_value::<$ty>())*))
                }
            }

            #[diagnostic::do_not_recommend]
            impl<T, const FROM_END: usize> TakesRunTime<FROM_END> for $marker<T> {}
        )*

        impl<T: DeviceCopy> Mem<T> {$(
            $(#[$doc])*
            #[track_caller]
            pub fn $name(&$($mutable)? self $(, $parameter: $ty)*) -> Call<$result, $marker<T>> {
                Call::new($name(self $(, $parameter)*).value())
            }
        )*}

        /// The same methods for plain arrays. Rust finds them before the methods of `[T]` that have their names.
        pub trait ArrayMethods<T: DeviceCopy> {$(
            fn $name(&$($mutable)? self $(, $parameter: $ty)*) -> Call<$result, $marker<T>>;
        )*}

        impl<T: DeviceCopy, const N: usize> ArrayMethods<T> for [T; N] {$(
            #[track_caller]
            fn $name(&$($mutable)? self $(, $parameter: $ty)*) -> Call<$result, $marker<T>> {
                Call::new($name(self $(, $parameter)*).value())
            }
        )*}
    };
}

slice_methods! {
    /// The first element and the rest, unless there are no elements.
    fn split_first(slice: &[T]) -> Option<(&T, &Mem<T>)> as SplitFirst {
        if slice.is_empty() { None } else { Some((&slice[0], &slice[1..])) }
    }

    /// The first element and the rest, unless there are no elements.
    fn split_first_mut(slice: &mut [T]) -> Option<(&mut T, &mut Mem<T>)> as SplitFirstMut {
        if slice.is_empty() {
            return None;
        }
        let (first, rest) = slice.split_at_mut(1);
        Some((&mut first[0], rest))
    }
}
