//! Conversions between the number types and to their bytes, and the methods of `bool`.

use super::build::*;
use super::{Applied, NumberRow, Outcome};
use crate::compile::ir::{Expr, Scalar};

pub const ROWS: &[NumberRow] = table! { ty:
    "from_f32" | "from_f32_const" | "from_f64": (a) => a.cast(ty);
    "from_i32" | "from_i64" | "from_u32" | "from_u64" | "from_usize": (a) => a.cast(ty);
    "to_f32" | "to_f32_const": (a) => a.cast(Scalar::F32);
    "to_f64" | "to_f64_const": (a) => a.cast(Scalar::F64);
    "to_i32": (a) => a.cast(Scalar::I32);
    "to_i64": (a) => a.cast(Scalar::I64);
    "to_u32": (a) => a.cast(Scalar::U32);
    "to_u64" | "to_usize": (a) => a.cast(Scalar::U64);
    "to_bits": (a) => to_bits(a);
    "from_bits": (bits) => from_bits(ty, bits);
    "to_le_bytes" | "to_ne_bytes": (a) => Outcome::Array(to_bytes(a));
    "to_be_bytes": (a) => Outcome::Array(to_bytes(a).into_iter().rev().collect());
    "from_le_bytes" | "from_ne_bytes": (bytes @ ..) => from_bytes(ty, bytes.iter())?;
    "from_be_bytes": (bytes @ ..) => from_bytes(ty, bytes.iter().rev())?;
};

pub const BOOL: &[NumberRow] = table! { ty:
    "min": (a, b) => and(a, b);
    "max": (a, b) => or(a, b);
    "clamp": (a, low, high) => Applied::from(and(or(a, low), high)).requiring(le(low, high), "min > max");
};

pub fn to_bits(a: &Expr) -> Expr {
    let bits = a.scalar().unsigned();
    match (a.scalar(), a.as_word()) {
        (Scalar::F16 | Scalar::Bf16 | Scalar::F32 | Scalar::F64, Some(word)) => Expr::word(bits, word),
        (Scalar::F16 | Scalar::Bf16, _) => helper("to_bits", &["x"], &[a], bits, "return x.bits;"),
        (Scalar::F32, _) => provided("__float_as_uint", &[a], bits),
        (Scalar::F64, _) => provided("__double_as_longlong", &[a], bits),
        _ => a.cast(bits),
    }
}

pub fn from_bits(ty: Scalar, bits: &Expr) -> Expr {
    match (ty, bits.as_word()) {
        (_, Some(word)) => Expr::word(ty, word),
        (Scalar::F16 | Scalar::Bf16, _) => provided(&format!("{}::from_bits", ty.c_name()), &[bits], ty),
        (Scalar::F32, _) => provided("__uint_as_float", &[bits], ty),
        (Scalar::F64, _) => provided("__longlong_as_double", &[&bits.cast(Scalar::I64)], ty),
        _ => bits.cast(ty),
    }
}

/// The bytes of `a`, the lowest first.
pub fn to_bytes(a: &Expr) -> Vec<Expr> {
    let bits = to_bits(a);
    (0..a.scalar().size() as i128).map(|position| shr(&bits, 8 * position).cast(Scalar::U8)).collect()
}

pub fn from_bytes<'a>(ty: Scalar, lowest_first: impl ExactSizeIterator<Item = &'a Expr>) -> Option<Expr> {
    if lowest_first.len() != ty.size() {
        return None;
    }
    let shifted =
        (0..).zip(lowest_first).map(|(position, byte): (i128, _)| shl(byte.cast(ty.unsigned()), 8 * position));
    Some(from_bits(ty, &shifted.reduce(bit_or)?))
}
