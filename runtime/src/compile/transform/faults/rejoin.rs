//! Lets the threads of a warp come together again after a loop that they leave at different rounds.
//!
//! NVRTC does that only where all ways out of the loop lead to one place. With a way out that ends the thread, each group
//! of threads would run the rest of the kernel by itself.

use super::KEPT_WORDS;
use crate::compile::ir::BinaryOp::Ne;
use crate::compile::ir::walk::holds_any;
use crate::compile::ir::{CheckStmt, Expr, ExprKind, Init, Kernel, Label, Scalar, Stmt, UnaryOp, Unroll};

pub fn end_threads_after_loops(kernel: &mut Kernel) {
    let mut body = std::mem::take(&mut kernel.body);
    list(kernel, &mut body, None);
    kernel.body = body;
}

fn may_end_the_thread(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::StopIfFaulted | Stmt::Check(CheckStmt { passed: None, .. }))
}

/// Whether other threads may wait for this one at `stmt`, so that it must end without waiting for them.
fn is_awaited(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::StopIfAnotherFaulted)
        || matches!(stmt, Stmt::Native { native, .. } if !native.effects.is_copy && !native.effects.is_atomic)
}

/// Makes a thread with a fault break out of `target`, if there is one, where it would end. Says whether any does.
fn list(kernel: &mut Kernel, body: &mut Vec<Stmt>, target: Option<Label>) -> bool {
    let leave_if = |condition, label| Stmt::If { condition, then: vec![Stmt::Break(label)], otherwise: Vec::new() };
    let stop = || target.map_or(Stmt::StopIfFaulted, |it| leave_if(Expr::new(Scalar::Bool, ExprKind::Faulted), it));
    let mut breaks = false;
    for mut stmt in std::mem::take(body) {
        let is_kept = |check: &CheckStmt| {
            check.passed.is_none()
                && check.values.len() <= KEPT_WORDS
                && check.values.iter().all(|it| it.scalar().is_integer())
        };
        let is_seldom = matches!(&stmt, Stmt::For(counted) if counted.unroll == Unroll::Never);
        let is_region = match &stmt {
            Stmt::Call(_) => target.is_some(),
            _ => stmt.is_loop() && (target.is_some() || !(is_seldom || stmt.any(&mut is_awaited))),
        };
        match (&mut stmt, target) {
            (Stmt::Check(check), Some(label)) if is_kept(check) => {
                let (flag, never_holds) =
                    (kernel.add_local("ok", Scalar::Bool, false), check.holds.as_bool() == Some(false));
                check.passed = Some(flag);
                body.extend([
                    stmt,
                    if never_holds { Stmt::Break(label) } else { leave_if(kernel.place(flag).not(), label) },
                ]);
                breaks = true;
            }
            (Stmt::StopIfFaulted, Some(_)) => {
                body.push(stop());
                breaks = true;
            }
            _ if is_region => {
                let (label, is_loop) = (stmt.label(), stmt.is_loop());
                let is_left = list(kernel, stmt.bodies_mut().swap_remove(0), label);
                body.push(stmt);
                body.extend((is_left && is_loop).then_some(Stmt::Rejoin));
                body.extend(is_left.then(stop));
                breaks |= is_left;
            }
            (Stmt::If { condition, then, otherwise }, None) if is_beside_a_copy_with_checks(then, otherwise) => {
                body.extend(one_after_the_other(kernel, condition, std::mem::take(then), std::mem::take(otherwise)));
            }
            _ => {
                breaks |= stmt.bodies_mut().into_iter().fold(false, |any, inner| list(kernel, inner, target) | any);
                body.push(stmt);
            }
        }
    }
    breaks && target.is_some()
}

/// Whether `then` ends with a loop that has no checks, and `otherwise` has some, as with a range that is tested once.
fn is_beside_a_copy_with_checks(then: &[Stmt], otherwise: &[Stmt]) -> bool {
    holds_any(otherwise, may_end_the_thread) && holds_any(then, Stmt::is_loop) && !holds_any(then, may_end_the_thread)
}

/// Two `if`s in place of one, so that the loop in `then` does not end where the ways out of `otherwise` would have to meet.
fn one_after_the_other(kernel: &mut Kernel, condition: &Expr, then: Vec<Stmt>, otherwise: Vec<Stmt>) -> [Stmt; 3] {
    let var = kernel.add_local("is_usual", Scalar::Bool, false);
    let is_usual = kernel.place(var);
    let hidden = is_usual.cast(Scalar::I32).unary(UnaryOp::Hide).binary(Ne, &Expr::int(Scalar::I32, 0));
    [
        Stmt::Let(var, Init::Value(condition.clone())),
        Stmt::If { condition: is_usual.not(), then: otherwise, otherwise: Vec::new() },
        Stmt::If { condition: hidden, then, otherwise: Vec::new() },
    ]
}
