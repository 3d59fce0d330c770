//! Evaluates operands in Rust's order, so that a later one cannot change the value of an earlier one.

use super::expr::scalar_type;
use super::memory::Held;
use super::value::Value;
use super::{Flow, Lowering};
use crate::compile::ir::Scalar;
use warpsmith_syntax::{Expr, NumberType};

impl Lowering {
    /// Evaluates operands from left to right.
    pub(super) fn in_order(&mut self, operands: impl IntoIterator<Item = &'static Expr>) -> Flow<Vec<Value>> {
        self.in_order_with(operands, |_| None)
    }

    /// Evaluates two operands of one type. A literal without a type takes the other operand's type, or else `context`.
    pub(super) fn pair(&mut self, [left, right]: [&'static Expr; 2], context: Option<Scalar>) -> Flow<[Value; 2]> {
        let is_swapped = matches!(left, Expr::Number { ty: NumberType::Context, .. });
        let operands = if is_swapped { [right, left] } else { [left, right] };
        let values = self.in_order_with(operands, |first| first.and_then(scalar_type).or(context))?;
        Ok([0, 1].map(|side| values[side ^ usize::from(is_swapped)].clone()))
    }

    /// Evaluates operands from left to right. `context` gets the first operand's value, and gives the type for literals
    /// that have none.
    pub(super) fn in_order_with(
        &mut self,
        operands: impl IntoIterator<Item = &'static Expr>,
        context: impl Fn(Option<&Value>) -> Option<Scalar>,
    ) -> Flow<Vec<Value>> {
        self.in_order_by(operands, |this, operand, first| this.value_in(operand, context(first)))
    }

    /// Evaluates operands from left to right, and makes a tuple of each array literal. The prover follows the numbers
    /// of a tuple, but not those of an array.
    pub(super) fn in_order_as_lists(&mut self, operands: &'static [Expr]) -> Flow<Vec<Value>> {
        self.in_order_by(operands, |this, operand, _| match operand {
            Expr::Array(numbers) => this.in_order_with(numbers, |_| Some(Scalar::U64)).map(Value::tuple),
            _ => this.value(operand),
        })
    }

    fn in_order_by(
        &mut self,
        operands: impl IntoIterator<Item = &'static Expr>,
        evaluate: impl Fn(&mut Self, &'static Expr, Option<&Value>) -> Flow,
    ) -> Flow<Vec<Value>> {
        let mut held: Vec<Held> = Vec::new();
        for operand in operands {
            let value = evaluate(self, operand, held.first().map(|first| &first.value))?;
            held.push(self.memory.hold(value));
        }
        let mut values = held.into_iter().rev().map(|held| self.memory.release(held)).collect::<Flow<Vec<_>>>()?;
        values.reverse();
        Ok(values)
    }
}
