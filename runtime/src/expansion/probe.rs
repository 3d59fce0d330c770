//! Probes: zero-sized values whose type rustc infers from an expression of the user's.
//!
//! A probe outlives its expression, whose type may hold lifetimes. So the macros tie the two together in code that can
//! never run, which type inference sees and the borrow checker does not.

use super::{Folded, KnownAtRunTime, update};
use crate::compile::input::Callee;
use crate::reflect::{Call, Described, DeviceOnly, Form, Function, Marked, TakesRunTime, Use, Words, words_of};
use std::marker::PhantomData;

pub struct Probe<T>(PhantomData<fn() -> T>);

impl<T> Clone for Probe<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Probe<T> {}

impl<E> Probe<E> {
    pub const NEW: Self = Self(PhantomData);

    pub fn number(self) -> E {
        super::unknown()
    }

    /// `E` is named through `Itself`, so that a type which device code cannot hold leaves the probe without a type, and
    /// the probe's other uses give no more errors.
    pub fn value<T: Described<Itself = E>>(self) -> T {
        super::unknown()
    }

    #[inline(always)]
    pub fn constant(self, value: &E) -> &E {
        value
    }

    #[inline(always)]
    pub fn owned_constant(self, value: E) -> E {
        value
    }

    #[inline(always)]
    pub fn target<T: Described<Itself = E>>(self, place: &mut T) -> &mut T {
        place
    }

    #[inline(always)]
    pub fn shown<T: Described<Itself = E>>(self, place: &T) -> &T {
        place
    }

    /// As `target`, for a place that may be in memory that threads share. A struct's operator reports its own accesses.
    #[inline(always)]
    #[track_caller]
    pub fn shared_target<T: Described<Itself = E>>(self, place: &mut T) -> &mut T {
        if matches!(T::FORM, Form::Scalar) || T::HAS_PLAIN_OPERATORS { update(place) } else { place }
    }

    /// What the callee reads of its receiver: `built_in`, for a built-in. A user's method that borrows reports its own
    /// reads.
    #[inline(always)]
    pub fn use_of_receiver(self, built_in: Use) -> Use
    where
        E: Identity,
    {
        match (E::IS_BUILT_IN, E::BORROWS_SELF) {
            (true, _) => built_in,
            (false, true) => Use::Nothing,
            (false, false) => Use::Value,
        }
    }

    /// Whether the callee is device code, or a built-in with a marker.
    pub fn is_marked(self) -> bool
    where
        E: Identity,
    {
        !E::IS_BUILT_IN
    }

    /// What the callee reads of an argument: `built_in`, for a built-in.
    #[inline(always)]
    pub fn use_of_argument(self, built_in: Use) -> Use
    where
        E: Identity,
    {
        if E::IS_BUILT_IN { built_in } else { Use::Nothing }
    }

    pub fn read(self, words: &mut Words) -> E::Shown
    where
        E: Described,
    {
        E::read(words)
    }

    pub fn show<T: Described<Itself = E>>(self, value: &T) -> E::Shown
    where
        E: Described,
    {
        E::read(&mut Words::new(&words_of(value)))
    }

    /// Gives the probe `other`, unless device code cannot call this callee. It then gives a probe that passes every
    /// check of arguments, so that rustc reports only the call.
    pub fn if_callable<F>(self, _other: Probe<F>) -> Probe<E::IfCallable<F>>
    where
        E: Identity,
    {
        Probe::NEW
    }
}

pub fn run_time_argument<const FROM_END: usize, F: TakesRunTime<FROM_END>>(_callee: Probe<F>) {}

/// The callee of a call whose result carries no identity: a built-in method, or a mistake.
pub struct OrdinaryFunction;

/// Unwraps a call's result. Method lookup prefers the methods of the wrappers below.
pub trait Resolve: Sized {
    #[doc(hidden)]
    #[inline(always)]
    fn device_call_result(self, _: Probe<OrdinaryFunction>) -> Self {
        self
    }
}

impl<T> Resolve for T {}

impl<T, F> Call<T, F> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn device_call_result(self, _: Probe<F>) -> T {
        self.value()
    }
}

impl<T, F> DeviceOnly<T, F> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn device_call_result(self, _: Probe<F>) -> T {
        self.0
    }
}

/// The type in a callee's probe: the marker of a [`Function`], or [`OrdinaryFunction`].
pub trait Identity {
    type IfCallable<Other>;
    type Folding;
    const IS_BUILT_IN: bool;
    const BORROWS_SELF: bool;
}

impl<F: Marked> Identity for F {
    type IfCallable<Other> = Other;
    type Folding = KnownAtRunTime;
    const IS_BUILT_IN: bool = false;
    const BORROWS_SELF: bool = F::BORROWS_SELF;
}

impl Identity for OrdinaryFunction {
    type IfCallable<Other> = Self;
    type Folding = Folded;
    const IS_BUILT_IN: bool = true;
    const BORROWS_SELF: bool = false;
}

#[diagnostic::do_not_recommend]
impl<const FROM_END: usize> TakesRunTime<FROM_END> for OrdinaryFunction {}

impl<F: Function> Probe<F> {
    pub fn __callee(self) -> Option<Callee> {
        Some(F::callee())
    }
}

/// What method lookup falls back to for an [`OrdinaryFunction`], and for a call that rustc has refused.
pub trait NoCallee: Sized {
    fn __callee(self) -> Option<Callee> {
        None
    }
}

impl<F> NoCallee for Probe<F> {}

/// Implemented for the callees that device code may call. An [`OrdinaryFunction`] qualifies only if it is called by the
/// name of a built-in method, which `IS_BUILT_IN` tells.
pub trait Allowed<const IS_BUILT_IN: bool> {}

impl<F: Marked, const IS_BUILT_IN: bool> Allowed<IS_BUILT_IN> for F {}
impl Allowed<true> for OrdinaryFunction {}
