//! The bounds for generic kernels.

use crate::DeviceCopy;
use half::{bf16, f16};
use std::cmp::Ordering;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign, Mul};
use std::ops::{MulAssign, Neg, Not, Rem, RemAssign, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign};

/// Seals the traits. A bound brings these methods with it, but no import does, since on an integer they would then be
/// ambiguous with those of `Ord`.
pub trait Ordered {
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn clamp(self, min: Self, max: Self) -> Self;
}

/// Calls `$then!` with each conversion from and to a primitive type.
macro_rules! conversions {
    ($then:ident $($context:tt)?) => {
        $then! {
            $($context)? from_f32 to_f32 f32, from_f64 to_f64 f64, from_i32 to_i32 i32, from_i64 to_i64 i64,
            from_u32 to_u32 u32, from_u64 to_u64 u64, from_usize to_usize usize
        }
    };
}

macro_rules! declare_conversions {
    ($($from:ident $to:ident $ty:ty),*) => {$(
        #[doc = concat!("Converts from `", stringify!($ty), "`, as `as` does.")]
        fn $from(value: $ty) -> Self;
        #[doc = concat!("Converts to `", stringify!($ty), "`, as `as` does.")]
        fn $to(self) -> $ty;
    )*};
}

/// Any integer of up to 64 bits, or any float.
///
/// Beside what is listed here, such a type has `min`, `max` and `clamp`.
///
/// ```
/// use warpsmith::prelude::*;
///
/// fn mean_excess<T: Scalar>(values: &[T], floor: T) -> T {
///     values.iter().map(|&value| value.max(floor) - floor).sum::<T>() / T::from_usize(values.len())
/// }
/// assert_eq!(mean_excess(&[1, 9], 3), 3);
/// assert_eq!(mean_excess(&[1.0, 8.0], 3.0), 2.5);
/// ```
#[diagnostic::on_unimplemented(
    note = "the number types are the integers up to 64 bits, `f16`, `bf16`, `f32` and `f64`"
)]
pub trait Scalar:
    Ordered
    + DeviceCopy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
    + PartialOrd
    + Sum
    + for<'a> Sum<&'a Self>
    + Product
    + for<'a> Product<&'a Self>
    + Debug
    + Display
    + Default
{
    /// The number 0.
    const ZERO: Self;
    /// The number 1.
    const ONE: Self;
    /// The least finite value.
    const MIN: Self;
    /// The greatest finite value.
    const MAX: Self;

    /// The absolute value. An unsigned integer is its own.
    fn abs(self) -> Self;

    conversions!(declare_conversions);
}

/// Declares methods that the primitive type `$like` has too, or implements them by calling that type's own.
macro_rules! methods {
    ((declare $like:ident) $($name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        #[doc = concat!("As [`", stringify!($like), "::", stringify!($name), "`].")]
        fn $name(self, $($argument: $ty),*) -> $result;
    )*};
    ((forward) $($name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        #[inline]
        #[track_caller]
        fn $name(self, $($argument: $ty),*) -> $result {
            Self::$name(self, $($argument),*)
        }
    )*};
    ((through_f32) $($name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        #[inline]
        fn $name(self, $($argument: $ty),*) -> $result {
            Self::from_f32(f32::$name(self.into(), $($argument.into()),*))
        }
    )*};
}

macro_rules! float_functions {
    ($how:tt) => {
        methods! { $how
            floor() -> Self; ceil() -> Self; round() -> Self; round_ties_even() -> Self; trunc() -> Self;
            fract() -> Self; recip() -> Self; mul_add(a: Self, b: Self) -> Self; midpoint(other: Self) -> Self;
            div_euclid(divisor: Self) -> Self; rem_euclid(divisor: Self) -> Self;
            sqrt() -> Self; cbrt() -> Self; hypot(other: Self) -> Self; powi(n: i32) -> Self; powf(n: Self) -> Self;
            exp() -> Self; exp2() -> Self; exp_m1() -> Self;
            ln() -> Self; ln_1p() -> Self; log(base: Self) -> Self; log2() -> Self; log10() -> Self;
            sin() -> Self; cos() -> Self; tan() -> Self; asin() -> Self; acos() -> Self; atan() -> Self;
            atan2(other: Self) -> Self; sinh() -> Self; cosh() -> Self; tanh() -> Self;
            asinh() -> Self; acosh() -> Self; atanh() -> Self; to_degrees() -> Self; to_radians() -> Self;
        }
    };
}

