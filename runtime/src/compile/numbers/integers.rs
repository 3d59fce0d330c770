//! The arithmetic methods of integers.

use super::bits::leading_zeros;
use super::build::*;
use super::{Applied, NumberRow, overflow};
use crate::compile::ir::{Expr, Scalar};

pub const ROWS: &[NumberRow] = table! { ty:
    "min": (a, b) => min(a, b);
    "max": (a, b) => max(a, b);
    "clamp": (a, low, high) => Applied::from(min(max(a, low), high)).requiring(le(low, high), "min > max");
    "abs": (a) => abs(a);
    "unsigned_abs": (a) => as_unsigned(&abs(a));
    "abs_diff": (a, b) => sub(as_unsigned(&max(a, b)), as_unsigned(&min(a, b)));
    "signum": (a) => sub(gt(a, 0).cast(ty), is_negative(a).cast(ty));
    "is_positive": (a) => gt(a, 0);
    "is_negative": (a) => is_negative(a);
    "midpoint": (a, b) => midpoint(a, b);
    "pow": (a, exponent) => pow(a, exponent);
    "div_euclid": (a, b) => overflow::apply("strict_div_euclid", ty, &[a.clone(), b.clone()])?;
    "rem_euclid": (a, b) => overflow::apply("strict_rem_euclid", ty, &[a.clone(), b.clone()])?;
    "div_ceil": (a, b) => Applied::from(div_ceil(a, b)).requiring(ne(b, 0), overflow::DIVIDE_BY_ZERO);
    "is_multiple_of": (a, b) => is_multiple_of(a, b);
    "next_multiple_of": (a, b) => Applied::from(next_multiple(a, b)).requiring(ne(b, 0), overflow::REMAINDER_BY_ZERO);
    "checked_next_multiple_of": (a, b) => option(and(ne(b, 0), ge(next_multiple(a, b), a)), next_multiple(a, b));
    "is_power_of_two": (a) => and(ne(a, 0), eq(bit_and(a, sub(a, 1)), 0));
    "next_power_of_two": (a) => next_power_of_two(a);
    "checked_next_power_of_two": (a) => option(le(a, 1 << (ty.bits() - 1)), next_power_of_two(a));
    "isqrt": (a) => Applied::from(isqrt(a))
        .requiring(is_negative(a).not(), "argument of integer square root cannot be negative");
    "checked_isqrt": (a) => option(is_negative(a).not(), isqrt(a));
    "ilog2": (a) => Applied::from(ilog2(a)).requiring(gt(a, 0), LOGARITHM);
    "ilog10": (a) => Applied::from(ilog(a, &Expr::int(ty, 10))).requiring(gt(a, 0), LOGARITHM);
    "ilog": (a, base) => Applied::from(ilog(a, base))
        .requiring(ge(base, 2), "base of integer logarithm must be at least 2")
        .requiring(gt(a, 0), LOGARITHM);
    "checked_ilog2": (a) => option(gt(a, 0), ilog2(a));
    "checked_ilog10": (a) => option(gt(a, 0), ilog(a, &Expr::int(ty, 10)));
    "checked_ilog": (a, base) => option(and(gt(a, 0), ge(base, 2)), ilog(a, base));
};

const LOGARITHM: &str = "argument of integer logarithm must be positive";

pub fn abs(a: &Expr) -> Expr {
    select(is_negative(a), neg(a), a)
}

/// The midpoint of two integers, rounded towards zero.
fn midpoint(a: &Expr, b: &Expr) -> Expr {
    let floor = add(shr(bit_xor(a, b), 1), bit_and(a, b));
    add(&floor, select(is_negative(&floor), bit_and(bit_xor(a, b), 1), 0))
}

/// Written as a conjunction, so that the prover learns the remainder where the result is true.
fn is_multiple_of(a: &Expr, b: &Expr) -> Expr {
    and(eq(rem(a, max(b, 1)), 0), select(eq(b, 0), eq(a, 0), Expr::bool(true)))
}

fn div_ceil(a: &Expr, b: &Expr) -> Expr {
    add(div(a, b), ne(rem(a, b), 0).cast(a.scalar()))
}

fn next_multiple(a: &Expr, b: &Expr) -> Expr {
    mul(div_ceil(a, b), b)
}

/// The next power of two, which wraps to 0 if it does not fit the type.
fn next_power_of_two(a: &Expr) -> Expr {
    let ty = a.scalar();
    if let Some(value) = a.as_int() {
        return Expr::folded(ty, (value.max(0) as u128).next_power_of_two() as i128, &[a]);
    }
    let ones = shr(Expr::int(ty, ty.range().1), leading_zeros(&sub(a, 1)));
    select(gt(a, 1), add(ones, 1), 1)
}

pub fn pow(base: &Expr, exponent: &Expr) -> Expr {
    let ty = base.scalar();
    match (base.as_int(), exponent.as_int()) {
        (Some(value), Some(count)) => {
            // Where even an `i128` overflows, the low bits stay right, and setting bit 100 makes sure that the result
            // is marked as wrapped.
            let power = value.checked_pow(count as u32).unwrap_or_else(|| value.wrapping_pow(count as u32) | 1 << 100);
            Expr::folded(ty, power, &[base, exponent])
        }
        (_, Some(count @ 0..=4)) => (0..count).fold(Expr::int(ty, 1), |product, _| mul(product, base)),
        _ => {
            let body = "\
$T power = 1;
for (; exponent != 0; exponent >>= 1, base *= base) {
    if (exponent & 1) power *= base;
}
return power;";
            let wide = if ty.size() == 8 { Scalar::U64 } else { Scalar::U32 };
            helper("wrapping_pow", &["base", "exponent"], &[&base.cast(wide), exponent], wide, body).cast(ty)
        }
    }
}

fn isqrt(a: &Expr) -> Expr {
    if let Some(value) = a.as_int() {
        return Expr::int(a.scalar(), value.max(0).isqrt());
    }
    // A double has too few digits for a 64-bit number, but its root is off by at most one.
    let body = "\
size_t root = (size_t)sqrt((double)x);
if (root > 0xffffffffu || root * root > x) return root - 1;
return x - root * root > 2 * root ? root + 1 : root;";
    helper("isqrt", &["x"], &[&a.cast(Scalar::U64)], Scalar::U64, body).cast(a.scalar())
}

fn ilog2(a: &Expr) -> Expr {
    sub(Expr::int(Scalar::U32, (a.scalar().bits() - 1).into()), leading_zeros(a))
}

fn ilog(a: &Expr, base: &Expr) -> Expr {
    if let (Some(value), Some(base)) = (a.as_int(), base.as_int()) {
        return Expr::int(Scalar::U32, value.checked_ilog(base).unwrap_or(0).into());
    }
    let body = "\
unsigned digits = 0;
for (; base > 1 && x >= base; x /= base) digits++;
return digits;";
    helper("ilog", &["x", "base"], &[&as_unsigned(a), &as_unsigned(base)], Scalar::U32, body)
}
