//! Parameters that a variant adds, and that the host computes from the others at each launch.

use super::fold::on_integers;
use super::{BinaryOp, Expr, ExprKind, Kernel, Scalar, Special, Type, UnaryOp};

/// What the host passes for an added parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Derived {
    /// The number of blocks along x that the user asked for.
    Blocks,
    /// The multiplier that stands for a division by this value.
    Multiplier(LaunchValue),
    /// The shift that goes with that multiplier.
    Shift(LaunchValue),
}

/// An integer that is the same in all threads of a launch, in a form that the host evaluates.
#[derive(Clone, Debug, PartialEq)]
pub struct LaunchValue {
    pub ty: Scalar,
    operation: Box<Operation>,
}

#[derive(Clone, Debug, PartialEq)]
enum Operation {
    Constant(i128),
    GridDim(usize),
    /// The bytes at `offset` in the parameter of this position, and further on by each of `elements`.
    Parameter {
        position: usize,
        offset: usize,
        elements: Vec<Element>,
    },
    Cast(LaunchValue),
    Binary(BinaryOp, LaunchValue, LaunchValue),
    Select([LaunchValue; 3]),
}

/// An element of an array in a parameter.
#[derive(Clone, Debug, PartialEq)]
struct Element {
    index: LaunchValue,
    len: usize,
    size: usize,
}

/// The numbers of one launch.
pub trait LaunchNumbers {
    fn grid(&self) -> [u32; 3];
    /// The word of the scalar that lies at `offset` in the parameter of this position.
    fn word(&self, position: usize, offset: usize, ty: Scalar) -> u64;
}

impl Derived {
    pub fn word(&self, launch: &impl LaunchNumbers) -> u64 {
        match self {
            Self::Blocks => launch.grid()[0].into(),
            Self::Multiplier(divisor) => multiplier(divisor.ty, divisor.evaluate(launch)),
            Self::Shift(divisor) => shift(divisor.ty, divisor.evaluate(launch)).into(),
        }
    }
}

impl LaunchValue {
    /// `closed` as a launch value, if it is one. It must be a [closed form](super::ClosedForms).
    pub fn of(closed: &Expr, kernel: &Kernel) -> Option<Self> {
        let (ty, of) = (closed.ty().as_scalar().filter(|ty| !ty.is_float())?, |expr| Self::of(expr, kernel));
        let constant = |value| Self { ty, operation: Operation::Constant(value).into() };
        let operation = match closed.kind() {
            ExprKind::Const { word, .. } => Operation::Constant(ty.integer(*word)),
            ExprKind::Special { register: Special::GridDim, axis } => Operation::GridDim(*axis),
            ExprKind::Var(..) | ExprKind::Index { .. } | ExprKind::Field { .. } => parameter(closed, kernel)?,
            ExprKind::Cast(operand) | ExprKind::Unary(UnaryOp::Hide, operand) => Operation::Cast(of(operand)?),
            ExprKind::Unary(UnaryOp::Neg, operand) => Operation::Binary(BinaryOp::Sub, constant(0), of(operand)?),
            ExprKind::Unary(UnaryOp::Not, operand) => {
                Operation::Binary(BinaryOp::Sub, constant(ty.range().0 + ty.range().1), of(operand)?)
            }
            ExprKind::Binary { op, left, right, .. } => Operation::Binary(*op, of(left)?, of(right)?),
            ExprKind::Select { condition, then, otherwise } => {
                Operation::Select([of(condition)?, of(then)?, of(otherwise)?])
            }
            _ => return None,
        };
        Some(Self { ty, operation: operation.into() })
    }

    /// The value that a thread computes. Where no thread could, as after a division by zero, it is some other number.
    pub fn evaluate(&self, launch: &impl LaunchNumbers) -> i128 {
        let value = match &*self.operation {
            Operation::Constant(value) => *value,
            Operation::GridDim(axis) => launch.grid()[*axis].into(),
            Operation::Parameter { position, offset, elements } => {
                let start = |it: &Element| it.index.evaluate(launch).clamp(0, it.len as i128 - 1) as usize * it.size;
                launch.word(*position, offset + elements.iter().map(start).sum::<usize>(), self.ty).into()
            }
            Operation::Cast(operand) => operand.evaluate(launch),
            Operation::Binary(op, left, right) => {
                on_integers(*op, left.ty, left.evaluate(launch), right.evaluate(launch)).unwrap_or(0)
            }
            Operation::Select([condition, then, otherwise]) => {
                if condition.evaluate(launch) != 0 { then } else { otherwise }.evaluate(launch)
            }
        };
        self.ty.integer(self.ty.word(value))
    }
}

fn parameter(mut place: &Expr, kernel: &Kernel) -> Option<Operation> {
    let (mut offset, mut elements) = (0, Vec::new());
    loop {
        place = match (place.kind(), place.operands().first().map(|outer| outer.ty())) {
            (ExprKind::Field { base, position }, Some(Type::Struct(layout))) => {
                offset += layout.fields[*position].offset;
                base
            }
            (ExprKind::Index { base, index }, Some(&Type::Array(_, len @ 1..))) => {
                elements.push(Element { index: LaunchValue::of(index, kernel)?, len, size: place.ty().size() });
                base
            }
            _ => break,
        };
    }
    let position = kernel.parameters.iter().position(|parameter| Some(parameter.var) == place.as_var())?;
    Some(Operation::Parameter { position, offset, elements })
}

/// The least `n` for which `2^n` is at least the magnitude of `divisor`.
fn ceiling_log(divisor: i128) -> u32 {
    divisor.unsigned_abs().next_power_of_two().ilog2()
}

/// The multiplier of Granlund and Montgomery's "Division by invariant integers using multiplication" (1994). It has one
/// bit more than `ty`, and that top bit is left out.
fn multiplier(ty: Scalar, divisor: i128) -> u64 {
    let magnitude = divisor.unsigned_abs().max(1);
    let excess = (1 << shift(ty, divisor)) % magnitude;
    let whole = if ty.is_signed() {
        (1 << (ty.bits() + shift(ty, divisor))) / magnitude
    } else {
        (excess << ty.bits()) / magnitude
    };
    ty.word(whole as i128 + 1)
}

fn shift(ty: Scalar, divisor: i128) -> u32 {
    ceiling_log(divisor).saturating_sub(ty.is_signed().into())
}
