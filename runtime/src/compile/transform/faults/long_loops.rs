//! Lets a loop that may run very long test for faults now and then, and not in each round.

use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::{Expr, ExprKind, For, Init, Jump, Kernel, Scalar, Space, Stmt, Unroll, VarId};

/// How many rounds pass between two tests for a fault.
const ROUNDS: i128 = 4096;

/// Whether each round loads another element of a slice with no check, so that there are no more rounds than elements.
/// Only a stride of 0 could make that untrue, and then the counter's 32 bits are the bound.
///
/// A faulted thread runs such a loop to its end, which takes no longer than it would have without the fault.
pub fn is_paced_by_memory(counted: &For) -> bool {
    fn follows(index: &Expr, counters: &[VarId]) -> bool {
        let follows_beside = |a, b: &Expr| follows(a, counters) && !counters.iter().any(|var| b.mentions(*var));
        match index.kind() {
            ExprKind::Cast(operand) | ExprKind::Unary(_, operand) => {
                index.ty().size() >= 4 && follows(operand, counters)
            }
            ExprKind::Binary { op: Add | Mul, left, right, .. } => {
                follows_beside(left, right) || follows_beside(right, left)
            }
            _ => index.as_var().is_some_and(|var| counters.contains(&var)),
        }
    }
    let (mut counters, mut is_paced) = (vec![counted.counter], false);
    for stmt in counted.body.iter().take_while(|stmt| !stmt.any(&mut |inner| Jump::of(inner).is_some())) {
        stmt.loads(&mut |place, is_sure| {
            let element = place.pointee().filter(|it| is_sure && matches!(it.space(), Space::Global | Space::ReadOnly));
            is_paced |= element.is_some_and(|element| follows(element.operands()[1], &counters));
        });
        if let Stmt::Let(var, Init::Value(value)) = stmt {
            counters.extend(follows(value, &counters).then_some(*var));
        }
    }
    is_paced && counted.first.ty().size() <= 4
}

/// How far the counter moves in one strip of [`ROUNDS`] rounds, if the loop can be cut into strips.
pub fn strip_length(counted: &For) -> Option<Expr> {
    let ty = counted.first.scalar();
    let length = counted.step.as_int()?.checked_mul(ROUNDS).filter(|length| *length <= ty.range().1)?;
    (counted.test == Lt && counted.unroll != Unroll::Fully).then(|| Expr::int(ty, length))
}

/// Cuts a loop without a `break` into strips of `length`, so that a faulted thread can stop after each. Within a strip no
/// branch keeps the loads from overlapping.
pub fn in_strips(kernel: &mut Kernel, counted: For, length: Expr) -> For {
    let ty = counted.first.scalar();
    let (start, end) = (kernel.add_local("strip", ty, false), kernel.add_local("strip_end", ty, false));
    let (first, limit) = (kernel.place(start), counted.limit.clone());
    let left = limit.cast(ty.unsigned()).binary(Sub, &first.cast(ty.unsigned()));
    let is_full = left.binary(Gt, &length.cast(ty.unsigned()));
    let ends = Stmt::Let(end, Init::Value(is_full.select(&first.binary_with(Add, &length, true), &limit)));
    let whole_first = counted.first.clone();
    let strip = Stmt::For(For { first, limit: kernel.place(end), ..counted });
    For { body: vec![ends, strip], ..For::new(kernel.new_label(), start, whole_first, Lt, limit, length) }
}

/// Gives the declaration of a round counter, and the statements for the loop's body that look for another thread's
/// fault once in [`ROUNDS`] rounds.
pub fn polling(kernel: &mut Kernel) -> (Stmt, [Stmt; 2]) {
    let var = kernel.add_local("rounds", Scalar::U32, true);
    let (rounds, number) = (kernel.place(var), |value| Expr::int(Scalar::U32, value));
    let count = Stmt::Assign { place: rounds.clone(), value: rounds.binary(Add, &number(1)) };
    let condition = rounds.binary(Rem, &number(ROUNDS)).binary(Eq, &number(0));
    let look = Stmt::If { condition, then: vec![Stmt::StopIfAnotherFaulted], otherwise: Vec::new() };
    (Stmt::Let(var, Init::Value(number(0))), [count, look])
}
