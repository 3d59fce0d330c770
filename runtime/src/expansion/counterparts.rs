//! Finds the *counterpart* of a plain function: the device code or the built-in that a GPU runs in its place.
//!
//! The functions of `Complex` and of the 8-bit floats cannot return a marker, since host code uses their results as
//! they are. So an associated function is found by its path. A method is found by its name and its receiver's type,
//! once `inherent.rs` has shown that rustc chose the type's own.

use super::{Allowed, Probe};
use crate::compile::input::{Callee, Hole, Holes};
use crate::{f8e4m3, f8e5m2};
use std::any::{TypeId, type_name};
#[cfg(feature = "num-complex")]
use {crate::device::complex, num_complex::Complex};

/// A type whose functions have counterparts.
pub trait HasCounterparts: 'static {
    fn counterpart(name: &str) -> Option<Callee>;
}

impl HasCounterparts for f8e4m3 {
    fn counterpart(name: &str) -> Option<Callee> {
        Self::counterpart(name)
    }
}

impl HasCounterparts for f8e5m2 {
    fn counterpart(name: &str) -> Option<Callee> {
        Self::counterpart(name)
    }
}

#[cfg(feature = "num-complex")]
impl<T: crate::Float> HasCounterparts for Complex<T> {
    fn counterpart(name: &str) -> Option<Callee> {
        complex::counterpart::<T>(name)
    }
}

/// The counterpart of the function `name` of the type `owner`.
pub(super) fn counterpart_of(owner: TypeId, name: &str) -> Option<Callee> {
    fn of<T: HasCounterparts>(owner: TypeId, name: &str) -> Option<Callee> {
        T::counterpart(name).filter(|_| owner == TypeId::of::<T>())
    }
    let owners = [
        of::<f8e4m3>,
        of::<f8e5m2>,
        #[cfg(feature = "num-complex")]
        of::<Complex<f32>>,
        #[cfg(feature = "num-complex")]
        of::<Complex<f64>>,
    ];
    owners.into_iter().find_map(|of| of(owner, name))
}

impl Holes {
    /// Fills the hole of a method that is named like one with a counterpart. `is_inherent` tells whether rustc has
    /// checked that the method is its receiver's own.
    pub fn counterparts(&mut self, is_inherent: bool) {
        self.holes.push(Hole::Counterparts(if is_inherent { counterpart_of } else { |_, _| None }));
    }
}

/// The callee of a plain function whose result or receiver has counterparts, as far as rustc's check goes.
pub struct MayHaveCounterpart;

impl<const IS_BUILT_IN: bool> Allowed<IS_BUILT_IN> for MayHaveCounterpart {}

/// The counterpart of the function `F`, which gives an `R`. It has none unless it belongs to `R` itself, or to `R`'s
/// `Zero` or `One`.
fn counterpart_of_function<F, R: HasCounterparts>() -> Option<Callee> {
    let ((owner, name), own) = (type_name::<F>().rsplit_once("::")?, type_name::<R>());
    let is_identity = owner.starts_with(&format!("<{own} as num_traits::identities::"));
    R::counterpart(name).filter(|_| owner == own || is_identity)
}

/// What the macros import for a call that is spelt like one with a counterpart: the trait for its number of arguments,
/// and `OfAnyOther`. They call `__or_counterpart` on the probe of the function, with that of its marker. It gives the
/// probe for rustc to check, and the counterpart.
pub mod counterpart_imports {
    use super::*;

    macro_rules! giving {
        ($($name:ident($($parameter:ident),*))*) => {$(
            pub trait $name<F, R: HasCounterparts, $($parameter),*> {
                fn __or_counterpart<E>(&self, _: Probe<E>) -> (Probe<MayHaveCounterpart>, Option<Callee>) {
                    (Probe::NEW, counterpart_of_function::<F, R>())
                }
            }

            impl<F: Fn($($parameter),*) -> R, R: HasCounterparts, $($parameter),*> $name<F, R, $($parameter),*>
                for Probe<F> {}
        )*};
    }

    giving!(Of0() Of1(A) Of2(A, B));

    pub trait OfAnyOther {
        fn __or_counterpart<E>(&self, callee: Probe<E>) -> (Probe<E>, Option<Callee>) {
            (callee, None)
        }
    }

    impl<F> OfAnyOther for &Probe<F> {}
}

/// The counterpart of the operator `number`, for operands of these types behind any references.
#[cfg(feature = "num-complex")]
pub(super) fn counterpart_of_operator(number: usize, operands: [TypeId; 2]) -> Option<Callee> {
    fn of<T: crate::Float>(name: &str, operands: [TypeId; 2]) -> Option<Callee> {
        let (whole, part) = (TypeId::of::<Complex<T>>(), TypeId::of::<T>());
        let are_known = operands.iter().all(|operand| [whole, part].contains(operand));
        complex::counterpart_of_operator::<T>(name, operands.map(|operand| operand == whole)).filter(|_| are_known)
    }
    let name = warpsmith_syntax::traits::STANDARD_TRAITS[number];
    of::<f32>(name, operands).or_else(|| of::<f64>(name, operands))
}

#[cfg(not(feature = "num-complex"))]
pub(super) fn counterpart_of_operator(_number: usize, _operands: [TypeId; 2]) -> Option<Callee> {
    None
}

/// Lets rustc accept the operators with these numbers, between a left and a right operand.
#[cfg(feature = "num-complex")]
macro_rules! complex_operators {
    ($($left:ty, $right:ty, $are_complex:tt: $($number:literal)*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        // SAFETY: the callee is the operator's counterpart for these types.
        unsafe impl<T: crate::Float, L, R> super::Operator<$number, $right, L, R> for $left {
            const CALLEE: Option<fn() -> Callee> = Some(|| {
                let name = warpsmith_syntax::traits::STANDARD_TRAITS[$number];
                complex::counterpart_of_operator::<T>(name, $are_complex).expect("each number here has a counterpart")
            });
        }
    )*)*};
}

#[cfg(feature = "num-complex")]
complex_operators! {
    Complex<T>, Complex<T>, [true, true]: 0 1 2 3 10 11 12 13 20;
    Complex<T>, T, [true, false]: 0 1 2 3 10 11 12 13;
    T, Complex<T>, [false, true]: 0 1 2 3;
}

#[cfg(feature = "num-complex")]
impl<T: crate::Float> super::HasDeviceImpl<{ warpsmith_syntax::traits::DEFAULT }, Self> for Complex<T> {}
#[cfg(feature = "num-complex")]
impl<T: crate::Float> super::HasDeviceImpl<{ warpsmith_syntax::traits::FROM }, T> for Complex<T> {}

#[test]
fn each_name_that_the_macros_know_has_a_counterpart() {
    use warpsmith_syntax::counterparts::*;
    for owner in [TypeId::of::<f8e4m3>(), TypeId::of::<f8e5m2>()] {
        assert!(OF_EIGHT_BIT_FLOATS.iter().all(|name| counterpart_of(owner, name).is_some()));
    }
    #[cfg(feature = "num-complex")]
    assert!(OF_COMPLEX_NUMBERS.iter().all(|name| Complex::<f32>::counterpart(name).is_some()));
}
