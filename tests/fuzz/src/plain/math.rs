//! Integer arithmetic that is wider than its operands.

use super::collectives::Integer;

/// `wide` as its low and its high word.
fn halves<T: Integer>(wide: u128) -> (T, T) {
    (T::wrapped(wide as i128), T::wrapped((wide >> (8 * size_of::<T>())) as i128))
}

pub fn mul_wide<T: Integer>(a: T, b: T) -> (T, T) {
    halves(a.widened() as u128 * b.widened() as u128)
}

pub fn add_carry<T: Integer>(a: T, b: T, carry: bool) -> (T, bool) {
    let (sum, carry) = halves::<T>((a.widened() + b.widened() + i128::from(carry)) as u128);
    (sum, carry.widened() != 0)
}

pub fn dot4(a: [i8; 4], b: [i8; 4], sum: i32) -> i32 {
    a.into_iter().zip(b).fold(sum, |sum, (a, b)| sum.wrapping_add(i32::from(a) * i32::from(b)))
}