macro_rules! float_properties {
    ($how:tt) => {
        methods! { $how
            signum() -> Self; copysign(sign: Self) -> Self; is_nan() -> bool; is_infinite() -> bool;
            is_finite() -> bool; is_normal() -> bool; is_sign_positive() -> bool; is_sign_negative() -> bool;
        }
    };
}

macro_rules! int_methods {
    ($how:tt) => {
        methods! { $how
            pow(exponent: u32) -> Self; isqrt() -> Self; ilog2() -> u32; ilog10() -> u32; midpoint(other: Self) -> Self;
            div_euclid(divisor: Self) -> Self; rem_euclid(divisor: Self) -> Self;
            count_ones() -> u32; count_zeros() -> u32; leading_zeros() -> u32; trailing_zeros() -> u32;
            leading_ones() -> u32; trailing_ones() -> u32; rotate_left(n: u32) -> Self; rotate_right(n: u32) -> Self;
            swap_bytes() -> Self; reverse_bits() -> Self;
            wrapping_add(other: Self) -> Self; wrapping_sub(other: Self) -> Self; wrapping_mul(other: Self) -> Self;
            wrapping_div(other: Self) -> Self; wrapping_rem(other: Self) -> Self; wrapping_neg() -> Self;
            wrapping_shl(n: u32) -> Self; wrapping_shr(n: u32) -> Self; wrapping_pow(exponent: u32) -> Self;
            saturating_add(other: Self) -> Self; saturating_sub(other: Self) -> Self;
            saturating_mul(other: Self) -> Self; saturating_pow(exponent: u32) -> Self;
            checked_add(other: Self) -> Option<Self>; checked_sub(other: Self) -> Option<Self>;
            checked_mul(other: Self) -> Option<Self>; checked_div(other: Self) -> Option<Self>;
            checked_rem(other: Self) -> Option<Self>; checked_pow(exponent: u32) -> Option<Self>;
            overflowing_add(other: Self) -> (Self, bool); overflowing_sub(other: Self) -> (Self, bool);
            overflowing_mul(other: Self) -> (Self, bool);
        }
    };
}

/// `f32`, `f64`, [`f16`](struct@f16) or [`bf16`]. The last two compute in `f32` and round the result.
///
/// ```
/// use warpsmith::prelude::*;
///
/// fn logistic<T: Float>(x: T) -> T {
///     T::ONE / (T::ONE + (-x).exp())
/// }
/// assert_eq!(logistic(0.0), 0.5);
/// assert_eq!(logistic(f16::INFINITY), f16::ONE);
/// ```
#[diagnostic::on_unimplemented(note = "the `Float` types are `f16`, `bf16`, `f32` and `f64`")]
pub trait Float: Scalar + Neg<Output = Self> {
    /// The distance from 1 to the next greater value.
    const EPSILON: Self;
    /// The least positive normal value.
    const MIN_POSITIVE: Self;
    /// Infinity.
    const INFINITY: Self;
    /// Negative infinity.
    const NEG_INFINITY: Self;
    /// Not a number.
    const NAN: Self;
    /// The ratio of a circle's circumference to its diameter.
    const PI: Self;
    /// The base of the natural logarithm.
    const E: Self;
    /// The natural logarithm of 2.
    const LN_2: Self;
    /// The square root of 2.
    const SQRT_2: Self;

    float_functions!((declare f32));
    float_properties!((declare f32));

    /// As [`f32::total_cmp`].
    fn total_cmp(&self, other: &Self) -> Ordering;

    /// As [`f32::sin_cos`].
    fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }
}

