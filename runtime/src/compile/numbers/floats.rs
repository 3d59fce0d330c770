//! The methods of floats.

use super::build::*;
use super::conversions::{from_bits, to_bits};
use super::{Applied, NumberRow, Outcome, host_maths};
use crate::compile::ir::{Expr, Scalar};

/// The methods of `f32` and `f64`. The 16-bit types get these methods by computing in `f32`.
pub const ROWS: &[NumberRow] = table! { ty:
    "abs": (x) => maths("fabs", &[x]);
    "signum": (x) => select(ne(x, x), x, maths("copysign", &[&Expr::float(ty, 1.0), x]));
    "clamp": (x, low, high) => Applied::from(select(lt(x, low), low, select(gt(x, high), high, x)))
        .requiring(le(low, high), "min > max, or either was NaN");
    "midpoint": (a, b) => midpoint(a, b);
    "floor": (x) => maths("floor", &[x]);
    "ceil": (x) => maths("ceil", &[x]);
    "round": (x) => maths("round", &[x]);
    "round_ties_even": (x) => maths("rint", &[x]);
    "trunc": (x) => maths("trunc", &[x]);
    "fract": (x) => sub(x, maths("trunc", &[x]));
    "recip": (x) => div(Expr::float(ty, 1.0), x);
    "mul_add": (a, b, c) => maths("fma", &[a, b, c]);
    "div_euclid": (a, b) => {
        let quotient = maths("trunc", &[&div(a, b)]);
        select(lt(rem(a, b), 0.0), select(gt(b, 0.0), sub(&quotient, 1.0), add(&quotient, 1.0)), quotient)
    };
    "rem_euclid": (a, b) => select(lt(rem(a, b), 0.0), add(rem(a, b), maths("fabs", &[b])), rem(a, b));
    "sqrt": (x) => maths("sqrt", &[x]);
    "cbrt": (x) => maths("cbrt", &[x]);
    "hypot": (x, y) => maths("hypot", &[x, y]);
    "powi": (x, n) => powi(x, n);
    "powf": (x, y) => maths("pow", &[x, y]);
    "exp": (x) => maths("exp", &[x]);
    "exp2": (x) => maths("exp2", &[x]);
    "exp_m1": (x) => maths("expm1", &[x]);
    "ln": (x) => maths("log", &[x]);
    "ln_1p": (x) => maths("log1p", &[x]);
    "log": (x, base) => div(maths("log", &[x]), maths("log", &[base]));
    "log2": (x) => maths("log2", &[x]);
    "log10": (x) => maths("log10", &[x]);
    "sin": (x) => maths("sin", &[x]);
    "cos": (x) => maths("cos", &[x]);
    "sin_cos": (x) => Outcome::Tuple(vec![maths("sin", &[x]), maths("cos", &[x])]);
    "tan": (x) => maths("tan", &[x]);
    "asin": (x) => maths("asin", &[x]);
    "acos": (x) => maths("acos", &[x]);
    "atan": (x) => maths("atan", &[x]);
    "atan2": (y, x) => maths("atan2", &[y, x]);
    "sinh": (x) => maths("sinh", &[x]);
    "cosh": (x) => maths("cosh", &[x]);
    "tanh": (x) => maths("tanh", &[x]);
    "asinh": (x) => maths("asinh", &[x]);
    "acosh": (x) => maths("acosh", &[x]);
    "atanh": (x) => maths("atanh", &[x]);
    "to_degrees": (x) => mul(x, if ty == Scalar::F32 { 1f32.to_degrees().into() } else { 1f64.to_degrees() });
    "to_radians": (x) => mul(x, if ty == Scalar::F32 { 1f32.to_radians().into() } else { 1f64.to_radians() });
};

/// The methods that all four float types compute in their own format, and not through `f32`.
pub const ANY_WIDTH: &[NumberRow] = table! { ty:
    "min": (a, b) => extreme("fmin", a, b, lt(b, a));
    "max": (a, b) => extreme("fmax", a, b, gt(b, a));
    "copysign": (x, sign) => copysign(x, sign);
    "is_nan": (x) => ne(x, x);
    "is_infinite": (x) => eq(magnitude(x), infinity(ty));
    "is_finite": (x) => lt(magnitude(x), infinity(ty));
    "is_normal": (x) => and(ge(magnitude(x), least_normal(ty)), lt(magnitude(x), infinity(ty)));
    "is_subnormal": (x) => and(ne(magnitude(x), 0), lt(magnitude(x), least_normal(ty)));
    "is_sign_positive": (x) => ge(to_bits(x).cast(signed(ty)), 0);
    "is_sign_negative": (x) => lt(to_bits(x).cast(signed(ty)), 0);
    "next_up": (x) => next_up(x);
    "next_down": (x) => neg(&next_up(&neg(x)));
};

