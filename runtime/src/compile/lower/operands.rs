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
        let mut held: Vec<Held> = Vec::new();
        for operand in operands {
            let value = self.value_in(operand, context(held.first().map(|first| &first.value)))?;
            held.push(self.memory.hold(value));
        }
        let mut values = held.into_iter().rev().map(|held| self.memory.release(held)).collect::<Flow<Vec<_>>>()?;
        values.reverse();
        Ok(values)
    }
}
