//! Tells a built-in method from one of the same name that a trait in the user's scope gives to the receiver.
//!
//! rustc tries a method's name on a list of types: the receiver's `R`, `&R`, `&mut R`, then the same for what `R`
//! dereferences to. A trait's method wins if it takes an earlier type than the built-in does. So the macros repeat the
//! call in code that never runs, beside a *rival*: a trait of their own that takes the last type before the built-in's.
//! The rival wins unless a user's method would win the real call, which then wins or ties here too, and is an error.
//!
//! Each `Why` parameter only keeps `impl`s apart that rustc could not tell to be disjoint.

use super::unknown;
use crate::reflect::{Call, Described};
use crate::{Array1, Array2, Array3, Mem, NdView, NdViewMut, Scalar};
use std::cmp::Ordering;
use std::marker::PhantomData;
use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

/// Holds for a name whose built-ins take their receivers in this way. The macros make a type for each name, with an
/// inherent method of that name, which nothing can shadow.
pub trait Takes<Way> {}

/// The ways in which built-ins take their receivers.
pub mod way {
    /// `self`.
    pub struct Value;
    /// The `self` of `Ord`, which references have too.
    pub struct Ordered;
    /// `&self`, and `&mut self`, of any type but a plain array or a view.
    pub struct Looked;
    pub struct Written;
    /// A plain array as a slice, or by the runtime's `PlainArray`.
    pub struct ArrayAsSlice;
    pub struct ArrayLooked;
    pub struct ArrayWritten;
    pub struct RangeLooked;
    /// The `&self` of `ExactSizeIterator`.
    pub struct Counted;
    /// The `&mut self` of `Iterator`.
    pub struct Searched;
    /// The `&self` of a trait that any type may have.
    pub struct AnyLooked;
    /// As `AnyLooked`, for a name that `Iterator` has too.
    pub struct Compared;
    /// `self`, `&self` and `&mut self`, of a view. Only the names that views have take these ways, since rustc offers to
    /// import a rival wherever the rival would supply a missing method.
    pub struct ViewMoved;
    pub struct ViewLooked;
    pub struct ViewWritten;
}

/// Holds for a receiver on which lookup tries the built-in's type first, although [`Exposed`] may hold too.
pub trait Settled<Name, Why> {}

impl<N: Takes<way::Ordered>, R: Ord> Settled<N, way::Ordered> for R {}
impl<N: Takes<way::AnyLooked>, T: ?Sized> Settled<N, way::AnyLooked> for &T {}
impl<N: Takes<way::Compared>, I: Iterator> Settled<N, way::Compared> for I {}
impl<N: Takes<way::Counted>, I: Iterator> Settled<N, way::Counted> for &mut I {}
impl<N: Takes<way::Searched>, I: Iterator> Settled<N, way::Searched> for &mut I {}

/// Holds for a receiver on which lookup tries other types before the built-in's type.
pub trait Exposed<Name, Why> {
    /// The receiver of the repeated call.
    type StandIn;
}

/// Holds for the last type that lookup tries before the built-in's type. The rival takes that type as its receiver.
pub trait Before<Name, Why> {}

/// Each row has a way, the type that owns the built-in, and how the built-in takes its receiver.
macro_rules! owners {
    ($($row:literal $way:ident $generics:tt $owner:ty: $how:ident;)*) => {$(
        owners!(@$how ($row $way $generics) $owner);
    )*};
    (@by_value $row:tt $owner:ty) => {
        owners!(@exposed $row 0 &$owner, 1 &mut $owner, 2 &&$owner, 3 &&mut $owner, 4 &mut &$owner);
        owners!(@before $row 0 &mut &$owner, 1 &mut &mut $owner);
    };
    (@by_reference $row:tt $owner:ty) => {
        owners!(@exposed $row 0 $owner, 1 &mut $owner, 2 &&$owner);
        owners!(@before $row 0 $owner, 1 &mut &&$owner);
    };
    (@unsized_by_reference $row:tt $owner:ty) => {
        owners!(@exposed $row 0 &mut $owner, 1 &&$owner);
        owners!(@before $row 0 &mut &mut $owner, 1 &mut &&$owner);
    };
    (@by_mutable $row:tt $owner:ty) => {
        owners!(@exposed $row 0 $owner);
        owners!(@unsized_by_mutable $row $owner);
    };
    (@unsized_by_mutable $row:tt $owner:ty) => {
        owners!(@exposed $row 1 &$owner);
        owners!(@before $row 0 &$owner);
    };
    // The built-in belongs to what the owner dereferences to. A `&mut` would reach the rival at once.
    (@as_slice $row:tt $owner:ty) => {
        owners!(@exposed $row 0 $owner, 1 &$owner, 2 &&$owner);
        owners!(@stand_in $row 3 &mut $owner => $owner);
        owners!(@before $row 0 &mut $owner);
    };
    (@exposed $row:tt $($case:literal $ty:ty),*) => {
        $(owners!(@stand_in $row $case $ty => Self);)*
    };
    (@stand_in ($row:literal $way:ident [$($generics:tt)*]) $case:literal $ty:ty => $stand_in:ty) => {
        impl<N: Takes<way::$way>, $($generics)*> Exposed<N, [[(); $row]; $case]> for $ty {
            type StandIn = $stand_in;
        }
    };
    (@before $row:tt $($case:literal $ty:ty),*) => {
        $(owners!(@rival $row $case $ty);)*
    };
    (@rival ($row:literal $way:ident [$($generics:tt)*]) $case:literal $ty:ty) => {
        impl<N: Takes<way::$way>, $($generics)*> Before<N, [[(); $row]; $case]> for $ty {}
    };
}

