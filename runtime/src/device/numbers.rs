//! The bounds for generic kernels.

use super::number_methods::*;
use crate::DeviceCopy;
use half::{bf16, f16};
use std::cmp::Ordering;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign, Mul};
use std::ops::{MulAssign, Neg, Not, Rem, RemAssign, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign};

/// Seals the number traits. These methods are not in `Scalar`, since importing that trait would then make them
/// ambiguous with those of `Ord` on an integer. A `T: Scalar` bound still provides them.
pub trait Ordered {
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn clamp(self, min: Self, max: Self) -> Self;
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

    /// Lists this trait's methods. The macros' output calls it to tell lowering that the trait is in scope.
    #[doc(hidden)]
    fn __methods_of_scalar(self) -> &'static [&'static [&'static str]] {
        &[&["abs"], conversions!(names_of_conversions)]
    }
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

    /// Lists this trait's methods. The macros' output calls it to tell lowering that the trait is in scope.
    #[doc(hidden)]
    fn __methods_of_float(self) -> &'static [&'static [&'static str]] {
        &[&["total_cmp", "sin_cos"], float_functions!((names)), float_properties!((names))]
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

    /// Lists this trait's methods. The macros' output calls it to tell lowering that the trait is in scope.
    #[doc(hidden)]
    fn __methods_of_int(self) -> &'static [&'static [&'static str]] {
        &[int_methods!((names))]
    }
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
