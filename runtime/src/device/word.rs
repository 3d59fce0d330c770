//! Numbers as the simulator passes them between threads: as words of 64 bits, with the operations that combine them.

use crate::compile::ir;
use crate::reflect::{Described, Form, Words, words_of};
use crate::{DeviceCopy, Scalar};

/// What lanes can hand to each other: a `DeviceCopy` value, or a tuple of values that they can.
#[diagnostic::on_unimplemented(
    message = "lanes cannot exchange a `{Self}`",
    label = "neither `DeviceCopy` nor a tuple of such values",
    note = "shuffle a number, a `bool`, an array, a struct or an enum with `#[derive(DeviceCopy)]`, or a tuple of these",
    note = "for a reference, shuffle the value behind it"
)]
pub trait Exchangeable: Described<Shown = Self> + Copy {}

#[diagnostic::do_not_recommend]
impl<T: DeviceCopy> Exchangeable for T {}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<$first: Exchangeable, $($rest: Exchangeable),*> Exchangeable for ($first, $($rest),*) {}

        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H);

/// The value whose words `map` makes from those of `value`, in order.
#[inline]
pub(super) fn map_words<T: Exchangeable>(value: T, mut map: impl FnMut(u64) -> u64) -> T {
    if let Form::Scalar = T::FORM {
        let mut word = 0u64;
        // SAFETY: a number or a `bool` has at most 8 bytes, and no padding.
        unsafe { (&raw mut word).cast::<T>().write(value) };
        return T::read(&mut Words::new(&[map(word)]));
    }
    let mut words = words_of(&value);
    words.iter_mut().for_each(|word| *word = map(*word));
    T::read(&mut Words::new(&words))
}

pub(super) fn scalar<T: Scalar>() -> ir::Scalar {
    T::layout().as_scalar().expect("`Scalar` is sealed, and only numbers have it")
}

#[inline]
pub(super) fn to_word<T: Scalar>(value: T) -> u64 {
    let mut word = 0u64;
    // SAFETY: a number has at most 8 bytes and no padding, and the host is little-endian.
    unsafe { (&raw mut word).cast::<T>().write(value) };
    word
}

#[inline]
pub(super) fn from_word<T: Scalar>(word: u64) -> T {
    // SAFETY: a number has at most 8 bytes, and every bit pattern is a valid number.
    unsafe { (&raw const word).cast::<T>().read() }
}

/// Integers wrap, in debug builds too.
pub(super) fn add<T: Scalar>(a: T, b: T) -> T {
    if scalar::<T>().is_float() { a + b } else { from_word(to_word(a).wrapping_add(to_word(b))) }
}

pub(super) fn subtract<T: Scalar>(a: T, b: T) -> T {
    if scalar::<T>().is_float() { a - b } else { from_word(to_word(a).wrapping_sub(to_word(b))) }
}

/// As on a GPU, NaN loses to any number, and -0 is less than 0.
pub(super) fn least<T: Scalar>(a: T, b: T) -> T {
    if a == b { from_word(to_word(a) | to_word(b)) } else { a.min(b) }
}

pub(super) fn greatest<T: Scalar>(a: T, b: T) -> T {
    if a == b { from_word(to_word(a) & to_word(b)) } else { a.max(b) }
}
