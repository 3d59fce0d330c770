//! Whether a loop may run for ever without anything that C++ counts as a side effect.
//!
//! C++ lets the compiler assume that such a loop ends, and NVRTC then runs the code after the loop unguarded. An empty
//! `asm volatile` in the loop forbids that assumption. The `asm` also keeps loads from moving out of the loop, so a
//! loop that plainly ends gets none.

use super::liveness::Usage;
use super::tidy::{is_empty, only};
use crate::compile::ir::BinaryOp::{self, *};
use crate::compile::ir::{Expr, ExprKind, Jump, Label, Stmt, UnaryOp, VarId, walk};
use rustc_hash::FxHashMap;

pub fn may_spin(label: Label, body: &[Stmt], usage: &Usage) -> bool {
    let goes_round = |stmt: &Stmt| Jump::Continue(label).occurs_in(std::slice::from_ref(stmt));
    let in_every_round = &body[..body.iter().position(goes_round).unwrap_or(body.len())];
    let waits = |stmt: &Stmt| matches!(stmt, Stmt::Native { native, .. } if native.effects.meeting.is_some() || native.effects.is_atomic);
    if in_every_round.iter().any(waits) {
        return false;
    }

    let mut writes: FxHashMap<VarId, usize> = FxHashMap::default();
    walk::statements(body, &mut |stmt| {
        let assigned = if let Stmt::Assign { place, .. } = stmt { place.as_var() } else { stmt.declared() };
        assigned.into_iter().for_each(|var| *writes.entry(var).or_default() += 1);
    });
    let changes = |node: &Expr| match node.kind() {
        ExprKind::Var(var, _) => writes.contains_key(var) || usage.is_borrowed(*var),
        ExprKind::Index { .. } | ExprKind::Faulted => true,
        _ => false,
    };
    let runs_out = |LoopTest { counter, test, limit }| {
        let Some(var) = counter.as_var().filter(|var| writes.get(var) == Some(&1) && !usage.is_borrowed(*var)) else {
            return false;
        };
        let steps = |stmt: &Stmt| matches!(stmt, Stmt::Assign { place, value } if place.as_var() == Some(var) && nears(value, var, test, &limit));
        counter.scalar().is_integer() && !limit.any(&mut |node| changes(node)) && in_every_round.iter().any(steps)
    };
    !in_every_round.iter().filter_map(|stmt| exit_condition(stmt, label)).flat_map(conditions_to_go_on).any(runs_out)
}

fn exit_condition(stmt: &Stmt, label: Label) -> Option<&Expr> {
    let Stmt::If { condition, then, otherwise } = stmt else { return None };
    (only(then).and_then(Jump::of) == Some(Jump::Break(label)) && is_empty(otherwise)).then_some(condition)
}

/// The comparison `test` of `counter` with `limit`, which holds while a loop goes on.
struct LoopTest {
    counter: Expr,
    test: BinaryOp,
    limit: Expr,
}

/// Comparisons that hold while `exit` does not. Each is listed both ways round, since either side may be the counter.
fn conditions_to_go_on(exit: &Expr) -> Vec<LoopTest> {
    let goes_on = exit.unary(UnaryOp::Not);
    let ExprKind::Binary { op, left, right, .. } = goes_on.kind() else { return Vec::new() };
    match op {
        And => [left, right].into_iter().flat_map(|side| conditions_to_go_on(&side.not())).collect(),
        Lt | Le | Gt | Ge => vec![
            LoopTest { counter: left.clone(), test: *op, limit: right.clone() },
            LoopTest { counter: right.clone(), test: op.mirrored(), limit: left.clone() },
        ],
        _ => Vec::new(),
    }
}

/// Whether assigning `next` to `counter` brings it closer to failing its `test` against `limit`, without wrapping.
fn nears(next: &Expr, counter: VarId, test: BinaryOp, limit: &Expr) -> bool {
    let ExprKind::Binary { op, left, right, exact } = without_sign_cast(next).kind() else { return false };
    let exact = *exact && left.scalar() == next.scalar();
    let Some(by) = right.as_int().filter(|_| without_sign_cast(left).as_var() == Some(counter)) else { return false };
    let stays_positive = limit.as_int().is_some_and(|limit| limit >= i128::from(test == Ge));
    match (op, test) {
        (Add, Lt) | (Sub, Gt) if by == 1 => true,
        (Add, Lt | Le) | (Sub, Gt | Ge) => by > 0 && exact,
        (Div, Gt | Ge) => by > 1 && stays_positive,
        (Shr, Gt | Ge) => (1..left.scalar().bits().into()).contains(&by) && stays_positive,
        _ => false,
    }
}

fn without_sign_cast(expr: &Expr) -> &Expr {
    match expr.kind() {
        ExprKind::Cast(inner) if inner.scalar().is_integer() && inner.scalar().size() == expr.scalar().size() => inner,
        _ => expr,
    }
}
