//! Numbers as the simulator passes them between threads: as words of 64 bits, with the operations that combine them.

use crate::Scalar;
use crate::compile::ir;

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
