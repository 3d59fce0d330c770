//! The counterparts of `+`, `-`, `*` and `/`. An operand may also arrive as a reference.

use super::callee_of;
use crate::Float;
use crate::compile::input::Callee;
use crate::reflect::{device_reference, device_value};
use num_complex::Complex;
use warpsmith_macros::device;

/// Each row has an operator's trait and that of its assignment. Then come its three forms: between complex numbers,
/// with a real number on the right, and with one on the left. The first two also name their assignment's function.
macro_rules! operators {
    ($(
        $operator:literal $assignment:literal
        $both:ident $both_assign:ident |$a:ident, $b:ident| $of_both:block
        $right:ident $right_assign:ident |$c:ident, $k:ident| $of_right:block
        $left:ident |$l:ident, $d:ident| $of_left:block
    )*) => {
        $(
            #[device]
            pub(super) fn $both<T: Float>($a: Complex<T>, $b: Complex<T>) -> Complex<T> $of_both

            #[device]
            pub(super) fn $right<T: Float>($c: Complex<T>, $k: T) -> Complex<T> $of_right

            #[device]
            fn $left<T: Float>($l: T, $d: Complex<T>) -> Complex<T> $of_left

            #[device]
            fn $both_assign<T: Float>(place: &mut Complex<T>, other: Complex<T>) {
                *place = $both(*place, other);
            }

            #[device]
            fn $right_assign<T: Float>(place: &mut Complex<T>, real: T) {
                *place = $right(*place, real);
            }
        )*

        /// The counterpart of the operator whose trait is `name`. `are_complex` tells which operands are complex.
        pub(crate) fn counterpart_of_operator<T: Float>(name: &str, are_complex: [bool; 2]) -> Option<Callee> {
            Some(match (name, are_complex) {
                $(
                    ($operator, [true, true]) => callee_of(|| $both::<T>(device_value(), device_value())),
                    ($operator, [true, false]) => callee_of(|| $right::<T>(device_value(), device_value())),
                    ($operator, [false, true]) => callee_of(|| $left::<T>(device_value(), device_value())),
                    ($assignment, [true, true]) => callee_of(|| $both_assign::<T>(device_reference(), device_value())),
                    ($assignment, [true, false]) => {
                        callee_of(|| $right_assign::<T>(device_reference(), device_value()))
                    }
                )*
                ("Neg", [true, _]) => callee_of(|| negate::<T>(device_value())),
                _ => return None,
            })
        }
    };
}

operators! {
    "Add" "AddAssign"
    add add_assign |a, b| { Complex { re: a.re + b.re, im: a.im + b.im } }
    add_real add_real_assign |z, real| { Complex { re: z.re + real, im: z.im } }
    add_to_real |real, z| { Complex { re: real + z.re, im: z.im } }

    "Sub" "SubAssign"
    subtract subtract_assign |a, b| { Complex { re: a.re - b.re, im: a.im - b.im } }
    subtract_real subtract_real_assign |z, real| { Complex { re: z.re - real, im: z.im } }
    subtract_from_real |real, z| { Complex { re: real - z.re, im: T::ZERO - z.im } }

    "Mul" "MulAssign"
    multiply multiply_assign |a, b| { Complex { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re } }
    scale scale_assign |z, real| { Complex { re: z.re * real, im: z.im * real } }
    multiply_real |real, z| { Complex { re: real * z.re, im: real * z.im } }

    "Div" "DivAssign"
    divide divide_assign |a, b| {
        unscale(Complex { re: a.re * b.re + a.im * b.im, im: a.im * b.re - a.re * b.im }, norm_sqr(b))
    }
    unscale unscale_assign |z, real| { Complex { re: z.re / real, im: z.im / real } }
    divide_real |real, z| {
        let square = norm_sqr(z);
        Complex { re: real * z.re / square, im: T::ZERO - real * z.im / square }
    }
}

#[device]
fn negate<T: Float>(z: Complex<T>) -> Complex<T> {
    Complex { re: -z.re, im: -z.im }
}

#[device]
pub(super) fn norm_sqr<T: Float>(z: Complex<T>) -> T {
    z.re * z.re + z.im * z.im
}
