//! Shows that a plain method of a `Complex` or an 8-bit float is the type's own, before a GPU runs its counterpart.
//!
//! A trait's method can win in two ways. It may take a receiver that lookup tries first, as `lookup.rs` tells. Or the
//! inherent method may not apply, because a generic `Complex<T>` lacks one of its bounds. So the macros repeat the call
//! twice: beside a rival that comes just before the inherent method, and beside one that takes the same receiver and so
//! loses only to an inherent method.
//!
//! `BORROWS` tells whether the inherent method takes `&self`.

use super::counterparts::MayHaveCounterpart;
use super::{BuiltIn, OrdinaryFunction, Probe, unknown};
use crate::reflect::Described;
use crate::{f8e4m3, f8e5m2};
use std::marker::PhantomData;

/// Lets `probe` learn the type of a receiver.
pub fn note_receiver<R: ?Sized>(_probe: Probe<*const R>, _receiver: &R) {}

/// Holds for a receiver that is, or refers to, a type with counterparts.
pub trait Leads<const BORROWS: bool, Name> {
    /// The receiver of the first repeated call. It is `Name` where lookup tries the inherent method first.
    type Early;
    /// The receiver that the inherent method takes.
    type Own;
}

/// Holds for the last type that lookup tries before the inherent method's.
pub trait Precedes<const BORROWS: bool> {}

/// Holds for the type that the inherent method takes.
pub trait IsTaken<const BORROWS: bool> {}

macro_rules! owners {
    ($([$($generic:ident)?] $owner:ty;)*) => {$(
        owners!(@leads [$($generic)?] false $owner: $owner => Name, &$owner => Self, &mut $owner => Self);
        owners!(@leads [$($generic)?] false $owner: &&$owner => Self, &&mut $owner => Self);
        impl<$($generic)?> Precedes<false> for &mut &$owner {}
        impl<$($generic)?> Precedes<false> for &mut &mut $owner {}
        impl<$($generic)?> IsTaken<false> for $owner {}

        owners!(@leads [$($generic)?] true &'static $owner: $owner => Self, &$owner => Name, &mut $owner => Self);
        owners!(@leads [$($generic)?] true &'static $owner: &&$owner => Self, &&mut $owner => Self);
        impl<$($generic)?> Precedes<true> for $owner {}
        impl<$($generic)?> Precedes<true> for &mut &&$owner {}
        impl<$($generic)?> IsTaken<true> for &$owner {}
    )*};
    (@leads $generics:tt $borrows:literal $own:ty: $($receiver:ty => $early:ty),*) => {
        $(owners!(@one $generics $borrows $own: $receiver => $early);)*
    };
    (@one [$($generic:ident)?] $borrows:literal $own:ty: $receiver:ty => $early:ty) => {
        impl<Name, $($generic: 'static)?> Leads<$borrows, Name> for $receiver {
            type Early = $early;
            type Own = $own;
        }
    };
}

owners! {
    [] f8e4m3;
    [] f8e5m2;
}

#[cfg(feature = "num-complex")]
owners! {
    [T] num_complex::Complex<T>;
}

/// A call on an `R` of a method with a counterpart's name. `F` is the callee that rustc chose.
pub struct MethodUse<const BORROWS: bool, Name, R: ?Sized, F>(Probe<F>, PhantomData<(Name, *const R)>);

/// `Name` is a type with an inherent method of the call's name, which nothing can shadow.
pub fn method_use<const BORROWS: bool, Name, R: ?Sized, F>(
    _name: Name,
    _receiver: Probe<*const R>,
    callee: Probe<F>,
) -> MethodUse<BORROWS, Name, R, F> {
    MethodUse(callee, PhantomData)
}

/// What is left to check of a [`MethodUse`].
pub struct Checks<Early, Own, F> {
    /// The probe by which rustc decides whether device code may make the call.
    pub callee: Probe<F>,
    /// Whether the repeated calls are made on the real receiver's type, and so show that the method is inherent.
    pub is_inherent: bool,
    receivers: PhantomData<(Early, Own)>,
}

impl<Early, Own, F> Checks<Early, Own, F> {
    pub fn early_receiver(&self) -> Early {
        unknown()
    }

    pub fn own_receiver(&self) -> Own {
        unknown()
    }
}

impl<const BORROWS: bool, Name, R: Leads<BORROWS, Name>> MethodUse<BORROWS, Name, R, OrdinaryFunction> {
    pub fn __checks(self) -> Checks<R::Early, R::Own, MayHaveCounterpart> {
        Checks { callee: Probe::NEW, is_inherent: true, receivers: PhantomData }
    }
}

/// What method lookup falls back to for a `#[device]` method, and for any other receiver.
pub trait HasNoCounterpart<Name, F> {
    fn __checks(self) -> Checks<Name, Name, F>;
}

impl<const BORROWS: bool, Name, R: ?Sized, F> HasNoCounterpart<Name, F> for MethodUse<BORROWS, Name, R, F> {
    fn __checks(self) -> Checks<Name, Name, F> {
        Checks { callee: self.0, is_inherent: false, receivers: PhantomData }
    }
}

/// What the second rival gives.
pub struct NotInherent;

#[diagnostic::on_unimplemented(
    message = "this calls a trait's method that is not #[device], in place of the type's own",
    label = "not callable on the GPU",
    note = "put #[device] on the trait and on its `impl`",
    note = "for the method of a generic `Complex<T>`, give `T` the bound that `num_complex` asks for"
)]
pub trait OfInherentMethod {}

#[diagnostic::do_not_recommend]
impl OfInherentMethod for BuiltIn {}
#[diagnostic::do_not_recommend]
impl<T: Described> OfInherentMethod for T {}

pub fn inherent_result(_: impl OfInherentMethod) {}
