//! The counterparts of the methods and the associated functions. Each name is also in `warpsmith_syntax::counterparts`.

use super::callee_of;
use super::operators::{multiply, norm_sqr, scale, unscale};
use crate::Float;
use crate::compile::input::Callee;
use crate::reflect::device_value;
use num_complex::Complex;
use warpsmith_macros::device;

/// Makes a device function of each row, and the function that finds one by its name.
macro_rules! counterparts {
    ($(fn $name:ident($($parameter:ident: $ty:ty),*) -> $result:ty $body:block)*) => {
        $(
            #[device]
            fn $name<T: Float>($($parameter: $ty),*) -> $result $body
        )*

        /// The counterpart of the method or the associated function `name`.
        pub(crate) fn counterpart<T: Float>(name: &str) -> Option<Callee> {
            Some(match name {
                $(stringify!($name) => callee_of(|| $name::<T>($(device_value::<$ty>()),*)),)*
                "default" => callee_of(zero::<T>),
                "norm_sqr" => callee_of(|| norm_sqr::<T>(device_value())),
                "scale" => callee_of(|| scale::<T>(device_value(), device_value())),
                "unscale" => callee_of(|| unscale::<T>(device_value(), device_value())),
                _ => return None,
            })
        }
    };
}

counterparts! {
    fn new(re: T, im: T) -> Complex<T> { Complex { re, im } }
    fn from(re: T) -> Complex<T> { Complex { re, im: T::ZERO } }
    fn zero() -> Complex<T> { from(T::ZERO) }
    fn one() -> Complex<T> { from(T::ONE) }
    fn i() -> Complex<T> { new(T::ZERO, T::ONE) }
    fn cis(angle: T) -> Complex<T> { new(angle.cos(), angle.sin()) }
    fn from_polar(radius: T, angle: T) -> Complex<T> { scale(cis(angle), radius) }

    fn conj(z: Complex<T>) -> Complex<T> { new(z.re, -z.im) }
    fn inv(z: Complex<T>) -> Complex<T> { unscale(conj(z), norm_sqr(z)) }
    fn norm(z: Complex<T>) -> T { z.re.hypot(z.im) }
    fn l1_norm(z: Complex<T>) -> T { z.re.abs() + z.im.abs() }
    fn arg(z: Complex<T>) -> T { z.im.atan2(z.re) }
    fn to_polar(z: Complex<T>) -> (T, T) { (norm(z), arg(z)) }

    fn is_nan(z: Complex<T>) -> bool { z.re.is_nan() || z.im.is_nan() }
    fn is_finite(z: Complex<T>) -> bool { z.re.is_finite() && z.im.is_finite() }
    fn is_infinite(z: Complex<T>) -> bool { !is_finite(z) && !is_nan(z) }

    fn exp(z: Complex<T>) -> Complex<T> {
        let radius = z.re.exp();
        // The polar form would multiply an infinity by zero, or lose a known part to a NaN.
        match (z.re.is_finite() || z.re == T::NEG_INFINITY, z.im.is_finite()) {
            (false, true) if z.im == T::ZERO => z,
            (false, false) => new(z.re, T::NAN),
            (true, false) if z.re.is_infinite() => zero(),
            _ => from_polar(radius, z.im),
        }
    }

    fn ln(z: Complex<T>) -> Complex<T> { new(norm(z).ln(), arg(z)) }

    fn sqrt(z: Complex<T>) -> Complex<T> {
        let half = T::from_f32(0.5);
        // On the axes the result is exact, and the sign of a zero picks the side of the cut.
        match (z.re == T::ZERO, z.im == T::ZERO) {
            (_, true) if z.re.is_sign_positive() => new(z.re.sqrt(), z.im),
            (_, true) => new(T::ZERO, z.re.abs().sqrt().copysign(z.im)),
            (true, false) => {
                let part = (z.im.abs() * half).sqrt();
                new(part, part.copysign(z.im))
            }
            (false, false) => from_polar(norm(z).sqrt(), arg(z) * half),
        }
    }

    fn powu(z: Complex<T>, exponent: u32) -> Complex<T> {
        // The first factor is taken as it is, since a product with 1 could change the sign of a zero.
        let (mut product, mut square, mut bits) = (None, z, exponent);
        while bits != 0 {
            if bits % 2 == 1 {
                product = Some(product.map_or(square, |product| multiply(product, square)));
            }
            square = multiply(square, square);
            bits /= 2;
        }
        product.unwrap_or(one())
    }

    fn powi(z: Complex<T>, exponent: i32) -> Complex<T> {
        powu(if exponent < 0 { inv(z) } else { z }, exponent.unsigned_abs())
    }

    fn powf(z: Complex<T>, exponent: T) -> Complex<T> {
        if exponent == T::ZERO { one() } else { from_polar(norm(z).powf(exponent), arg(z) * exponent) }
    }

    fn powc(z: Complex<T>, exponent: Complex<T>) -> Complex<T> {
        if exponent.re == T::ZERO && exponent.im == T::ZERO { one() } else { exp(multiply(exponent, ln(z))) }
    }

    fn sin(z: Complex<T>) -> Complex<T> { new(z.re.sin() * z.im.cosh(), z.re.cos() * z.im.sinh()) }
    fn cos(z: Complex<T>) -> Complex<T> { new(z.re.cos() * z.im.cosh(), -z.re.sin() * z.im.sinh()) }
    fn sinh(z: Complex<T>) -> Complex<T> { swapped(sin(swapped(z))) }
    fn cosh(z: Complex<T>) -> Complex<T> { conj(cos(swapped(z))) }
    fn tanh(z: Complex<T>) -> Complex<T> { swapped(tan(swapped(z))) }

    fn tan(z: Complex<T>) -> Complex<T> {
        let (x, y) = (z.re + z.re, z.im + z.im);
        unscale(new(x.sin(), y.sinh()), x.cos() + y.cosh())
    }
}

/// Exchanging the parts before and after a circular function gives its hyperbolic one.
#[device]
fn swapped<T: Float>(z: Complex<T>) -> Complex<T> {
    new(z.im, z.re)
}
