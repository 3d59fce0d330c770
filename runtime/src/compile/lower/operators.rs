//! Operators and casts.

use super::methods::is_ordering;
use super::value::{Kind, Leaf, Value};
use super::{Flow, Lowering};
use crate::compile::input::{Callee, Hole, dim3_layout};
use crate::compile::ir::{self, BinaryOp, Init, Location, Message, Scalar, Stmt, StructKind, UnaryOp};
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
    let is_built_in = is_ordering(value) || value.stored_type() == Some(dim3_layout());
    matches!(value.kind(), Some(Kind::Named(_))) && !is_built_in
}

impl Lowering {
    fn overload(&self, hole: Option<HoleId>) -> Option<&'static Callee> {
        if let Hole::Callee(callee) = self.hole(hole?) { callee.as_ref() } else { None }
    }

    pub(super) fn unary(
        &mut self,
        at: Location,
        operator: &Operator,
        operand: &'static Expr,
        overload: Option<HoleId>,
    ) -> Flow {
        let operand = self.value(operand)?;
        self.at = at;
        if let Some(callee) = self.overload(overload) {
            return self.call_with(callee, vec![operand]);
        }
        Ok(self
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
        self.at = at;
        if matches!(op, BinaryOp::Eq | BinaryOp::Ne) && overload.is_none() && left.any(&is_users_type) {
            return self
                .refuse("this is named like a built-in number, but is of your own type: give its `let` that type");
        }
        if op.is_comparison() {
            return Ok(self.comparison(op, left, right, overload)?.into());
        }
        if let Some(callee) = self.overload(overload) {
            return self.call_with(callee, vec![left, right]);
        }
        let (left, right) = (self.scalar_of(&left)?, self.scalar_of(&right)?);
        Ok(self.arithmetic(op, left, right)?.into())
    }

    pub(super) fn arithmetic(&mut self, op: BinaryOp, left: ir::Expr, right: ir::Expr) -> Flow<ir::Expr> {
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
        let left = if ty.is_signed() { self.repeatable("dividend", left) } else { left };
        let right = self.repeatable("divisor", right);
        let differs = |side: &ir::Expr, value: i128| side.binary(BinaryOp::Ne, &ir::Expr::int(ty, value));
        let mut guards =
            Vec::from_iter(self.defer(differs(&right, 0), "the divisor".into(), vec![], Message::Text(by_zero))?);
        if ty.is_signed() {
            let fits = differs(&right, -1).binary(BinaryOp::Or, &differs(&left, ty.range().0));
            guards.extend(self.defer(fits, "the quotient".into(), vec![], Message::Text(overflow))?);
        }
        Ok(self.load(&Leaf { expr: left.binary(op, &right), guards }))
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
        self.at = at;
        match (self.overload(overload), &place) {
            (Some(callee), _) => {
                let place = self.borrow(place, true);
                return self.call_with(callee, vec![place, value]);
            }
            (None, Value::Leaf(leaf)) => {
                let (op, value) = (binary_op(operator), self.scalar_of(&value)?);
                // Behind the store's guard the load needs none, but a division's checks come before that guard.
                let old = if matches!(op, BinaryOp::Div | BinaryOp::Rem) { self.load(leaf) } else { leaf.expr.clone() };
                let new = self.arithmetic(op, old, value)?;
                self.store(&place, &new.into())?;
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
        let var = self.declare(if is_and { "both" } else { "either" }, Scalar::Bool.into(), Init::Value(left));
        self.kernel.variables[var.0].mutable = true;
        let flag = self.kernel.place(var);
        then.extend(right.map(|value| Stmt::Assign { place: flag.clone(), value }));
        self.emit(Stmt::If { condition: if is_and { flag.clone() } else { flag.not() }, then, otherwise: Vec::new() });
        Ok(flag)
    }

    pub(super) fn cast(&mut self, operand: &'static Expr, target: &TypeName) -> Flow {
        let (operand, Some(target)) = (self.value(operand)?, self.named_type(target)) else {
            return self.refuse("on the GPU `as` only makes numbers");
        };
        let number = match &operand {
            Value::Record(Kind::Named(layout), parts) if matches!(layout.kind, StructKind::Enum(_)) => &parts[0],
            _ => &operand,
        };
        Ok(self.scalar_of(number)?.cast(target).into())
    }
}
