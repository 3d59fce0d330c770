//! Evaluates expressions. An integer is its own value, a float is its bits, and a pointer is an address.

use super::memory::SINK;
use super::natives::by_multiplying;
use super::{Interpreter, Leave, undefined};
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::*;

impl Interpreter<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Result<i128, Leave> {
        let ty = expr.scalar();
        let number = match expr.kind() {
            ExprKind::Const { word, .. } => ty.integer(*word),
            ExprKind::Var(var, _) => {
                assert_eq!(self.kernel.variable(*var).ty, *expr.ty());
                let Some(value) = self.variables[var.0] else { return undefined(format!("{var:?} is unwritten")) };
                value
            }
            ExprKind::Special { register: Special::ThreadIdx, axis } => self.thread.thread[*axis].into(),
            ExprKind::Special { register: Special::BlockIdx, axis } => self.thread.block[*axis].into(),
            ExprKind::Special { register: Special::GridDim, axis: 0 } => {
                self.launch.grid[0].div_ceil(self.kernel.lanes).into()
            }
            ExprKind::Special { register: Special::GridDim, axis } => self.launch.grid[*axis].into(),
            ExprKind::Unary(UnaryOp::Hide, operand) => self.value(operand)?,
            ExprKind::Unary(UnaryOp::Neg, operand) => -self.value(operand)?,
            ExprKind::Unary(UnaryOp::Not, operand) if ty == Scalar::Bool => 1 - self.value(operand)?,
            ExprKind::Unary(UnaryOp::Not, operand) => !self.value(operand)?,
            ExprKind::Binary { op, left, right, exact } => self.binary(*op, left, right, *exact)?,
            ExprKind::Cast(operand) => self.value(operand)?,
            ExprKind::Select { condition, then, otherwise } => {
                assert_eq!(then.ty(), otherwise.ty());
                let taken = if self.value(condition)? != 0 { then } else { otherwise };
                self.value(taken)?
            }
            ExprKind::Native(native, arguments) if native.meaning.is_none() => {
                let values = arguments.iter().map(|argument| self.value(argument)).collect::<Result<Vec<_>, _>>()?;
                by_multiplying(&native.name, ty, &values)?
            }
            ExprKind::Native(native, arguments) => {
                let (word, unused) = (self.value(&arguments[0])? as u64, 64 - arguments[0].scalar().bits());
                match native.name.trim_end_matches("ll") {
                    "__popc" => word.count_ones().into(),
                    "__clz" => (word.leading_zeros() - unused).into(),
                    "__brev" => (word.reverse_bits() >> unused).into(),
                    other => unreachable!("the tests call no {other}"),
                }
            }
            ExprKind::Index { .. } | ExprKind::Field { .. } => {
                let address = self.address(expr)?;
                self.load(address, ty)?
            }
            ExprKind::Address(place) => self.address(place)?,
            ExprKind::Sink => SINK,
            ExprKind::Faulted => self.pending.is_some().into(),
        };
        Ok(if expr.is_pointer() { number } else { wrap(ty, number) })
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, exact: bool) -> Result<i128, Leave> {
        let (ty, a) = (left.scalar(), self.value(left)?);
        assert!(matches!(op, Shl | Shr) || left.ty() == right.ty());
        if (op == And && a == 0) || (op == Or && a != 0) {
            return Ok(a);
        }
        let b = self.value(right)?;
        if ty.is_float() {
            return Ok(on_floats(op, ty, a, b));
        }
        let distance = b.rem_euclid(ty.bits().into());
        let result = match op {
            Add => a + b,
            Sub => a - b,
            Mul => a.wrapping_mul(b),
            Div | Rem | RemEuclid if b == 0 || (b == -1 && a == ty.range().0) => {
                return undefined(format!("{a} / {b}"));
            }
            Div => a / b,
            Rem => a % b,
            RemEuclid => a.rem_euclid(b),
            BitAnd | And => a & b,
            BitOr | Or => a | b,
            BitXor => a ^ b,
            Shl => a << distance,
            Shr => a >> distance,
            Min => a.min(b),
            Max => a.max(b),
            _ => compare(op, a, b).into(),
        };
        let is_exact = if matches!(op, Shl | Shr) { distance == b } else { wrap(ty, result) == result };
        if exact && !is_exact { undefined(format!("{a} {op:?} {b} in {ty:?}")) } else { Ok(result) }
    }
}

pub(super) fn on_floats(op: BinaryOp, ty: Scalar, a: i128, b: i128) -> i128 {
    let [a, b] = [a, b].map(|bits| Expr::word(ty, bits as u64));
    a.binary(op, &b).as_word().expect("constants fold").into()
}

pub(super) fn wrap(ty: Scalar, value: i128) -> i128 {
    ty.integer(ty.word(value))
}

pub fn compare(test: BinaryOp, a: i128, b: i128) -> bool {
    match a.cmp(&b) {
        std::cmp::Ordering::Less => matches!(test, Lt | Le | Ne),
        std::cmp::Ordering::Equal => matches!(test, Le | Ge | Eq),
        std::cmp::Ordering::Greater => matches!(test, Gt | Ge | Ne),
    }
}
