//! Decides where a thread that holds a deferred fault stops, and keeps it from doing harm until then.
//!
//! A branch at each check would keep loads from overlapping. So the thread goes on with zeros for what it could not
//! load, and stops only before others could wait for it, before it could run on without end, and when it is done.

use super::walk::{self, holds_any};
use crate::ir::{BinaryOp, Check, Effect, Expr, ExprKind, For, Kernel, Label, Scalar, Space, Stmt, VarId};
use std::collections::HashSet;

/// `is_short` tells the loops that end soon, whatever a faulted thread computes.
pub fn place(kernel: &mut Kernel, is_short: &dyn Fn(Label) -> bool) {
    if !holds_any(&kernel.body, |stmt| matches!(stmt, Stmt::Check(_))) {
        return;
    }
    let mut read = HashSet::new();
    walk::expressions(&kernel.body, &mut |expr| read.extend(expr.as_var()));
    let mut placer = Placer { is_short, read, pending: false, pending_at_exit: HashSet::new() };
    placer.list(&mut kernel.body);
    placer.stop(&mut kernel.body);
}

struct Placer<'a> {
    is_short: &'a dyn Fn(Label) -> bool,
    read: HashSet<VarId>,
    /// Whether a thread may hold a fault here.
    pending: bool,
    /// The loops, blocks and calls that a thread may break out of with a fault.
    pending_at_exit: HashSet<Label>,
}

impl Placer<'_> {
    fn list(&mut self, body: &mut Vec<Stmt>) {
        for stmt in std::mem::take(body) {
            self.statement(stmt, body);
        }
    }

    fn stop(&mut self, out: &mut Vec<Stmt>) {
        if std::mem::take(&mut self.pending) {
            out.push(Stmt::StopIfFaulted);
        }
    }

    fn statement(&mut self, mut stmt: Stmt, out: &mut Vec<Stmt>) {
        if self.pending && self.can_be_skipped(&stmt) {
            return out.push(unless_faulted(stmt));
        }
        match &mut stmt {
            Stmt::Check(Check { passed: Some(_), .. }) => self.pending = true,
            Stmt::Check(Check { holds, .. }) if holds.as_bool() == Some(false) => self.pending = false,
            Stmt::Return | Stmt::Native { .. } => self.stop(out),
            Stmt::Break(label) => {
                if std::mem::take(&mut self.pending) {
                    self.pending_at_exit.insert(*label);
                }
            }
            Stmt::Continue(_) => self.pending = false,
            Stmt::If { then, otherwise, .. } => {
                let before = self.pending;
                self.list(then);
                let after_then = std::mem::replace(&mut self.pending, before);
                self.list(otherwise);
                self.pending |= after_then;
            }
            Stmt::For(For { label, body, .. }) | Stmt::Loop { label, body } => self.repeat(*label, body, out),
            Stmt::Block { label, body } | Stmt::Call(crate::ir::Call { label, body, .. }) => {
                self.list(body);
                self.pending |= self.pending_at_exit.remove(label);
            }
            _ => {}
        }
        out.push(stmt);
    }

    fn repeat(&mut self, label: Label, body: &mut Vec<Stmt>, out: &mut Vec<Stmt>) {
        let defers = holds_any(body, |stmt| matches!(stmt, Stmt::Check(Check { passed: Some(_), .. })));
        let is_short = (self.is_short)(label);
        // One stop before the loop is cheaper than a guard in each round.
        if !defers
            && (!is_short || holds_any(body, |stmt| is_seen_outside(stmt) || matches!(stmt, Stmt::Native { .. })))
        {
            self.stop(out);
        }
        self.pending |= defers;
        let at_head = self.pending;
        let rest = body.split_off(usize::from(body.first().is_some_and(|first| is_exit(first, label))));
        self.list(body);
        if !is_short {
            self.stop(body);
            if holds_any(&rest, |stmt| self.may_wait(stmt)) {
                body.push(Stmt::StopIfAnotherFaulted);
            }
        }
        rest.into_iter().for_each(|stmt| self.statement(stmt, body));
        self.pending_at_exit.remove(&label);
        self.pending = at_head;
    }

    /// Whether a faulted thread must not run `stmt`, and need not stop for it either.
    fn can_be_skipped(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Native { native, .. } => native.effect == Effect::Atomic && !self.may_wait(stmt),
            Stmt::If { then, otherwise, .. } => {
                otherwise.is_empty() && matches!(&then[..], [only] if self.can_be_skipped(only))
            }
            _ => is_seen_outside(stmt),
        }
    }

    /// Whether `stmt` lets the thread learn what another one does.
    fn may_wait(&self, stmt: &Stmt) -> bool {
        matches!(stmt, Stmt::Native { native, result: Some(result), .. }
            if native.effect != Effect::Collective && self.read.contains(result))
    }
}

fn is_seen_outside(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Assign { place, .. } => place.as_var().is_none() && matches!(place.space(), Space::Global | Space::Any),
        _ => matches!(stmt, Stmt::Print { .. }),
    }
}

/// Whether `stmt` is the test that a `while` starts with.
fn is_exit(stmt: &Stmt, label: Label) -> bool {
    matches!(stmt, Stmt::If { then, otherwise, .. }
        if otherwise.is_empty() && matches!(then[..], [Stmt::Break(target)] if target == label))
}

fn unless_faulted(stmt: Stmt) -> Stmt {
    let sound = Expr::new(Scalar::Bool, ExprKind::Faulted).not();
    match stmt {
        Stmt::If { condition, then, otherwise } => {
            Stmt::If { condition: sound.binary(BinaryOp::And, &condition), then, otherwise }
        }
        _ => Stmt::If { condition: sound, then: vec![stmt], otherwise: Vec::new() },
    }
}
