//! The lists of the methods of `Scalar`, `Float` and `Int`.

/// Calls `$then!` once: with `$context` as it is given, and then two method names and a type for each primitive.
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

macro_rules! names_of_conversions {
    ($($from:ident $to:ident $ty:ty),*) => {
        &[$(stringify!($to)),*]
    };
}

/// Expands a list of methods in one of four ways: as their `names`, as declarations whose docs link to the type
/// `$like`, as calls of the type's own methods (`forward`), or as calls of those of `f32` (`through_f32`).
macro_rules! methods {
    ((names) $($name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {
        &[$(stringify!($name)),*]
    };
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

pub(super) use {
    conversions, declare_conversions, float_functions, float_properties, int_methods, methods, names_of_conversions,
};
