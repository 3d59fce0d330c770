//! The methods of integers that count and move bits.

use super::NumberRow;
use super::build::*;
use super::conversions::{from_bytes, to_bytes};
use crate::compile::ir::{BitOp, Code, Effects, Expr, Native, Scalar};

pub const ROWS: &[NumberRow] = table! { ty:
    "count_ones": (a) => count_ones(a);
    "count_zeros": (a) => count_ones(&a.not());
    "leading_zeros": (a) => leading_zeros(a);
    "leading_ones": (a) => leading_zeros(&a.not());
    "trailing_zeros": (a) => trailing_zeros(a);
    "trailing_ones": (a) => trailing_zeros(&a.not());
    "rotate_left": (a, n) => rotate(a, n, true);
    "rotate_right": (a, n) => rotate(a, n, false);
    "unbounded_shl": (a, n) => select(lt(n, i128::from(ty.bits())), shl(a, n), 0);
    "unbounded_shr": (a, n) => select(lt(n, i128::from(ty.bits())), shr(a, n), neg(&is_negative(a).cast(ty)));
    "reverse_bits": (a) => reverse_bits(a);
    "swap_bytes" | "to_be" | "from_be": (a) => from_bytes(ty, to_bytes(a).iter().rev())?;
    "to_le" | "from_le": (a) => a.clone();
    "cast_signed": (a) => a.cast(signed(ty));
    "cast_unsigned": (a) => as_unsigned(a);
};

/// Calls CUDA's function for `op` on the bits of `a`, padded with zeros to 32 or 64. Also gives the number of padding
/// bits.
fn on_word(op: BitOp, a: &Expr) -> (Expr, i128) {
    let (word, suffix) = if a.scalar().size() == 8 { (Scalar::U64, "ll") } else { (Scalar::U32, "") };
    let (name, result) = match op {
        BitOp::CountOnes => ("__popc", Scalar::U32),
        BitOp::LeadingZeros => ("__clz", Scalar::U32),
        BitOp::Reverse => ("__brev", word),
    };
    let native =
        Native::new(&format!("{name}{suffix}"), &[("x", word.into())], Some(result), Effects::NONE, Code::Provided);
    let call = Expr::native(Native { meaning: Some(op), ..native }.into(), vec![as_unsigned(a).cast(word)]);
    (call, (word.bits() - a.scalar().bits()).into())
}

fn rotate(a: &Expr, distance: &Expr, is_left: bool) -> Expr {
    let (ty, bits) = (a.scalar(), as_unsigned(a));
    if ty.size() == 4 && distance.as_word().is_none() {
        let name = if is_left { "__funnelshift_l" } else { "__funnelshift_r" };
        return provided(name, &[&bits, &bits, distance], Scalar::U32).cast(ty);
    }
    // A shift takes its distance modulo the width.
    let back = sub(Expr::int(distance.scalar(), ty.bits().into()), bit_and(distance, i128::from(ty.bits() - 1)));
    let (left, right) = if is_left { (distance, &back) } else { (&back, distance) };
    bit_or(shl(&bits, left), shr(&bits, right)).cast(ty)
}

fn count_ones(a: &Expr) -> Expr {
    match a.as_word() {
        Some(word) => Expr::int(Scalar::U32, word.count_ones().into()),
        None => on_word(BitOp::CountOnes, a).0,
    }
}

pub fn leading_zeros(a: &Expr) -> Expr {
    if let Some(word) = a.as_word() {
        return Expr::int(Scalar::U32, (word.leading_zeros() + a.scalar().bits() - 64).into());
    }
    let (zeros, padding) = on_word(BitOp::LeadingZeros, a);
    sub(zeros, padding)
}

fn trailing_zeros(a: &Expr) -> Expr {
    leading_zeros(&reverse_bits(a))
}

fn reverse_bits(a: &Expr) -> Expr {
    let ty = a.scalar();
    if let Some(word) = a.as_word() {
        return Expr::word(ty, word.reverse_bits() >> (64 - ty.bits()));
    }
    let (reversed, padding) = on_word(BitOp::Reverse, a);
    shr(reversed, padding).cast(ty)
}
