//! The methods named `MODE_OPERATION`, such as `checked_add`. An operation says when it overflows, and a mode what
//! happens then.

use super::build::*;
use super::integers::{abs, pow};
use super::{Applied, Outcome};
use crate::compile::ir::{BinaryOp, Expr, Scalar};

pub const DIVIDE_BY_ZERO: &str = "attempt to divide by zero";
pub const REMAINDER_BY_ZERO: &str = "attempt to calculate the remainder with a divisor of zero";
const DIVIDE: &str = "attempt to divide with overflow";
const REMAINDER: &str = "attempt to calculate the remainder with overflow";
const ADD: &str = "attempt to add with overflow";
const SUBTRACT: &str = "attempt to subtract with overflow";
const MULTIPLY: &str = "attempt to multiply with overflow";
const NEGATE: &str = "attempt to negate with overflow";

pub struct Operation {
    /// The exact result, which may be evaluated only if `fits` holds.
    exact: Expr,
    wrapped: Expr,
    fits: Expr,
    saturated: Expr,
    /// Rust's message for the overflow.
    message: &'static str,
    /// The divisor of a division, and Rust's message for a zero divisor.
    divisor: Option<(Expr, &'static str)>,
}

type Mode = fn(Operation) -> Applied;
type Describe = fn(Scalar, &[Expr]) -> Option<Operation>;

pub const MODES: &[(&str, Mode)] = &[
    ("wrapping_", |op| op.giving(op.wrapped.clone())),
    ("saturating_", |op| op.giving(op.saturated.clone())),
    ("overflowing_", |op| op.giving(Outcome::Tuple(vec![op.wrapped.clone(), op.fits.not()]))),
    ("strict_", |op| op.giving(op.exact.clone()).requiring(op.fits, op.message)),
    ("checked_", |op| match op.divisor {
        Some((divisor, _)) => option(and(ne(divisor, 0), op.fits), op.exact),
        None => Outcome::Option { is_some: op.fits, value: op.wrapped }.into(),
    }),
];

pub const OPERATIONS: &[(&str, Describe)] = table! { ty:
    "add" | "add_signed" | "add_unsigned": (a, b) => sum(a, b);
    "sub" | "sub_signed" | "sub_unsigned": (a, b) => difference(a, b);
    "mul": (a, b) => Operation::new(mul(a, b), product_fits(a, b), ne(is_negative(a), is_negative(b)), MULTIPLY);
    "pow": (a, exponent) => power(a, exponent);
    "neg": (a) => {
        let fits = if ty.is_signed() { ne(a, ty.range().0) } else { eq(a, 0) };
        Operation::new(neg(a), fits, Expr::bool(!ty.is_signed()), NEGATE)
    };
    "abs": (a) => Operation::new(abs(a), is_negative(&abs(a)).not(), Expr::bool(false), NEGATE);
    "shl": (a, n) => shift(shl(a, n), n, "attempt to shift left with overflow");
    "shr": (a, n) => shift(shr(a, n), n, "attempt to shift right with overflow");
    "div": (a, b) => division(a, b, div(a, b), true);
    "rem": (a, b) => division(a, b, rem(a, b), false);
    "div_euclid": (a, b) => {
        let adjusted = select(gt(b, 0), sub(div(a, b), 1), add(div(a, b), 1));
        division(a, b, select(is_negative(&rem(a, b)), adjusted, div(a, b)), true)
    };
    "rem_euclid": (a, b) => division(a, b, if ty.is_signed() { a.binary(BinaryOp::RemEuclid, b) } else { rem(a, b) }, false);
};

pub fn apply(name: &str, ty: Scalar, arguments: &[Expr]) -> Option<Applied> {
    let (mode, operation) = MODES.iter().find_map(|(prefix, mode)| Some((mode, name.strip_prefix(prefix)?)))?;
    let (_, describe) = OPERATIONS.iter().find(|(listed, _)| *listed == operation)?;
    describe(ty, arguments).map(mode)
}

impl Operation {
    /// `downwards` tells whether an overflow passes the type's least value, and not its greatest.
    fn new(wrapped: Expr, fits: Expr, downwards: Expr, message: &'static str) -> Self {
        let ty = wrapped.scalar();
        let bound = select(downwards, Expr::int(ty, ty.range().0), ty.range().1);
        Self {
            exact: wrapped.clone(),
            saturated: select(&fits, &wrapped, bound),
            wrapped,
            fits,
            message,
            divisor: None,
        }
    }