/// Any signed or unsigned integer of up to 64 bits.
///
/// ```
/// use warpsmith::prelude::*;
///
/// fn gray_code<T: Int>(x: T) -> T {
///     x ^ (x >> 1)
/// }
/// assert_eq!(gray_code(7u8), 4);
/// ```
#[diagnostic::on_unimplemented(note = "the `Int` types are the integers up to 64 bits")]
pub trait Int:
    Scalar
    + Eq
    + Hash
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
    + BitAndAssign
    + BitOrAssign
    + BitXorAssign
    + ShlAssign<u32>
    + ShrAssign<u32>
{
    /// The width in bits.
    const BITS: u32;

    int_methods!((declare i32));
}

macro_rules! convert_with {
    ((as) $($from:ident $to:ident $ty:ty),*) => {$(
        #[inline]
        fn $from(value: $ty) -> Self {
            value as Self
        }

        #[inline]
        fn $to(self) -> $ty {
            self as $ty
        }
    )*};
    // The `half` crate has its own rounding from `f64`. Every other type goes through `f32`.
    ((half) $($from:ident $to:ident $ty:ty),*) => {$(
        #[inline]
        fn $from(value: $ty) -> Self {
            if stringify!($ty) == "f64" { Self::from_f64(value as f64) } else { Self::from_f32(value as f32) }
        }

        #[inline]
        fn $to(self) -> $ty {
            f32::from(self) as $ty
        }
    )*};
}

macro_rules! scalar {
    ($ty:ty, $conversion:tt, $zero:expr, $one:expr, $abs:expr, $($order:tt)+) => {
        impl Ordered for $ty {
            #[inline]
            fn min(self, other: Self) -> Self {
                $($order)+::min(self, other)
            }

            #[inline]
            fn max(self, other: Self) -> Self {
                $($order)+::max(self, other)
            }

            #[inline]
            #[track_caller]
            fn clamp(self, min: Self, max: Self) -> Self {
                $($order)+::clamp(self, min, max)
            }
        }

        #[diagnostic::do_not_recommend]
        impl Scalar for $ty {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
            const MIN: Self = Self::MIN;
            const MAX: Self = Self::MAX;

            #[inline]
            fn abs(self) -> Self {
                $abs(self)
            }

            conversions!(convert_with $conversion);
        }
    };
}

macro_rules! ints {
    ($abs:expr => $($ty:ty),*) => {$(
        scalar!($ty, (as), 0, 1, $abs, Ord);

        #[diagnostic::do_not_recommend]
        impl Int for $ty {
            const BITS: u32 = Self::BITS;

            int_methods!((forward));
        }
    )*};
}

ints!(Self::abs => i8, i16, i32, i64, isize);
ints!(std::convert::identity => u8, u16, u32, u64, usize);

macro_rules! float {
    ($ty:ty, $functions:tt, $($constants:tt)+) => {
        #[diagnostic::do_not_recommend]
        impl Float for $ty {
            const EPSILON: Self = Self::EPSILON;
            const MIN_POSITIVE: Self = Self::MIN_POSITIVE;
            const INFINITY: Self = Self::INFINITY;
            const NEG_INFINITY: Self = Self::NEG_INFINITY;
            const NAN: Self = Self::NAN;
            const PI: Self = $($constants)+::PI;
            const E: Self = $($constants)+::E;
            const LN_2: Self = $($constants)+::LN_2;
            const SQRT_2: Self = $($constants)+::SQRT_2;

            float_functions!($functions);
            float_properties!((forward));

            #[inline]
            fn total_cmp(&self, other: &Self) -> Ordering {
                Self::total_cmp(self, other)
            }
        }
    };
}

scalar!(f32, (as), 0.0, 1.0, Self::abs, Self);
scalar!(f64, (as), 0.0, 1.0, Self::abs, Self);
scalar!(f16, (half), Self::ZERO, Self::ONE, |x| Self::copysign(x, Self::ONE), Self);
scalar!(bf16, (half), Self::ZERO, Self::ONE, |x| Self::copysign(x, Self::ONE), Self);
float!(f32, (forward), std::f32::consts);
float!(f64, (forward), std::f64::consts);
float!(f16, (through_f32), Self);
float!(bf16, (through_f32), Self);
