//! Operators and casts.

use super::memory::MemoryModel;
use super::value::{Leaf, RecordKind, Value};
use super::{Flow, Lowering};
use crate::compile::ir::{self, BinaryOp, Init, Location, Message, Scalar, Stmt, UnaryOp};
use warpsmith_syntax::{Expr, HoleId, Operator, TypeName};

fn binary_op(operator: &Operator) -> BinaryOp {
    macro_rules! same_names {
        ($($name:ident)*) => {
            match operator {
                $(Operator::$name => BinaryOp::$name,)*
                Operator::Neg | Operator::Not => unreachable!("these take one operand"),
            }
        };
    }
    same_names!(Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr Eq Ne Lt Le Gt Ge)
}

/// Whether this is a struct or an enum that may have a `PartialEq` of its own.
fn is_users_type(value: &Value) -> bool {
    let is_data = matches!(value, Value::Leaf(_) | Value::Record(RecordKind::Named(_), _));
    let is_device_type = value.device_type().is_some_and(|ty| !ty.module.is_empty());
    is_device_type || (is_data && value.stored_type().is_some_and(|ty| !ty.users_types().is_empty()))
}

impl Lowering {
    /// Refuses an `operand` of a user's type that has no `overload` hole. The macros leave that hole out where the
    /// source text suggests a built-in number, so the type's `PartialEq` is unknown.
    pub(super) fn check_needs_no_overload(&self, operand: &Value, overload: Option<HoleId>) -> Flow<()> {
        if overload.is_none() && operand.any(&is_users_type) {
            return self
                .refuse("this is named like a built-in number, but is of your own type: give its `let` that type");
        }
        Ok(())
    }

    pub(super) fn unary(
        &mut self,
        at: Location,
        operator: &Operator,
        operand: &'static Expr,
        overload: Option<HoleId>,
    ) -> Flow {
        let operand = self.value(operand)?;
        self.memory.builder.at = at;
        if let Some(callee) = self.overload(overload)? {
            return self.call_with(&callee, vec![operand]);
        }
        Ok(self
            .memory
            .scalar_of(&operand)?
            .unary(if let Operator::Neg = operator { UnaryOp::Neg } else { UnaryOp::Not })
            .into())
    }

    pub(super) fn binary(
        &mut self,
        at: Location,
        operator: &Operator,
        operands: [&'static Expr; 2],
        overload: Option<HoleId>,
    ) -> Flow {
        let (op, [left, right]) = (binary_op(operator), self.pair(operands, None)?);
        self.memory.builder.at = at;
        if matches!(op, BinaryOp::Eq | BinaryOp::Ne) {
            self.check_needs_no_overload(&left, overload)?;
        }
        if op.is_comparison() {
            return Ok(self.comparison(op, left, right, overload)?.into());
        }
        if let Some(callee) = self.overload(overload)? {
            return self.call_with(&callee, vec![left, right]);
        }
        let (left, right) = (self.memory.scalar_of(&left)?, self.memory.scalar_of(&right)?);
        Ok(arithmetic(&mut self.memory, op, left, right)?.into())
    }

    pub(super) fn update(
        &mut self,
        at: Location,
        operator: &Operator,
        place: &'static Expr,
        value: &'static Expr,
        overload: Option<HoleId>,
    ) -> Flow {
        let (place, value) = self.value_then_place(place, value)?;
        self.memory.builder.at = at;
        match (self.overload(overload)?, &place) {
            (Some(callee), _) => {
                let place = self.memory.borrow(place, true);
                return self.call_with(&callee, vec![place, value]);
            }
            (None, Value::Leaf(leaf)) => {
                let (op, value) = (binary_op(operator), self.memory.scalar_of(&value)?);
                // The load is evaluated behind the store's guard, so it needs none of its own. A division is the
                // exception, since its checks read the value before that guard.
                let old = if matches!(op, BinaryOp::Div | BinaryOp::Rem) {
                    self.memory.load(leaf)
                } else {
                    leaf.expr.clone()
                };
                let new = arithmetic(&mut self.memory, op, old, value)?;
                self.memory.store(&place, &new.into())?;
            }
            _ => return self.refuse("on the GPU this works only on a number, or with a #[device] `impl`"),
        }
        Ok(Value::UNIT)
    }

    /// `left && right`, or `left || right`.
    pub(super) fn short_circuit(
        &mut self,
        left: ir::Expr,
        is_and: bool,
        right: impl FnOnce(&mut Self) -> Flow<ir::Expr>,
    ) -> Flow<ir::Expr> {
        if let Some(known) = left.as_bool() {
            return if known == is_and { right(self) } else { Ok(left) };
        }
        let (mut then, right) = self.nested(right)?;
        if let (true, Some(right)) = (then.is_empty(), &right) {
            return Ok(left.binary(if is_and { BinaryOp::And } else { BinaryOp::Or }, right));
        }
        let var =
            self.memory.builder.declare(if is_and { "both" } else { "either" }, Scalar::Bool.into(), Init::Value(left));
        self.memory.builder.set_mutable(var, true);
        let flag = self.memory.builder.place(var);
        then.extend(right.map(|value| Stmt::Assign { place: flag.clone(), value }));
        self.memory.builder.emit(Stmt::If {
            condition: if is_and { flag.clone() } else { flag.not() },
            then,
            otherwise: Vec::new(),
        });
        Ok(flag)
    }

    pub(super) fn cast(&mut self, operand: &'static Expr, target: &TypeName) -> Flow {
        let (operand, Some(target)) = (self.value(operand)?, self.frame.named_type(target)) else {
            return self.refuse("on the GPU `as` only makes numbers");
        };
        Ok(self.memory.number_or_variant(&operand)?.cast(target).into())
    }
}

fn arithmetic(memory: &mut MemoryModel, op: BinaryOp, left: ir::Expr, right: ir::Expr) -> Flow<ir::Expr> {
    let ty = left.scalar();
    if !matches!(op, BinaryOp::Div | BinaryOp::Rem)
        || !ty.is_integer()
        || right.as_int().is_some_and(|divisor| divisor > 0)
    {
        return Ok(left.binary(op, &right));
    }
    let (by_zero, overflow) = match op {
        BinaryOp::Div => ("attempt to divide by zero", "attempt to divide with overflow"),
        _ => (
            "attempt to calculate the remainder with a divisor of zero",
            "attempt to calculate the remainder with overflow",
        ),
    };
    let left = if ty.is_signed() { memory.builder.repeatable("dividend", left) } else { left };
    let right = memory.builder.repeatable("divisor", right);
    let differs = |side: &ir::Expr, value: i128| side.binary(BinaryOp::Ne, &ir::Expr::int(ty, value));
    let mut guards = Vec::from_iter(memory.builder.defer(
        differs(&right, 0),
        "the divisor".into(),
        vec![],
        Message::Text(by_zero),
    )?);
    if ty.is_signed() {
        let fits = differs(&right, -1).binary(BinaryOp::Or, &differs(&left, ty.range().0));
        guards.extend(memory.builder.defer(fits, "the quotient".into(), vec![], Message::Text(overflow))?);
    }
    Ok(memory.load(&Leaf { expr: left.binary(op, &right), guards }))
}
