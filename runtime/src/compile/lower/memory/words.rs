//! Hands a whole value to CUDA C that moves one number, such as a shuffle, by calling it for each word of the value.

use super::MemoryModel;
use crate::compile::input::RustType;
use crate::compile::ir::BinaryOp::{BitOr, Ne, Shl, Shr};
use crate::compile::ir::{Expr, Native, Scalar, Type};
use crate::compile::lower::Flow;
use crate::compile::lower::value::{RecordKind, Value};
use crate::compile::numbers::{from_bits, to_bits};

const WORD_BITS: usize = 32;

/// Where a scalar of the value travels.
enum Seat {
    Alone {
        word: usize,
    },
    /// The scalar is narrower than a word, and shares one.
    Packed {
        word: usize,
        shift: usize,
        ty: Scalar,
    },
}

impl MemoryModel {
    /// Gives the value of the type `ty` whose words `native` makes from those of the last argument but one.
    pub fn call_on_each_word(&mut self, ty: &Type, native: impl Fn(Scalar) -> Native, arguments: &[Value]) -> Flow {
        if let Some(scalar) = ty.as_scalar() {
            let arguments = self.native_arguments(arguments)?;
            return Ok(self.call_native(native(scalar), arguments));
        }
        let [before @ .., value, last] = arguments else { unreachable!("the built-in takes a value and an operand") };
        let (before, last) = (self.frozen_scalars(&Value::tuple(before.to_vec()))?, self.frozen_number(last)?);
        let (words, seats) = packed(self.frozen_scalars(value)?);
        let mut moved = Vec::new();
        for word in words {
            let result = self.call_native(native(word.scalar()), [&before[..], &[word, last.clone()]].concat());
            moved.push(self.scalar_of(&result)?);
        }
        self.value_of_scalars(ty, &mut seats.iter().map(|seat| seat.take_from(&moved)))
    }

    fn frozen_scalars(&mut self, value: &Value) -> Flow<Vec<Expr>> {
        Ok(self.scalars(value)?.into_iter().map(|scalar| self.builder.frozen(scalar)).collect())
    }

    fn value_of_scalars(&mut self, ty: &Type, scalars: &mut impl Iterator<Item = Expr>) -> Flow {
        match ty {
            Type::Struct(layout) => {
                let fields = layout.fields.iter().map(|field| self.value_of_scalars(&field.ty, scalars));
                Ok(Value::Record(RecordKind::of(layout), fields.collect::<Flow<_>>()?))
            }
            Type::Array(_, 0) => self.zero(&RustType::Data(ty.clone())),
            Type::Array(element, len) => {
                let elements = (0..*len).map(|_| self.value_of_scalars(element, scalars)).collect::<Flow<Vec<_>>>()?;
                self.array(&elements)
            }
            _ => Ok(scalars.next().expect("the value that was taken apart has this type").into()),
        }
    }
}

/// The words that hold `scalars`, and the seat of each scalar.
fn packed(scalars: Vec<Expr>) -> (Vec<Expr>, Vec<Seat>) {
    let (mut words, mut seats) = (Vec::new(), Vec::new());
    let (mut open, mut used) = (0, WORD_BITS);
    for scalar in scalars {
        let (ty, bits) = (scalar.scalar(), 8 * scalar.scalar().size());
        if bits >= WORD_BITS {
            seats.push(Seat::Alone { word: words.len() });
            words.push(scalar);
            continue;
        }
        let widened = to_bits(&scalar).cast(Scalar::U32);
        if used + bits > WORD_BITS {
            (open, used) = (words.len(), 0);
            words.push(widened);
        } else {
            words[open] = words[open].binary(BitOr, &widened.binary(Shl, &Expr::word(Scalar::U32, used as u64)));
        }
        seats.push(Seat::Packed { word: open, shift: used, ty });
        used += bits;
    }
    (words, seats)
}

impl Seat {
    fn take_from(&self, words: &[Expr]) -> Expr {
        match *self {
            Self::Alone { word } => words[word].clone(),
            Self::Packed { word, shift, ty } => {
                let shifted = words[word].binary(Shr, &Expr::word(Scalar::U32, shift as u64));
                match ty {
                    Scalar::Bool => shifted.cast(Scalar::U8).binary(Ne, &Expr::word(Scalar::U8, 0)),
                    _ => from_bits(ty, &shifted.cast(ty.unsigned())),
                }
            }
        }
    }
}
