//! The operators and methods of floats.

use crate::values::{floats, moderate};
use warpsmith::prelude::*;

/// How many units in the last place Rust's own result may be from the true one. It is added to the error that CUDA
/// states for `float`, which is never below that for `double`.
const HOST: u64 = 2;

macro_rules! tests {
    ($($tests:ident $ty:ident $bits:ident),*) => {$(
        mod $tests {
            use super::*;
            type T = $ty;

            // Rust does not say which of two zeros `min` and `max` give, and adding 0 makes them alike.
            agree!(exact(a, c: T = floats(), b: T = floats()) floats T [
                a + b, a - b, a * b, a / b, a % b, -a, a * b + c, a.mul_add(b, c), a.sqrt(), a.recip(),
                a.abs(), a.signum(), a.copysign(b), a.min(b) + T::ZERO, a.max(b) + T::ZERO,
                if b <= c { a.clamp(b, c) } else { a }, a.midpoint(b), a.div_euclid(b), a.rem_euclid(b),
                a.floor(), a.ceil(), a.round(), a.round_ties_even(), a.trunc(), a.fract(),
                a.to_degrees(), a.to_radians(), $ty::from_bits(a.to_bits() ^ (1 as $bits)),
                $ty::from_be_bytes(a.to_le_bytes()), $ty::from_le_bytes(a.to_be_bytes()),
            ]);
            agree!(properties(a, c: T = floats(), b: T = floats()) [
                a == b, a != b, a < b, a <= b, a > b, a >= b, !(a < b), a.is_nan(), a.is_infinite(), a.is_finite(),
                a.is_normal(), a.is_sign_positive(), a.is_sign_negative(), a.to_bits(),
            ]);
            agree!(approximate(a, c: T = floats(), b: T = moderate()) floats T [
                a.cbrt() => 1 + HOST, a.hypot(c) => 3 + HOST, a.powf(b) => 4 + HOST,
                a.exp() => 2 + HOST, a.exp2() => 2 + HOST, a.exp_m1() => 1 + HOST,
                a.ln() => 1 + HOST, a.ln_1p() => 1 + HOST, a.log2() => 1 + HOST, a.log10() => 2 + HOST,
                a.log(b) => 2 * (1 + HOST), a.sin() => 2 + HOST, a.cos() => 2 + HOST, a.tan() => 4 + HOST,
                a.sin_cos().0 => 2 + HOST, a.sin_cos().1 => 2 + HOST,
                a.asin() => 2 + HOST, a.acos() => 2 + HOST, a.atan() => 2 + HOST, a.atan2(c) => 3 + HOST,
                a.sinh() => 3 + HOST, a.cosh() => 2 + HOST, a.tanh() => 2 + HOST,
                b.asinh() => 3 + HOST, b.acosh() => 4 + HOST, b.atanh() => 3 + HOST,
            ]);
            agree!(powers(a, c: T = floats(), n: i32 = [0, 1, 2, 3, 10, -1, -2, -7, i32::MAX, i32::MIN]) floats T [
                a.powi(n) => HOST, a.powi(2), a.powi(-3) => HOST,
            ]);
        }
    )*};
}

tests!(of_f16 f16 u16, of_bf16 bf16 u16, of_f32 f32 u32, of_f64 f64 u64);

agree!(neighbours(a, c: f32 = floats(), b: f64 = floats()) floats f64 [
    a.next_up() as f64, a.next_down() as f64, b.next_up(), b.next_down(),
]);
agree!(subnormal(a, c: f32 = floats(), b: f64 = floats()) [a.is_subnormal(), b.is_subnormal()]);
