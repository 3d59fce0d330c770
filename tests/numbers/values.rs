//! The edge values that the tests of numbers use as operands.

use warpsmith::prelude::*;

/// Shift distances and exponents.
pub const COUNTS: [u32; 17] = [0, 1, 2, 3, 5, 7, 8, 15, 16, 19, 31, 32, 33, 63, 64, 200, u32::MAX];

pub fn integers<T: Int>() -> Vec<T> {
    let half = 1 << (T::BITS / 2);
    let plain = [0, 1, 2, 3, 7, 10, 100, -1, -2, -3, -100, half - 1, half, -half, -half / 2, 0x1234_5678_9abc_deb7];
    let (two, top) = (T::from_i32(2), T::ONE << (T::BITS - 1));
    let square = T::MAX.isqrt() * T::MAX.isqrt();
    let edges =
        [T::MIN, T::MIN + T::ONE, T::MAX, T::MAX - T::ONE, T::MAX / two, top, top + T::ONE, square, square - T::ONE];
    plain.into_iter().map(T::from_i64).chain(edges).collect()
}

pub fn floats<T: Float>() -> Vec<T> {
    let plain = [0.0, 0.1, 0.5, 1.0, 1.5, 2.5, 3.0, 7.3, 127.9, 300.7, 65535.5, 3e9, 1e19].map(T::from_f64);
    let edges = [T::ONE + T::EPSILON, T::MIN_POSITIVE, T::MIN_POSITIVE * T::EPSILON, T::MAX, T::INFINITY, T::NAN];
    plain.into_iter().chain(edges).flat_map(|value| [value, -value]).collect()
}

/// Floats away from where Rust's own inverse hyperbolic functions lose digits or overflow.
pub fn moderate<T: Float>() -> Vec<T> {
    [0.0, 0.001, 0.3, 0.5, 1.0, 1.5, 2.0, 9.25, 1000.0, -0.25, -1.0, -3.0, f64::NAN].map(T::from_f64).into()
}

/// Doubles at and beside the ties of the 16-bit formats, where rounding twice or truncating first would show.
pub fn near_ties() -> Vec<f64> {
    let power = |exponent| 2f64.powi(exponent);
    let ties = [1.0 + power(-11), 1.0 + 3.0 * power(-11), 1.0 + power(-8), 1.0 + 3.0 * power(-8), 65520.0];
    let ties =
        ties.into_iter().chain([power(-25), 3.0 * power(-25), power(-134), 3.0 * power(-134), power(128) - power(119)]);
    let nudges = [0.0, power(-19), power(-22), power(-30), -power(-22), -power(-30)];
    ties.flat_map(|tie| nudges.map(|nudge| tie * (1.0 + nudge))).chain(floats::<f64>()).collect()
}
