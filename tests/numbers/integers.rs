//! The operators and methods of integers. Guards leave out the operands that would panic with overflow checks on.

use crate::values::{COUNTS, integers};
use warpsmith::prelude::*;

macro_rules! common {
    ($ty:ident) => {
        agree!(operators(a, c: T = integers(), b: T = integers()) [
            a & b, a | b, a ^ b, !a, a == b, a != b, a < b, a <= b, a > b, a >= b,
            if a.checked_add(b).is_some() { a + b } else { c }, if a.checked_sub(b).is_some() { a - b } else { c },
            if a.checked_mul(b).is_some() { a * b } else { c },
            if a.checked_div(b).is_some() { a / b } else { c }, if a.checked_div(b).is_some() { a % b } else { c },
            if a.checked_div(b).is_some() { a.div_euclid(b) } else { c },
            if a.checked_div(b).is_some() { a.rem_euclid(b) } else { c },
            a.min(b), a.max(b), a.clamp(b.min(c), b.max(c)), a.abs_diff(b), a.midpoint(b),
            if a > 0 && b > 1 { a.ilog(b) } else { 99 }, a.checked_ilog(b).unwrap_or(99),
        ]);
        agree!(overflow(a, c: T = integers(), b: T = integers()) [
            a.wrapping_add(b), a.saturating_add(b), a.overflowing_add(b).1, a.checked_add(b).unwrap_or(99),
            a.wrapping_sub(b), a.saturating_sub(b), a.overflowing_sub(b).1, a.checked_sub(b).unwrap_or(99),
            a.wrapping_mul(b), a.saturating_mul(b), a.overflowing_mul(b).1, a.checked_mul(b).unwrap_or(99),
            a.overflowing_mul(b).0, a.wrapping_neg(), a.overflowing_neg().1, a.checked_neg().unwrap_or(99),
            a.wrapping_div(b | 1), a.saturating_div(b | 1), a.overflowing_div(b | 1).1, a.checked_div(b).unwrap_or(99),
            a.wrapping_rem(b | 1), a.overflowing_rem(b | 1).1, a.checked_rem(b).unwrap_or(99),
            a.wrapping_div_euclid(b | 1), a.overflowing_div_euclid(b | 1).1, a.checked_div_euclid(b).unwrap_or(99),
            a.wrapping_rem_euclid(b | 1), a.overflowing_rem_euclid(b | 1).1, a.checked_rem_euclid(b).unwrap_or(99),
        ]);
        agree!(counts(a, c: T = integers(), n: u32 = COUNTS) [
            a << (n % T::BITS), a >> (n % T::BITS), a.rotate_left(n), a.rotate_right(n),
            a.wrapping_shl(n), a.overflowing_shl(n).1, a.checked_shl(n).unwrap_or(99), a.unbounded_shl(n),
            a.wrapping_shr(n), a.overflowing_shr(n).1, a.checked_shr(n).unwrap_or(99), a.unbounded_shr(n),
            a.wrapping_pow(n), a.saturating_pow(n), a.overflowing_pow(n).1, a.checked_pow(n).unwrap_or(99),
            if a.checked_pow(n).is_some() { a.pow(n) } else { c }, a.wrapping_pow(0), a.wrapping_pow(3),
        ]);
        agree!(bits(a, c: T = integers(), byte: u8 = [0, 0xb7]) [
            a.count_ones(), a.count_zeros(), a.leading_zeros(), a.leading_ones(), a.trailing_zeros(), a.trailing_ones(),
            a.reverse_bits(), a.swap_bytes(), a.to_be(), a.to_le(), $ty::from_be(a), $ty::from_le(a),
            $ty::from_le_bytes(a.to_be_bytes()), $ty::from_be_bytes(a.to_ne_bytes()), a.to_le_bytes()[0],
            $ty::from_ne_bytes([byte; size_of::<T>()]),
            a.max(0).isqrt(), a.max(1).ilog2(), a.max(1).ilog10(),
            a.checked_ilog2().unwrap_or(99), a.checked_ilog10().unwrap_or(99),
        ]);
    };
}

macro_rules! pairs {
    ($($signed_tests:ident $signed:ident $unsigned_tests:ident $unsigned:ident),*) => {$(
        mod $signed_tests {
            use super::*;
            type T = $signed;

            common!($signed);
            agree!(signed(a, c: T = integers(), b: $unsigned = integers()) [
                if a != T::MIN { -a } else { c }, if a != T::MIN { a.abs() } else { c },
                a.unsigned_abs(), a.signum(), a.is_positive(), a.is_negative(), a.cast_unsigned(),
                a.wrapping_abs(), a.saturating_abs(), a.overflowing_abs().1, a.checked_abs().unwrap_or(99),
                a.saturating_neg(), a.checked_isqrt().unwrap_or(99),
                a.wrapping_add_unsigned(b), a.saturating_add_unsigned(b), a.overflowing_add_unsigned(b).1,
                a.wrapping_sub_unsigned(b), a.saturating_sub_unsigned(b), a.overflowing_sub_unsigned(b).1,
                a.checked_add_unsigned(b).unwrap_or(99), a.checked_sub_unsigned(b).unwrap_or(99),
            ]);
        }

        mod $unsigned_tests {
            use super::*;
            type T = $unsigned;

            common!($unsigned);
            agree!(unsigned(a, c: T = integers(), b: $signed = integers()) [
                a.div_ceil(c.max(1)), a.is_multiple_of(c), a.is_power_of_two(), a.cast_signed(),
                if a.checked_next_multiple_of(c).is_some() { a.next_multiple_of(c) } else { c },
                a.checked_next_multiple_of(c).unwrap_or(99),
                (a / 2).next_power_of_two(), a.checked_next_power_of_two().unwrap_or(99),
                a.wrapping_add_signed(b), a.saturating_add_signed(b), a.overflowing_add_signed(b).1,
                a.checked_add_signed(b).unwrap_or(99),
            ]);
        }
    )*};
}

pairs!(of_i8 i8 of_u8 u8, of_i16 i16 of_u16 u16, of_i32 i32 of_u32 u32);
pairs!(of_i64 i64 of_u64 u64, of_isize isize of_usize usize);

agree!(of_bool(a, c: bool = [false, true, true], b: bool = [false, true]) [
    !a, a & b, a | b, a ^ b, a && b, a || b, a == b, a < b, a >= b, a.min(b), a.max(b), a.clamp(b & c, b | c),
    a.then_some(7u8).unwrap_or(9),
]);

// These expressions are constant, so lowering folds them itself.
agree!(of_constants(a, c: u8 = [0], b: u8 = [0]) [
    (-2i16).count_ones(), 5u8.leading_zeros(), 0u64.trailing_zeros(), 0x1234u16.reverse_bits(), (-2i32).swap_bytes(),
    99u32.isqrt(), 999i64.ilog10(), 81u8.ilog(3), 3u8.wrapping_pow(200), (-3i64).wrapping_pow(999),
    0x81u8.rotate_left(9),
    u64::MAX.overflowing_mul(u64::MAX).1, i64::MIN.saturating_mul(-1), 7u32.checked_div(0).unwrap_or(99),
    (-7i8).rem_euclid(i8::MIN), i32::MIN.wrapping_div(-1), 0usize.next_power_of_two(), (-7i32).midpoint(0),
]);
