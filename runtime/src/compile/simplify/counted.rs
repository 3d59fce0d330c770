//! Recognises a `while` that only counts, such as `while j < end { ..; j += 32 }`.

use crate::compile::ir::BinaryOp::{self, *};
use crate::compile::ir::{DataFlow, Expr, ExprKind, Jump, Label, Space, Stmt, VarId, exit_test, walk};
use rustc_hash::FxHashSet;

/// Tells what has one value in all rounds of a loop.
pub struct Invariants<'a> {
    flow: &'a DataFlow,
    changing: FxHashSet<VarId>,
}

impl<'a> Invariants<'a> {
    pub fn of(flow: &'a DataFlow, body: &[Stmt]) -> Self {
        Self { flow, changing: &walk::assigned_variables(body) | &walk::declared_variables(body) }
    }

    pub fn hold(&self, expr: &Expr) -> bool {
        let mut loads_stay = true;
        expr.loads(&mut |place, _| {
            loads_stay &= matches!(place.space(), Space::ReadOnly | Space::Constant)
                || (place.space() == Space::Local && place.owner().is_some())
        });
        loads_stay && expr.variables().iter().all(|var| !self.changing.contains(var) && !self.flow.is_borrowed(*var))
    }
}

/// A `while` whose test compares a counter with a limit, and whose last statement steps the counter.
pub struct CountingWhile<'a> {
    /// What comes before the test, and does the same in each round.
    pub head: &'a [Stmt],
    pub counter: &'a Expr,
    /// The comparison of the counter with the limit that holds while the loop goes on.
    pub test: BinaryOp,
    pub limit: &'a Expr,
    /// What follows the test, up to the step.
    pub body: &'a [Stmt],
    /// `Add` or `Sub`.
    pub direction: BinaryOp,
    pub step: &'a Expr,
}

impl<'a> CountingWhile<'a> {
    pub fn of(flow: &DataFlow, label: Label, whole: &'a [Stmt]) -> Option<Self> {
        let position = whole.iter().position(|stmt| !matches!(stmt, Stmt::Line(_) | Stmt::Let(..) | Stmt::Check(_)))?;
        let (head, [exit, body @ .., Stmt::Assign { place: counter, value: next }]) = whole.split_at(position) else {
            return None;
        };
        let ExprKind::Binary { op: direction @ (Add | Sub), left, right: step, .. } = next.kind() else { return None };
        let (test, limit) = match exit_test(exit, label)?.kind() {
            ExprKind::Binary { op, left, right, .. } if op.is_comparison() && left == counter => (op.opposite(), right),
            ExprKind::Binary { op, left, right, .. } if op.is_comparison() && right == counter => {
                (op.mirrored().opposite(), left)
            }
            _ => return None,
        };
        let (var, invariants) = (counter.as_var()?, Invariants::of(flow, &whole[position..]));
        let only_steps = left == counter && !flow.is_borrowed(var) && !walk::assigned_variables(body).contains(&var);
        let stays = |stmt: &Stmt| {
            stmt.expressions().into_iter().all(|expr| invariants.hold(expr))
                && stmt.declared().is_none_or(|it| flow.is_fixed(it))
        };
        let counts = counter.scalar().is_integer() && only_steps && !Jump::Continue(label).occurs_in(body);
        (counts && head.iter().all(stays) && invariants.hold(limit) && invariants.hold(step)).then_some(Self {
            head,
            counter,
            test,
            limit,
            body,
            direction: *direction,
            step,
        })
    }
}
