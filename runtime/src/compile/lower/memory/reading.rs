//! Reads the numbers, flags and parts that a value holds, also behind references.

use super::MemoryModel;
use crate::compile::ir::{Expr, StructKind};
use crate::compile::lower::value::{Leaf, RecordKind, Value};
use crate::compile::lower::{Flow, Stop};

/// The longest array that can be printed or passed as numbers, which happens element by element and without a loop.
pub const MOST_ELEMENTS: usize = 1024;

pub const NO_WHOLE_SLICES: &str = "on the GPU a slice cannot be compared or shown as a whole: write a loop";

impl MemoryModel {
    /// The number in `value`, also behind references.
    pub fn scalar_of(&mut self, value: &Value) -> Flow<Expr> {
        match self.peel(value.clone())? {
            Value::Leaf(leaf) if !leaf.is_array() => Ok(self.load(&leaf)),
            _ => self.refuse("on the GPU this works only on a number or a `bool`, and `Deref` is not followed"),
        }
    }

    /// As [`Self::scalar_of`], but an enum gives its integer.
    pub fn number_or_variant(&mut self, value: &Value) -> Flow<Expr> {
        match value {
            Value::Record(RecordKind::Named(layout), parts) if matches!(layout.kind, StructKind::Enum(_)) => {
                self.scalar_of(&parts[0])
            }
            _ => self.scalar_of(value),
        }
    }

    /// The number in `value`, as an expression that is cheap to repeat and never changes.
    pub fn frozen_number(&mut self, value: &Value) -> Flow<Expr> {
        let number = self.scalar_of(value)?;
        Ok(self.builder.frozen(number))
    }

    /// Every number in `value`, in order.
    pub fn scalars(&mut self, value: &Value) -> Flow<Vec<Expr>> {
        let parts = match self.comparable(value)? {
            Value::Record(_, parts) => parts,
            Value::Leaf(array) if array.is_array() && array.array_len() > MOST_ELEMENTS => {
                return self.refuse(format!(
                    "on the GPU this works on arrays of up to {MOST_ELEMENTS} elements: write a loop"
                ));
            }
            Value::Leaf(array) if array.is_array() => elements(&array),
            number => return Ok(vec![self.scalar_of(&number)?]),
        };
        self.builder.spend(parts.len())?;
        Ok(parts.iter().map(|part| self.scalars(part)).collect::<Flow<Vec<_>>>()?.concat())
    }

    /// The record, the array or the number behind all references.
    pub fn comparable(&mut self, value: &Value) -> Flow {
        match self.peel(value.clone())? {
            Value::Record(RecordKind::Option, parts) if parts.len() == 2 => {
                let is_some = self.scalar_of(&parts[0])?;
                Ok(Value::Record(RecordKind::Option, vec![parts[0].clone(), parts[1].guarded_by(&is_some)]))
            }
            value @ (Value::Record(..) | Value::Leaf(_)) => Ok(value),
            _ => self.refuse(NO_WHOLE_SLICES),
        }
    }

    /// The flag of an `Option`, also behind references.
    pub fn is_some(&mut self, option: &Value) -> Flow<Expr> {
        match self.peel(option.clone())? {
            Value::Record(RecordKind::Option, parts) if parts.len() == 2 => self.scalar_of(&parts[0]),
            Value::Record(RecordKind::Option, _) => Ok(Expr::bool(false)),
            _ => self.refuse("on the GPU a number does not convert into an `Option`: write `Some(..)`"),
        }
    }

    /// The two parts of a pair, or the flag and the payload of an `Option`.
    pub fn halves(&mut self, pair: &Value) -> Flow<(Value, Value)> {
        let pair = self.freeze(pair)?;
        let [first, second] = pair.parts() else { return Err(Stop::Diverged) };
        Ok((first.clone(), second.clone()))
    }
}

pub fn elements(array: &Leaf) -> Vec<Value> {
    (0..array.array_len()).map(|position| array.element(&Expr::usize(position))).collect()
}
