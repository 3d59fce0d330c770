//! Turns a function that is named as an argument into a closure, whose result has no marker.
//!
//! The macros do not know the function's parameters, so there is a trait for each list of them, and method lookup takes
//! the one that fits. Those for references come first, since only they give a closure that takes any lifetime.

use super::{OrdinaryFunction, Probe};
use crate::reflect::{Call, DeviceOnly};

/// A call's result, with the marker of the callee.
pub trait Marked {
    type Value;
    type Marker;

    fn without_marker(self) -> Self::Value;
}

macro_rules! marked {
    ($($wrapper:ident)*) => {$(
        impl<T, F> Marked for $wrapper<T, F> {
            type Value = T;
            type Marker = F;

            #[inline(always)]
            fn without_marker(self) -> T {
                self.0
            }
        }
    )*};
}

marked!(Call DeviceOnly);

macro_rules! adaptors {
    ($($name:ident for [$($receiver:tt)*] [$($generic:ident $(?$unsized:ident)?),*] ($($value:ident: $ty:ty),*);)*) => {$(
        pub trait $name<C: Marked, $($generic $(: ?$unsized)?),*> {
            fn __as_closure(self: $($receiver)* Self, _: Probe<C::Marker>)
                -> impl Fn($($ty),*) -> C::Value + Copy + use<Self, C, $($generic),*>;
        }

        impl<F: Fn($($ty),*) -> C + Copy, C: Marked, $($generic $(: ?$unsized)?),*> $name<C, $($generic),*> for F {
            #[inline(always)]
            fn __as_closure(self: $($receiver)* Self, _: Probe<C::Marker>)
                -> impl Fn($($ty),*) -> C::Value + Copy + use<F, C, $($generic),*>
            {
                let function = F::clone(&self);
                move |$($value: $ty),*| function($($value),*).without_marker()
            }
        }
    )*};
}

/// What the macros import where they name a function as an argument.
pub mod as_closure {
    use super::*;

    adaptors! {
        OfReference for [] [A ?Sized] (a: &A);
        OfReferences for [] [A ?Sized, B ?Sized] (a: &A, b: &B);
        Of0 for [&] [] ();
        Of1 for [&] [A] (a: A);
        Of2 for [&] [A, B] (a: A, b: B);
        Of3 for [&] [A, B, D] (a: A, b: B, d: D);
        Of4 for [&] [A, B, D, E] (a: A, b: B, d: D, e: E);
    }

    /// Lookup comes here last: for a function of a number type, or one that device code cannot call.
    pub trait Unmarked: Copy {
        #[inline(always)]
        fn __as_closure(&mut self, _: Probe<OrdinaryFunction>) -> Self {
            *self
        }
    }

    impl<F: Copy> Unmarked for F {}
}
