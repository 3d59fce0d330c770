//! Tells by types whether lowering folds a value that looks like a constant, for the size rule.
//!
//! Each question is an inherent method, which method lookup takes if its bounds hold. If they do not, lookup falls back
//! to a trait's method of the same name, which gives the other answer.

use super::{Identity, Operator, OrdinaryFunction, Pair, Probe, Seen};
use crate::reflect::Described;
use crate::{Constant, Scalar};
use std::marker::PhantomData;

pub struct Folded;
pub struct KnownAtRunTime;

pub trait Folding {
    type UnlessFolded<Callee>;
}

impl Folding for Folded {
    type UnlessFolded<Callee> = OrdinaryFunction;
}

impl Folding for KnownAtRunTime {
    type UnlessFolded<Callee> = Callee;
}

impl<E> Probe<E> {
    pub fn of<T: Described<Itself = E>>(_value: &T) -> Self {
        Self::NEW
    }

    pub fn callee_folding(self) -> Probe<E::Folding>
    where
        E: Identity,
    {
        Probe::NEW
    }

    /// `callee` if the value does not fold, and otherwise a callee that takes any argument.
    pub fn unless_folded<F>(self, _callee: Probe<F>) -> Probe<E::UnlessFolded<F>>
    where
        E: Folding,
    {
        Probe::NEW
    }
}

#[diagnostic::on_unimplemented(
    message = "a size must be a constant, but the host can change a #[constant] static between launches",
    label = "known only when the kernel runs",
    note = "if it never changes, make it a `const`; to compile one kernel for each size, pass it as a #[specialize] parameter"
)]
pub trait NotInConstantMemory {}

#[diagnostic::on_unimplemented(
    message = "a size must be a constant, but this is #[device] code, which runs only with the kernel",
    label = "a #[device] operator or method",
    note = "write out its arithmetic on the fields here, or call a `const fn`"
)]
pub trait NotDeviceCode {}

#[diagnostic::on_unimplemented(
    message = "a size must be a constant, but the variable that starts as this slice is assigned, so its length can change",
    label = "only its first value",
    note = "take the `len()` of the constant itself"
)]
pub trait NotReplaced {}

#[diagnostic::on_unimplemented(
    message = "a size comes from this array's length, but this call assigns or swaps the array",
    label = "its length can change here",
    note = "give the size that the array starts with a `let` of its own, and use that in both places"
)]
pub trait NotReplacedByCall {}

#[diagnostic::on_unimplemented(
    message = "this size must be known at launch, but a #[constant] static is memory",
    label = "read when the kernel runs",
    note = "pass the size as a parameter, or make it a `const`"
)]
pub trait NotReadFromMemory {}

#[diagnostic::on_unimplemented(
    message = "a size must be a constant, but the length of a `{Self}` is known only when the kernel runs",
    label = "not a plain array",
    note = "to have the launch work the size out, write `shared::dynamic_array` or `local::dynamic_array` in place of `array`",
    note = "to compile one kernel for each size, take it as a #[specialize] parameter"
)]
pub trait HasLengthInType {}

#[diagnostic::do_not_recommend]
impl<T, const LEN: usize> HasLengthInType for [T; LEN] {}
#[diagnostic::do_not_recommend]
impl<T: HasLengthInType + ?Sized> HasLengthInType for &T {}
#[diagnostic::do_not_recommend]
impl<T: HasLengthInType + ?Sized> HasLengthInType for &mut T {}

#[diagnostic::do_not_recommend]
impl NotReadFromMemory for Folded {}
#[diagnostic::do_not_recommend]
impl NotInConstantMemory for Folded {}
#[diagnostic::do_not_recommend]
impl NotDeviceCode for Folded {}
#[diagnostic::do_not_recommend]
impl NotReplaced for Folded {}
#[diagnostic::do_not_recommend]
impl NotReplacedByCall for Folded {}

pub fn size_from_constant<F: NotInConstantMemory>(_verdict: Probe<F>) {}
pub fn launch_size_from_constant<F: NotReadFromMemory>(_verdict: Probe<F>) {}
pub fn size_from_type<T: HasLengthInType + ?Sized>(_array: PhantomData<T>) {}
pub fn size_from_device_code<F: NotDeviceCode>(_verdict: Probe<F>) {}
pub fn size_from_length<F: NotReplaced>(_verdict: Probe<F>) {}
pub fn size_from_lent_array<F: NotReplacedByCall>(_verdict: Probe<F>) {}

pub fn measured_type<T: ?Sized>(_: (), _array: &T) -> PhantomData<T> {
    PhantomData
}

/// Holds for a function that assigns or swaps what the argument at `FROM_END`, counted from the last, refers to.
pub trait Replaces<const FROM_END: usize> {}

/// An argument of the callee `F`.
pub struct Lent<const FROM_END: usize, F>(pub Probe<F>);

impl<const FROM_END: usize, F: Replaces<FROM_END>> Lent<FROM_END, F> {
    pub fn __lent_folding(self) -> Probe<KnownAtRunTime> {
        Probe::NEW
    }
}

impl Probe<crate::block::Dim> {
    pub fn __block_folding(self) -> Probe<Folded> {
        Probe::NEW
    }
}

impl<T> Constant<T> {
    #[doc(hidden)]
    pub fn __folding(&self) -> Probe<KnownAtRunTime> {
        Probe::NEW
    }
}

impl<T> Seen<'_, &[T]> {
    pub fn length_folding(self) -> Probe<KnownAtRunTime> {
        Probe::NEW
    }
}

/// A type that has only built-in operators.
pub trait Primitive {}

impl<T: Scalar> Primitive for T {}
impl Primitive for bool {}

impl<L: Described<Shown: Primitive>, R: Described<Shown: Primitive>> Pair<L, R> {
    pub fn __operator_folding(self) -> Probe<Folded> {
        Probe::NEW
    }

    pub fn __equality_folding(self) -> Probe<Folded> {
        Probe::NEW
    }
}

/// The number by which the macros know `PartialEq` among the operators.
const EQUALITY: usize = 22;

pub trait DeviceEquality: Sized {
    fn __equality_folding(self) -> Probe<KnownAtRunTime> {
        Probe::NEW
    }
}

impl<L: Described, R: Described> DeviceEquality for Pair<L, R> where
    L::Shown: Operator<EQUALITY, R::Shown, L::Shown, R::Shown>
{
}

/// The fallback answer to each question, which lookup takes where the preferred method's bounds fail.
pub trait Otherwise {
    fn __operator_folding(&self) -> Probe<KnownAtRunTime> {
        Probe::NEW
    }

    fn __equality_folding(&self) -> Probe<Folded> {
        Probe::NEW
    }

    fn __lent_folding(&self) -> Probe<Folded> {
        Probe::NEW
    }

    fn __block_folding(&self) -> Probe<KnownAtRunTime> {
        Probe::NEW
    }
}

impl<F> Otherwise for Probe<F> {}
impl<L, R> Otherwise for Pair<L, R> {}
impl<const FROM_END: usize, F> Otherwise for Lent<FROM_END, F> {}
