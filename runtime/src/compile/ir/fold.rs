//! The constructors of arithmetic, which fold constants with Rust's meaning.

use super::{BinaryOp, Expr, ExprKind, Scalar, Type, UnaryOp};
use BinaryOp::*;

impl Expr {
    /// A constant of a float type, rounded from `value`.
    pub fn float(ty: Scalar, value: f64) -> Self {
        let word = match ty {
            Scalar::F16 => half::f16::from_f64(value).to_bits().into(),
            Scalar::Bf16 => half::bf16::from_f64(value).to_bits().into(),
            Scalar::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        Self::word(ty, word)
    }

    /// The value of a constant `f32` or `f64`.
    pub fn as_float(&self) -> Option<f64> {
        match self.ty().as_scalar()? {
            Scalar::F32 => Some(f32::from_bits(self.as_word()? as u32).into()),
            Scalar::F64 => Some(f64::from_bits(self.as_word()?)),
            _ => None,
        }
    }

    /// A constant `f16` or `bf16` as the `f32` in which the `half` crate computes with it.
    fn widened_half(&self) -> Option<Self> {
        let value = match (self.ty().as_scalar()?, self.as_word()? as u16) {
            (Scalar::F16, bits) => half::f16::from_bits(bits).to_f32(),
            (Scalar::Bf16, bits) => half::bf16::from_bits(bits).to_f32(),
            _ => return None,
        };
        Some(Self::word(Scalar::F32, value.to_bits().into()))
    }

    /// A constant `f32` or `f64`, rounded to the 16-bit type `ty`.
    fn narrowed_to_half(&self, ty: Scalar) -> Option<Self> {
        let single = f32::from_bits(self.as_word()? as u32);
        match (self.scalar(), ty) {
            (Scalar::F32, Scalar::F16) => Some(Self::word(ty, half::f16::from_f32(single).to_bits().into())),
            (Scalar::F32, Scalar::Bf16) => Some(Self::word(ty, half::bf16::from_f32(single).to_bits().into())),
            (Scalar::F64, Scalar::F16 | Scalar::Bf16) => Some(Self::float(ty, self.as_float()?)),
            _ => None,
        }
    }

    /// Whether this is a constant that overflowed while it was folded.
    pub fn is_wrapped(&self) -> bool {
        matches!(self.kind(), ExprKind::Const { wrapped: true, .. })
    }

    /// The constant `value`, marked as wrapped if it does not fit `ty` or if one of `sources` is wrapped.
    pub fn folded(ty: Scalar, value: i128, sources: &[&Expr]) -> Self {
        let word = ty.word(value);
        let wrapped = ty.integer(word) != value || sources.iter().any(|source| source.is_wrapped());
        Self::new(ty, ExprKind::Const { word, wrapped })
    }

    pub fn unary(&self, op: UnaryOp) -> Self {
        let ty = self.scalar();
        match (op, self.as_int(), self.kind()) {
            (UnaryOp::Hide, Some(_), _) => return self.clone(),
            (UnaryOp::Neg, Some(value), _) => return Self::folded(ty, -value, &[self]),
            (UnaryOp::Not, Some(value), _) => return Self::folded(ty, ty.range().0 + ty.range().1 - value, &[self]),
            (UnaryOp::Neg, _, ExprKind::Const { word, .. }) => return Self::word(ty, word ^ (1 << (ty.bits() - 1))),
            (UnaryOp::Not, _, ExprKind::Unary(UnaryOp::Not, inner)) => return inner.clone(),
            (UnaryOp::Not, _, ExprKind::Binary { op, left, right, .. })
                if op.is_comparison() && !left.scalar().is_float() =>
            {
                return left.binary(op.opposite(), right);
            }
            _ => {}
        }
        Self::new(ty, ExprKind::Unary(op, self.clone()))
    }

    pub fn not(&self) -> Self {
        self.unary(UnaryOp::Not)
    }

    pub fn binary(&self, op: BinaryOp, right: &Expr) -> Self {
        self.binary_with(op, right, false)
    }

    /// `exact` promises that the result fits its type, or that a shift's distance is below the width.
    pub fn binary_with(&self, op: BinaryOp, right: &Expr, exact: bool) -> Self {
        let ty = if op.is_comparison() { Scalar::Bool } else { self.scalar() };
        if let Some((left, right)) = self.widened_half().zip(right.widened_half()) {
            return left.binary(op, &right).cast(ty);
        }
        let folded = match (self.as_int(), right.as_int(), self.as_float(), right.as_float()) {
            (Some(a), Some(b), ..) => on_integers(op, ty, a, b).map(|value| Self::folded(ty, value, &[self, right])),
            (.., Some(a), Some(b)) => on_floats(op, ty, a, b),
            (a, b, ..) => match (op, a, b) {
                (Add | Sub | Shl | Shr | Or, _, Some(0)) | (Mul | Div | And, _, Some(1)) => Some(self.clone()),
                (And, Some(0), _) | (Or, Some(1), _) | (Mul, Some(0), _) => Some(self.clone()),
                (Add | Or, Some(0), _) | (Mul | And, Some(1), _) | (Mul, _, Some(0)) => Some(right.clone()),
                _ => None,
            },
        };
        folded
            .unwrap_or_else(|| Self::new(ty, ExprKind::Binary { op, left: self.clone(), right: right.clone(), exact }))
    }

    /// Whether all of `conditions` hold.
    pub fn all_of(conditions: &[Expr]) -> Self {
        chain(And, conditions, true)
    }

    /// Whether any of `conditions` holds.
    pub fn any_of(conditions: &[Expr]) -> Self {
        chain(Or, conditions, false)
    }

    pub fn cast(&self, to: impl Into<Type>) -> Self {
        let to = to.into();
        match (to.as_scalar(), self.as_int(), self.as_float()) {
            _ if to == *self.ty() => self.clone(),
            (Some(ty @ (Scalar::F16 | Scalar::Bf16)), ..) if self.as_word().is_some() => {
                let float = if self.as_float().is_some() { self.clone() } else { self.cast(Scalar::F32) };
                float.narrowed_to_half(ty).expect("a constant folds to an `f32`")
            }
            (Some(Scalar::F32), Some(value), _) => Self::float(Scalar::F32, (value as f32).into()),
            (Some(Scalar::F64), Some(value), _) => Self::float(Scalar::F64, value as f64),
            (Some(ty @ (Scalar::F32 | Scalar::F64)), _, Some(value)) => Self::float(ty, value),
            (Some(ty), Some(value), _) if ty.is_integer() => Self::folded(ty, ty.integer(ty.word(value)), &[self]),
            (Some(ty), _, Some(value)) if ty.is_integer() => {
                Self::int(ty, (value as i128).clamp(ty.range().0, ty.range().1))
            }
            _ => match self.widened_half().filter(|_| to != Scalar::Bool.into()) {
                Some(wide) => wide.cast(to),
                None => Self::new(to, ExprKind::Cast(self.clone())),
            },
        }
    }

    /// `if self { then } else { otherwise }`.
    pub fn select(&self, then: &Expr, otherwise: &Expr) -> Self {
        let is_flag = *then.ty() == Scalar::Bool.into();
        match self.as_bool() {
            Some(true) => then.clone(),
            Some(false) => otherwise.clone(),
            None if then == otherwise => then.clone(),
            None if is_flag && otherwise.as_bool() == Some(false) => self.binary(And, then),
            None if is_flag && then.as_bool() == Some(true) => self.binary(Or, otherwise),
            None => Self::new(
                then.ty().clone(),
                ExprKind::Select { condition: self.clone(), then: then.clone(), otherwise: otherwise.clone() },
            ),
        }
    }
}

/// Joins `conditions` with `op`. A long chain is split in halves, so that the expression stays shallow.
fn chain(op: BinaryOp, conditions: &[Expr], if_empty: bool) -> Expr {
    const LONGEST: usize = 16;
    if conditions.len() <= LONGEST {
        return conditions.iter().fold(Expr::bool(if_empty), |chain, condition| chain.binary(op, condition));
    }
    let (left, right) = conditions.split_at(conditions.len() / 2);
    chain(op, left, if_empty).binary(op, &chain(op, right, if_empty))
}

pub(super) fn on_integers(op: BinaryOp, ty: Scalar, a: i128, b: i128) -> Option<i128> {
    let distance = b as u32 % ty.bits();
    Some(match op {
        Add => a + b,
        Sub => a - b,
        // Two `u64`s can overflow even an `i128`; the low bits stay right, and the result still does not fit.
        Mul => a.wrapping_mul(b),
        Div => a.checked_div(b)?,
        Rem => a.checked_rem(b)?,
        RemEuclid => a.checked_rem_euclid(b)?,
        BitAnd | And => a & b,
        BitOr | Or => a | b,
        BitXor => a ^ b,
        Shl => a << distance,
        Shr => a >> distance,
        Min => a.min(b),
        Max => a.max(b),
        _ => compare(op, a, b)?.into(),
    })
}

/// An `f64` has more than twice the digits of an `f32`, so computing in `f64` and then rounding gives the `f32` result.
fn on_floats(op: BinaryOp, ty: Scalar, a: f64, b: f64) -> Option<Expr> {
    let value = match op {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        Div => a / b,
        Rem => a % b,
        _ => return compare(op, a, b).map(Expr::bool),
    };
    Some(Expr::float(ty, value))
}

fn compare<T: PartialOrd>(op: BinaryOp, a: T, b: T) -> Option<bool> {
    Some(match op {
        Eq => a == b,
        Ne => a != b,
        Lt => a < b,
        Le => a <= b,
        Gt => a > b,
        Ge => a >= b,
        _ => return None,
    })
}
