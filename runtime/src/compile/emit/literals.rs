//! Constants, written so that C reads back exactly their bits.

use super::expr::{C, Rank};
use super::text::braced;
use crate::compile::ir::{Scalar, Type};

pub fn literal(ty: Scalar, word: u64) -> C {
    let call = |text: String| C::new(text, Rank::Postfix, ty);
    match ty {
        Scalar::Bool => call((word != 0).to_string()),
        Scalar::F16 | Scalar::Bf16 => call(format!("{}::from_bits({word:#06x})", ty.c_name())),
        Scalar::F32 if !is_finite(ty, word) => call(format!("__uint_as_float({word:#x}u)")),
        Scalar::F64 if !is_finite(ty, word) => call(format!("__longlong_as_double((long long){word:#x}ull)")),
        Scalar::F32 => {
            let value = f32::from_bits(word as u32);
            let shortest = format!("{value:?}");
            // A compiler may round twice, through a double.
            let survives = shortest.parse::<f64>().is_ok_and(|wide| wide as f32 == value);
            number(if survives { format!("{shortest}f") } else { format!("{:?}f", f64::from(value)) }, ty)
        }
        Scalar::F64 => number(format!("{:?}", f64::from_bits(word)), ty),
        _ => integer(ty, ty.integer(word)),
    }
}

fn number(text: String, ty: Scalar) -> C {
    let rank = if text.starts_with('-') { Rank::Prefix } else { Rank::Postfix };
    C::new(text, rank, ty)
}

/// An integer literal, which is a plain `int` whenever the value fits an `int`.
fn integer(ty: Scalar, value: i128) -> C {
    // Large numbers that are mostly ones or mostly zeros are masks.
    let is_mask = value > 0xffff && ((value + 1).count_ones() == 1 || value.trailing_zeros() >= 16);
    let digits = if is_mask { format!("{value:#x}") } else { value.to_string() };
    match ty {
        // C reads a minus sign as an operator, on a number that would be too large.
        Scalar::I32 if value == ty.range().0 => C::new("(-2147483647 - 1)", Rank::Postfix, ty),
        Scalar::I64 if value == ty.range().0 => C::new("(-9223372036854775807ll - 1)", Rank::Postfix, ty),
        _ if value.abs() <= i32::MAX.into() => number(digits, Scalar::I32),
        Scalar::U32 => number(digits + "u", ty),
        Scalar::I64 => number(digits + "ll", ty),
        _ => C::new(format!("(size_t){digits}ull"), Rank::Prefix, ty),
    }
}

/// Whether C has a constant expression for the word.
fn is_finite(ty: Scalar, word: u64) -> bool {
    match ty {
        Scalar::F32 => f32::from_bits(word as u32).is_finite(),
        Scalar::F64 => f64::from_bits(word).is_finite(),
        _ => true,
    }
}

/// The C initialiser of a `ty` whose scalars are taken from `words`. `None` if one of them is an infinity or a NaN, or
/// if a struct has a field of no size.
pub fn initialiser(ty: &Type, words: &mut impl Iterator<Item = u64>) -> Option<String> {
    let parts: Vec<&Type> = match ty {
        Type::Array(element, len) => vec![element; *len],
        Type::Struct(layout) => {
            let fields: Vec<_> = layout.fields.iter().filter(|field| field.ty.size() > 0).collect();
            // The C struct leaves out a field of no size and may get a padding member, which would take a field's
            // value.
            if fields.len() < layout.fields.len() {
                return None;
            }
            fields.into_iter().map(|field| &field.ty).collect()
        }
        _ => {
            let (ty, word) = (ty.as_scalar()?, words.next()?);
            return is_finite(ty, word).then(|| literal(ty, word).text);
        }
    };
    Some(braced(&parts.into_iter().map(|part| initialiser(part, words)).collect::<Option<Vec<_>>>()?))
}

/// Writes a `ty`, whose scalars are taken from `words`, into `bytes` with the layout that it has in memory.
pub fn lay_out(ty: &Type, words: &mut impl Iterator<Item = u64>, bytes: &mut [u8]) {
    match ty {
        _ if ty.size() == 0 => {}
        Type::Array(element, len) => (0..*len).for_each(|i| lay_out(element, words, &mut bytes[i * element.size()..])),
        Type::Struct(layout) => {
            layout.fields.iter().for_each(|field| lay_out(&field.ty, words, &mut bytes[field.offset..]))
        }
        _ => bytes[..ty.size()].copy_from_slice(&words.next().unwrap_or(0).to_le_bytes()[..ty.size()]),
    }
}