pub fn through_f32(name: &str, half: Scalar, arguments: &[Expr]) -> Option<Applied> {
    let convert = |value: Expr, from: Scalar, to: Scalar| if value.scalar() == from { value.cast(to) } else { value };
    let widened: Vec<_> = arguments.iter().map(|argument| convert(argument.clone(), half, Scalar::F32)).collect();
    let (_, meaning) = ROWS.iter().find(|row| row.0 == name)?;
    Some(meaning(Scalar::F32, &widened)?.map(|value| convert(value, Scalar::F32, half)))
}

/// Calls a function of CUDA's that Rust lacks, by its name for `double`. The 16-bit types compute in `f32`.
pub fn cuda_function(name: &str, x: &Expr) -> Expr {
    match x.scalar() {
        Scalar::F64 => provided(name, &[x], Scalar::F64),
        Scalar::F32 => provided(&format!("{name}f"), &[x], Scalar::F32),
        half => cuda_function(name, &x.cast(Scalar::F32)).cast(half),
    }
}

/// Calls the function of C's maths library for the arguments' type, or Rust's if they are constants.
fn maths(name: &str, arguments: &[&Expr]) -> Expr {
    let ty = arguments[0].scalar();
    if let Some(words) = arguments.iter().map(|argument| argument.as_word()).collect::<Option<Vec<_>>>() {
        return Expr::word(ty, host_maths::call(name, ty, &words));
    }
    provided(&format!("{name}{}", if ty == Scalar::F32 { "f" } else { "" }), arguments, ty)
}

/// `min` or `max`, which ignore a NaN. Only the `half` crate specifies which of two zeros is picked, so the 16-bit
/// types use a comparison.
fn extreme(name: &str, a: &Expr, b: &Expr, b_wins: Expr) -> Expr {
    let is_spelt_out = a.scalar().size() == 2 || b_wins.as_bool().is_some();
    if is_spelt_out { select(or(ne(a, a), b_wins), b, a) } else { maths(name, &[a, b]) }
}

/// The 16-bit types copy the sign bit by hand, since widening a 16-bit NaN may lose its sign.
fn copysign(x: &Expr, sign: &Expr) -> Expr {
    match x.scalar() {
        Scalar::F32 | Scalar::F64 => maths("copysign", &[x, sign]),
        half => from_bits(half, &bit_or(magnitude(x), bit_and(to_bits(sign), 0x8000))),
    }
}

fn midpoint(a: &Expr, b: &Expr) -> Expr {
    let half_max = if a.scalar() == Scalar::F32 { f32::MAX.into() } else { f64::MAX } / 2.0;
    let can_add = and(le(maths("fabs", &[a]), half_max), le(maths("fabs", &[b]), half_max));
    select(can_add, div(add(a, b), 2.0), add(div(a, 2.0), div(b, 2.0)))
}

/// Multiplies in the same order as Rust's own `powi`, so that the rounding agrees.
fn powi(x: &Expr, n: &Expr) -> Expr {
    match (x.as_float(), n.as_int()) {
        (_, Some(2)) => return mul(x, x),
        (Some(base), Some(n)) if x.scalar() == Scalar::F32 => {
            return Expr::float(Scalar::F32, (base as f32).powi(n as i32).into());
        }
        (Some(base), Some(n)) => return Expr::float(Scalar::F64, base.powi(n as i32)),
        _ => {}
    }
    let body = "\
$T power = 1;
for (unsigned left = n < 0 ? -(unsigned)n : n; left != 0; left >>= 1, x *= x) {
    if (left & 1) power *= x;
}
return n < 0 ? 1 / power : power;";
    helper("powi", &["x", "n"], &[x, n], x.scalar(), body)
}

fn next_up(x: &Expr) -> Expr {
    let (ty, bits) = (x.scalar(), to_bits(x));
    let stepped = select(eq(&bits, magnitude(x)), add(&bits, 1), sub(&bits, 1));
    let stays = or(ne(x, x), eq(&bits, infinity(ty)));
    select(stays, x, from_bits(ty, &select(ne(magnitude(x), 0), stepped, 1)))
}

/// An integer that orders floats as `total_cmp` does.
pub fn total_order_key(x: &Expr) -> Expr {
    let bits = to_bits(x).cast(signed(x.scalar()));
    select(is_negative(&bits), bit_xor(&bits, bits.scalar().range().1), bits)
}

/// The bits without the sign.
fn magnitude(x: &Expr) -> Expr {
    bit_and(to_bits(x), signed(x.scalar()).range().1)
}

fn infinity(ty: Scalar) -> Expr {
    to_bits(&Expr::float(ty, f64::INFINITY))
}

/// The bits of the least normal number: only the lowest bit of the exponent is set.
fn least_normal(ty: Scalar) -> Expr {
    bit_and(infinity(ty), neg(&infinity(ty)))
}