    fn giving(&self, result: impl Into<Applied>) -> Applied {
        let applied = result.into();
        match &self.divisor {
            Some((divisor, message)) => applied.requiring(ne(divisor, 0), message),
            None => applied,
        }
    }
}

/// `b` may be signed where `a` is not, or the reverse. A sum fits if it moved from `a` in the direction of `b`.
fn sum(a: &Expr, b: &Expr) -> Operation {
    // The sum is signed if `b` is: cast to unsigned, a small `b` of either sign would have its whole type as its range.
    let ty = if b.scalar().is_signed() { b.scalar() } else { a.scalar() };
    let wrapped = add(a.cast(ty), b.cast(ty)).cast(a.scalar());
    let fits = if b.scalar().is_signed() { eq(lt(&wrapped, a), is_negative(b)) } else { ge(&wrapped, a) };
    Operation::new(wrapped, fits, is_negative(b), ADD)
}

fn difference(a: &Expr, b: &Expr) -> Operation {
    let wrapped = sub(a, b.cast(a.scalar()));
    if !a.scalar().is_signed() && !b.scalar().is_signed() {
        // Written with a comparison and a `max` of the operands, which the prover can reason about.
        let operation = Operation::new(wrapped, ge(a, b), Expr::bool(true), SUBTRACT);
        return Operation { saturated: sub(max(a, b), b), ..operation };
    }
    let fits = if b.scalar().is_signed() { eq(gt(&wrapped, a), is_negative(b)) } else { le(&wrapped, a) };
    Operation::new(wrapped, fits, is_negative(b).not(), SUBTRACT)
}

fn product_fits(a: &Expr, b: &Expr) -> Expr {
    let ty = a.scalar();
    match (ty, a.as_int().zip(b.as_int())) {
        (_, Some((a, b))) => {
            Expr::bool(a.checked_mul(b).is_some_and(|product| ty.integer(ty.word(product)) == product))
        }
        (Scalar::U64, _) => eq(provided("__umul64hi", &[a, b], ty), 0),
        (Scalar::I64, _) => eq(provided("__mul64hi", &[a, b], ty), shr(mul(a, b), 63)),
        _ => {
            let wide = if ty.is_signed() { Scalar::I64 } else { Scalar::U64 };
            eq(mul(a.cast(wide), b.cast(wide)), mul(a, b).cast(wide))
        }
    }
}

fn power(base: &Expr, exponent: &Expr) -> Operation {
    let downwards = and(is_negative(base), ne(bit_and(exponent, 1), 0));
    let limit = add(Expr::int(Scalar::U64, base.scalar().range().1), downwards.cast(Scalar::U64));
    let magnitude = as_unsigned(&abs(base)).cast(Scalar::U64);
    let body = "\
for (; base > 1 && exponent > 0; exponent--) {
    limit /= base;
    if (limit == 0) return false;
}
return true;";
    let fits = match (magnitude.as_word(), exponent.as_word(), limit.as_word()) {
        (Some(base), Some(exponent), Some(limit)) => {
            Expr::bool(base.checked_pow(exponent as u32).is_some_and(|power| power <= limit))
        }
        _ => helper("power_fits", &["base", "exponent", "limit"], &[&magnitude, exponent, &limit], Scalar::Bool, body),
    };
    Operation::new(pow(base, exponent), fits, downwards, MULTIPLY)
}

fn shift(wrapped: Expr, distance: &Expr, message: &'static str) -> Operation {
    let fits = lt(distance, i128::from(wrapped.scalar().bits()));
    Operation::new(wrapped, fits, Expr::bool(false), message)
}

/// `value` is the quotient or the remainder of `a` and `b`. It must not be evaluated for `MIN / -1`.
fn division(a: &Expr, b: &Expr, value: Expr, is_quotient: bool) -> Operation {
    let ty = a.scalar();
    let fits = if ty.is_signed() { or(ne(b, -1), ne(a, ty.range().0)) } else { Expr::bool(true) };
    let (wrapped, message, by_zero) =
        if is_quotient { (ty.range().0, DIVIDE, DIVIDE_BY_ZERO) } else { (0, REMAINDER, REMAINDER_BY_ZERO) };
    let operation = Operation::new(value, fits, Expr::bool(false), message);
    Operation {
        wrapped: select(&operation.fits, &operation.wrapped, wrapped),
        divisor: Some((b.clone(), by_zero)),
        ..operation
    }
}
