//! Lets a loop that may run very long test for faults now and then, and not in each round.

use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{Expr, For, Init, Kernel, Label, Scalar, Space, Stmt, Unroll, VarId, Variable};

/// How many rounds pass between two tests for a fault.
const ROUNDS: i128 = 4096;

pub fn new_variable(kernel: &mut Kernel, name: &str, ty: Scalar, mutable: bool) -> VarId {
    kernel.add_variable(Variable { name: name.into(), ty: ty.into(), space: Space::Local, mutable })
}

/// How far the counter moves in one strip of [`ROUNDS`] rounds, if the loop can be cut into strips.
pub fn strip_length(counted: &For) -> Option<Expr> {
    let ty = counted.first.scalar();
    let length = counted.step.as_int()?.checked_mul(ROUNDS).filter(|length| *length <= ty.range().1)?;
    (counted.test == Lt && counted.unroll != Unroll::Fully).then(|| Expr::int(ty, length))
}

/// Cuts a loop without a `break` into strips of `length`, and stops a faulted thread after each. Within a strip no
/// branch keeps the loads from overlapping.
pub fn in_strips(kernel: &mut Kernel, counted: For, length: Expr, label: Label) -> Stmt {
    let ty = counted.first.scalar();
    let (start, end) = (new_variable(kernel, "strip", ty, false), new_variable(kernel, "strip_end", ty, false));
    let (first, limit) = (kernel.place(start), counted.limit.clone());
    let left = limit.cast(ty.unsigned()).binary(Sub, &first.cast(ty.unsigned()));
    let is_full = left.binary(Gt, &length.cast(ty.unsigned()));
    let ends = Stmt::Let(end, Init::Value(is_full.select(&first.binary_with(Add, &length, true), &limit)));
    let whole_first = counted.first.clone();
    let strip = Stmt::For(For { first, limit: kernel.place(end), ..counted });
    let body = vec![ends, strip, Stmt::StopIfFaulted];
    Stmt::For(For { body, ..For::new(label, start, whole_first, Lt, limit, length) })
}

/// Gives the declaration of a round counter, and the statements for the loop's body that look for another thread's
/// fault once in [`ROUNDS`] rounds.
pub fn polling(kernel: &mut Kernel) -> (Stmt, [Stmt; 2]) {
    let var = new_variable(kernel, "rounds", Scalar::U32, true);
    let (rounds, number) = (kernel.place(var), |value| Expr::int(Scalar::U32, value));
    let count = Stmt::Assign { place: rounds.clone(), value: rounds.binary(Add, &number(1)) };
    let condition = rounds.binary(Rem, &number(ROUNDS)).binary(Eq, &number(0));
    let look = Stmt::If { condition, then: vec![Stmt::StopIfAnotherFaulted], otherwise: Vec::new() };
    (Stmt::Let(var, Init::Value(number(0))), [count, look])
}
