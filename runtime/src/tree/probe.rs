//! Probes: zero-sized values whose type rustc infers from an expression of the user's.

use super::{Call, Callee, Described, DeviceOnly, Function, TakesRunTime, Words};
use crate::{Array1, Declaration};
use std::marker::PhantomData;

pub struct Probe<T>(PhantomData<fn() -> T>);

impl<T> Clone for Probe<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Probe<T> {}

/// A probe outlives the expression, so it takes the type with its lifetimes erased.
impl<E> Probe<E> {
    pub const NEW: Self = Self(PhantomData);

    pub fn number(self) -> E {
        super::unknown()
    }

    pub fn value<T: Described<Erased = E>>(self) -> T {
        super::unknown()
    }

    #[inline(always)]
    pub fn target<T: Described<Erased = E>>(self, place: &mut T) -> &mut T {
        place
    }

    #[inline(always)]
    pub fn shown<T: Described<Erased = E>>(self, place: &T) -> &T {
        place
    }

    pub fn read(self, words: &mut Words) -> E::Shown
    where
        E: Described,
    {
        E::read(words)
    }

    pub fn run_time<const FROM_END: usize>(self)
    where
        E: TakesRunTime<FROM_END>,
    {
    }
}

/// The callee of a call whose result carries no identity: a built-in method, or a mistake.
pub struct NotDevice;

/// The callee of `shared::array` or one of its kin, where the macro did not know it by its name.
pub struct Renamed;

/// Unwraps a call's result. Method lookup prefers the methods of the wrappers below.
pub trait Resolve: Sized {
    #[inline(always)]
    fn __resolve(self, _: Probe<NotDevice>) -> Self {
        self
    }
}

impl<T> Resolve for T {}

impl<T, F> Call<T, F> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn __resolve(self, _: Probe<F>) -> T {
        self.value()
    }
}

impl<T, F> DeviceOnly<T, F> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn __resolve(self, _: Probe<F>) -> T {
        self.0
    }
}

impl<T, const KIND: u8> Declaration<T, KIND> {
    #[doc(hidden)]
    pub fn __resolve(self, _: Probe<Renamed>) -> Array1<T> {
        Array1::empty()
    }
}

pub trait Identity {
    /// `Renamed`, or `()`.
    type Declared;

    fn callee() -> Option<Callee> {
        None
    }
}

impl<F: Function> Identity for F {
    type Declared = ();

    fn callee() -> Option<Callee> {
        Some(F::callee())
    }
}

impl Identity for NotDevice {
    type Declared = ();
}

impl Identity for Renamed {
    type Declared = Self;
}

impl<const FROM_END: usize> TakesRunTime<FROM_END> for NotDevice {}
impl<const FROM_END: usize> TakesRunTime<FROM_END> for Renamed {}

/// Holds for what device code may call by a name that is, or is not, a built-in method's.
pub trait Allowed<const IS_BUILT_IN: bool> {}

impl<F: Function, const IS_BUILT_IN: bool> Allowed<IS_BUILT_IN> for F {}
impl<const IS_BUILT_IN: bool> Allowed<IS_BUILT_IN> for Renamed {}
impl Allowed<true> for NotDevice {}

#[diagnostic::on_unimplemented(
    message = "write this array's full path: `local::array`, `shared::array`, `shared::dynamic` or `shared::dynamic_2d`",
    label = "called under another name",
    note = "#[kernel] and #[device] check that a size is constant, and they know these functions only by those paths"
)]
pub trait NotADeclaration {}

#[diagnostic::do_not_recommend]
impl NotADeclaration for () {}
