//! The error functions and the gamma functions. A GPU calls CUDA's, and the host computes in `f64`.

use crate::compile::input::Builtin;
use crate::compile::numbers;
use crate::device::builtin::marker_type;
use crate::{Call, Float};
use std::f64::consts::FRAC_2_SQRT_PI;

/// Each row has CUDA's name for the function, its marker, and the host's function on `f64`.
macro_rules! special_functions {
    ($($(#[$doc:meta])* fn $name:ident as $marker:ident = $on_host:path;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name<T: Float>(x: T) -> Call<T, $marker<T>> {
            Call::new(T::from_f64($on_host(x.to_f64())))
        }

        marker_type!($marker<T: Float>, Builtin::Computed(T::ty(), |_, x| {
            vec![numbers::cuda_function(stringify!($name), &x[0])]
        }));
    )*};
}

special_functions! {
    /// The error function, within 2 units in the last place.
    ///
    /// ```
    /// use warpsmith::{math, prelude::*};
    ///
    /// #[device]
    /// fn gelu<T: Float>(x: T) -> T {
    ///     x * T::from_f32(0.5) * (T::ONE + math::erf(x / T::SQRT_2))
    /// }
    ///
    /// assert!((gelu(1.0f32).value() - 0.841_344_7).abs() < 1e-6);
    /// ```
    fn erf as Erf = libm::erf;

    /// `1 - erf(x)`, which stays accurate for a large `x`: within 4 units in the last place for `f32`, and 5 for `f64`.
    fn erfc as Erfc = libm::erfc;

    /// The inverse of [`erf`], within 2 units in the last place for `f32`, and 5 for `f64`.
    ///
    /// It is infinite at -1 and 1, and NaN beyond them.
    fn erfinv as Erfinv = inverse_of_erf;

    /// The natural logarithm of the gamma function's magnitude. It is infinite at 0 and at the negative integers.
    ///
    /// It is within 6 units in the last place for `f32`, and 4 for `f64`. The error is larger among the function's
    /// negative zeros: from -10.001 to -2.264 for `f32`, and from -23.0001 to -2.2637 for `f64`.
    fn lgamma as Lgamma = libm::lgamma;

    /// The gamma function, within 5 units in the last place for `f32`, and 10 for `f64`.
    ///
    /// A zero gives the infinity of its sign, and a negative integer gives NaN.
    fn tgamma as Tgamma = libm::tgamma;
}

/// Solves `erf(y) = x` by Newton's method, since `libm` has no `erfinv`.
fn inverse_of_erf(x: f64) -> f64 {
    // Both first guesses are within 13 percent, and each step doubles the correct digits.
    const STEPS: usize = 5;
    let slope = |y: f64| FRAC_2_SQRT_PI * libm::exp(-y * y);
    let y = match x.abs() {
        // The second term of the series is lost in rounding here, and `erf` would round a subnormal result.
        x @ ..1e-9 => x / FRAC_2_SQRT_PI,
        x @ ..0.5 => (0..STEPS).fold(x / FRAC_2_SQRT_PI, |y, _| y - (libm::erf(y) - x) / slope(y)),
        // Here `1 - x` is exact, and the logarithm of `erfc` is close to a parabola.
        x @ ..1.0 => (0..STEPS).fold((-libm::log((1.0 - x) * (1.0 + x))).sqrt(), |y, _| {
            let tail = libm::erfc(y);
            y + libm::log1p((tail - (1.0 - x)) / (1.0 - x)) * tail / slope(y)
        }),
        1.0 => f64::INFINITY,
        _ => f64::NAN,
    };
    y.copysign(x)
}