owners! {
    0 Value [T: Scalar] T: by_value;
    1 Value [] bool: by_value;
    2 Value [T] Option<T>: by_value;
    3 Value [] Ordering: by_value;
    4 Value [T, const LEN: usize] [T; LEN]: by_value;
    5 Looked [T: Scalar] T: by_reference;
    6 Looked [T] Option<T>: by_reference;
    7 Looked [T] Mem<T>: unsized_by_reference;
    8 Looked [T] Array1<T>: as_slice;
    9 Looked [T] Array2<T>: by_reference;
    10 Looked [T] Array3<T>: by_reference;
    11 Written [] Ordering: by_value;
    12 Written [T] Mem<T>: unsized_by_mutable;
    13 Written [T] Array1<T>: by_mutable;
    14 Written [T] Array2<T>: by_mutable;
    15 Written [T] Array3<T>: by_mutable;
    16 ArrayAsSlice [T, const LEN: usize] [T; LEN]: as_slice;
    17 ArrayLooked [T, const LEN: usize] [T; LEN]: by_reference;
    18 ArrayWritten [T, const LEN: usize] [T; LEN]: by_mutable;
    19 RangeLooked [T] Range<T>: by_reference;
    20 RangeLooked [T] RangeInclusive<T>: by_reference;
    21 RangeLooked [T] RangeFrom<T>: by_reference;
    22 RangeLooked [T] RangeTo<T>: by_reference;
    23 RangeLooked [T] RangeToInclusive<T>: by_reference;
    27 Value [T, E] Result<T, E>: by_value;
    28 Looked [T, E] Result<T, E>: by_reference;
    29 ViewLooked [T, const AXES: usize] NdView<'_, T, AXES>: by_reference;
    30 ViewLooked [T, const AXES: usize] NdViewMut<'_, T, AXES>: by_reference;
    31 ViewMoved [T, const AXES: usize] NdView<'_, T, AXES>: by_value;
    32 ViewMoved [T, const AXES: usize] NdViewMut<'_, T, AXES>: by_value;
    33 ViewWritten [T, const AXES: usize] NdViewMut<'_, T, AXES>: by_mutable;
}

owners!(@exposed (24 Counted [I: Iterator]) 0 I);
owners!(@before (24 Counted [I: ExactSizeIterator]) 0 I);
// Any other iterator has no `len`, so the rival comes last.
owners!(@before (24 Counted [I: Iterator]) 1 &mut I);
owners!(@exposed (25 Searched [I: Iterator]) 0 I);
owners!(@before (25 Searched [I: Iterator]) 0 &I);
owners!(@exposed (26 AnyLooked [T]) 0 T);
owners!(@before (26 AnyLooked [T]) 0 T);

/// A call of the method `Name` on an `R`. Method lookup tries the three `stand_in`s in the order that they have here.
pub struct MethodCall<Name, R: ?Sized, Why>(PhantomData<(Name, Why)>, PhantomData<R>);

pub fn method_call<Name, R: ?Sized, Why>(_name: Name, _receiver: &R) -> MethodCall<Name, R, Why> {
    unknown()
}

impl<Name, R: Settled<Name, Why>, Why> MethodCall<Name, R, Why> {
    pub fn __stand_in(self) -> Name {
        unknown()
    }
}

pub trait OnExposed<StandIn>: Sized {
    fn __stand_in(self) -> StandIn {
        unknown()
    }
}

impl<Name, R: Exposed<Name, Why>, Why> OnExposed<R::StandIn> for MethodCall<Name, R, Why> {}

pub trait OnAnyOther<Name> {
    fn __stand_in(&self) -> Name {
        unknown()
    }

    fn __number(&self) -> u8 {
        unknown()
    }
}

impl<Name, R: ?Sized> OnAnyOther<Name> for MethodCall<Name, R, ()> {}

/// What the rival and a name's own method give.
pub struct BuiltIn;

#[diagnostic::on_unimplemented(
    message = "this calls a method that is only named like a built-in one, and is not #[device]",
    label = "a GPU would run the built-in",
    note = "put #[device] on the trait and on its `impl`",
    note = "for the built-in, take the trait out of scope"
)]
pub trait RunsOnTheGpu {}

#[diagnostic::do_not_recommend]
impl RunsOnTheGpu for BuiltIn {}
#[diagnostic::do_not_recommend]
impl<T, F> RunsOnTheGpu for Call<T, F> {}

pub fn method_result(_: impl RunsOnTheGpu) {}

impl<R: Described<Shown: Scalar>> MethodCall<(), R, ()> {
    /// The receiver, if it is a number or refers to one.
    pub fn __number(self) -> R {
        unknown()
    }
}

/// A number whose type rustc has yet to infer has no inherent methods, so any trait's wins. Only then does a call of
/// this method give `()`, and not an array.
pub trait NotYetInferred: Sized {
    fn to_be_bytes(self) {}
}

impl<T: Scalar> NotYetInferred for T {}

/// Method lookup comes here for each of `Scalar`, `Float` and `Int` that is not in scope.
pub trait NotInScope {
    fn __methods_of_scalar(&self) -> &'static [&'static [&'static str]] {
        &[]
    }

    fn __methods_of_float(&self) -> &'static [&'static [&'static str]] {
        &[]
    }

    fn __methods_of_int(&self) -> &'static [&'static [&'static str]] {
        &[]
    }
}

impl NotInScope for f32 {}
impl NotInScope for u8 {}
