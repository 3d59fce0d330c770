//! The methods that give an `Ordering`, and those that it has.

use super::MethodRow;
use crate::compile::input::ordering_layout;
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{BinaryOp, Expr, Scalar, Type};
use crate::compile::lower::value::{RecordKind, Value};
use crate::compile::lower::{Flow, Lowering};
use crate::compile::numbers::total_order_key;

/// The methods of `Ordering`. Each gets its receiver as -1, 0 or 1.
pub const ROWS: &[MethodRow<Expr>] = &[
    ("is_lt", |_, sign, _| Ok(is(&sign, Lt).into())),
    ("is_le", |_, sign, _| Ok(is(&sign, Le).into())),
    ("is_eq", |_, sign, _| Ok(is(&sign, Eq).into())),
    ("is_ne", |_, sign, _| Ok(is(&sign, Ne).into())),
    ("is_ge", |_, sign, _| Ok(is(&sign, Ge).into())),
    ("is_gt", |_, sign, _| Ok(is(&sign, Gt).into())),
    ("min", |this, sign, arguments| Ok(ordering(sign.binary(Min, &this.sign_of(&arguments[0])?)))),
    ("max", |this, sign, arguments| Ok(ordering(sign.binary(Max, &this.sign_of(&arguments[0])?)))),
    ("reverse", |_, sign, _| Ok(ordering(Expr::int(Scalar::I8, 0).binary(Sub, &sign)))),
    ("then", |this, sign, arguments| this.branch(is(&sign, Eq), |_| Ok(arguments[0].clone()), |_| Ok(ordering(sign)))),
    ("then_with", |this, sign, arguments| {
        this.branch(is(&sign, Eq), |this| this.invoke(&arguments[0], Vec::new()), |_| Ok(ordering(sign)))
    }),
];

pub const COMPARISONS: &[MethodRow<Value>] = &[
    ("cmp", |this, left, arguments| this.compare(left, arguments[0].clone()).map(ordering)),
    ("partial_cmp", |this, left, arguments| {
        let [left, right] = operands(this, left, arguments[0].clone())?;
        let sign = this.compare(left.clone(), right.clone())?;
        let is_equal = this.equal(&left, &right)?;
        Ok(Value::option(is(&sign, Ne).binary(Or, &is_equal), ordering(sign)))
    }),
    ("total_cmp", |this, left, arguments| {
        let [left, right] = operands(this, left, arguments[0].clone())?;
        let [left, right] =
            [this.memory.scalar_of(&left)?, this.memory.scalar_of(&right)?].map(|side| total_order_key(&side));
        this.compare(left.into(), right.into()).map(ordering)
    }),
];

fn operands(this: &mut Lowering, left: Value, right: Value) -> Flow<[Value; 2]> {
    let (left, right) = (this.memory.peel(left)?, this.memory.peel(right)?);
    Ok([this.memory.settled(left)?, this.memory.settled(right)?])
}

fn ordering(sign: Expr) -> Value {
    let Type::Struct(layout) = ordering_layout() else { unreachable!("an enum is a struct of its number") };
    Value::Record(RecordKind::Named(layout), vec![sign.into()])
}

pub fn is_ordering(value: &Value) -> bool {
    matches!(value, Value::Record(RecordKind::Named(_), _)) && value.stored_type() == Some(ordering_layout())
}

/// `sign op 0`.
pub fn is(sign: &Expr, op: BinaryOp) -> Expr {
    sign.binary(op, &Expr::int(Scalar::I8, 0))
}

impl Lowering {
    /// The number of an `Ordering`, frozen.
    pub(super) fn sign_of(&mut self, ordering: &Value) -> Flow<Expr> {
        let sign = self.memory.scalars(ordering)?.remove(0);
        Ok(self.memory.builder.frozen(sign))
    }

    /// Compares two values to -1, 0 or 1. Two values that have no order, such as NaNs, give 0.
    fn compare(&mut self, left: Value, right: Value) -> Flow<Expr> {
        let [left, right] = operands(self, left, right)?;
        let is_less = self.comparison(Lt, left.clone(), right.clone(), None)?;
        let is_greater = self.comparison(Gt, left, right, None)?;
        Ok(self
            .memory
            .builder
            .frozen_as("order", is_less.select(&Expr::int(Scalar::I8, -1), &is_greater.cast(Scalar::I8))))
    }
}
