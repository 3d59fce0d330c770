//! Decides where a thread that holds a deferred fault stops, and keeps it from doing harm until then.
//!
//! A branch at each check would keep loads from overlapping. So the thread goes on with zeros for what it could not
//! load, and stops only before others could wait for it, before it could run on without end, and when it is done.

use super::long_loops::{in_strips, polling, strip_length};
use super::walk::{self, holds_any};
use crate::ir::{BinaryOp, Call, Check, Effect, Expr, ExprKind, For, Kernel, Label, Scalar, Space, Stmt, VarId};
use std::collections::HashSet;

/// `is_short` tells the loops that end soon, whatever a faulted thread computes.
pub fn place(kernel: &mut Kernel, is_short: &dyn Fn(Label) -> bool) {
    if !holds_any(&kernel.body, |stmt| matches!(stmt, Stmt::Check(_))) {
        return;
    }
    let mut body = std::mem::take(&mut kernel.body);
    let (mut read, mut labels) = (HashSet::new(), 0);
    walk::expressions(&body, &mut |expr| read.extend(expr.as_var()));
    walk::statements(&body, &mut |stmt| labels = label_of(stmt).map_or(labels, |label| labels.max(label.0 + 1)));
    let mut placer =
        Placer { kernel, is_short, read, labels, threads_meet: false, pending: false, pending_at_exit: HashSet::new() };
    placer.threads_meet = holds_any(&body, |stmt| placer.may_wait(stmt) || is_collective(stmt));
    placer.list(&mut body);
    placer.stop(&mut body);
    kernel.body = body;
}

struct Placer<'a> {
    kernel: &'a mut Kernel,
    is_short: &'a dyn Fn(Label) -> bool,
    read: HashSet<VarId>,
    /// The first label that is free.
    labels: usize,
    /// Whether a thread may depend on what another does, and so miss one that has faulted and left.
    threads_meet: bool,
    /// Whether a thread may hold a fault here.
    pending: bool,
    /// The loops, blocks and calls that a thread may break out of with a fault.
    pending_at_exit: HashSet<Label>,
}

#[derive(Clone, Copy, PartialEq)]
enum Length {
    Short,
    /// It ends, but maybe not in a lifetime.
    Counted,
    Open,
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
            Stmt::For(counted) => match strip_length(counted).filter(|_| self.runs_long_unseen(counted)) {
                Some(length) => {
                    self.repeat(counted.label, &mut counted.body, Length::Short, out);
                    stmt = in_strips(self.kernel, counted.clone(), length, Label(self.labels));
                    self.labels += 1;
                }
                None => self.repeat(counted.label, &mut counted.body, self.length(counted.label, Length::Counted), out),
            },
            Stmt::Loop { label, body } => self.repeat(*label, body, self.length(*label, Length::Open), out),
            Stmt::Block { label, body } | Stmt::Call(Call { label, body, .. }) => {
                self.list(body);
                self.pending |= self.pending_at_exit.remove(label);
            }
            _ => {}
        }
        out.push(stmt);
    }

    fn length(&self, label: Label, unless_short: Length) -> Length {
        if (self.is_short)(label) { Length::Short } else { unless_short }
    }

    /// Whether a loop may fault and go on for long, with nothing in it that would stop the thread or end it early.
    fn runs_long_unseen(&self, counted: &For) -> bool {
        let stops = |stmt: &Stmt| match stmt {
            Stmt::Native { .. } => !self.can_be_skipped(stmt),
            _ => {
                matches!(stmt, Stmt::Break(label) if *label == counted.label)
                    || matches!(stmt, Stmt::For(_) | Stmt::Loop { .. })
            }
        };
        !(self.is_short)(counted.label) && holds_any(&counted.body, defers) && !holds_any(&counted.body, stops)
    }

    fn repeat(&mut self, label: Label, body: &mut Vec<Stmt>, length: Length, out: &mut Vec<Stmt>) {
        let defers = holds_any(body, defers);
        let has_effects = holds_any(body, |stmt| is_seen_outside(stmt) || matches!(stmt, Stmt::Native { .. }));
        // One stop before the loop is cheaper than a guard in each round.
        if !defers && (length != Length::Short || has_effects) {
            self.stop(out);
        }
        self.pending |= defers;
        let at_head = self.pending;
        let first = body.iter().position(|stmt| !matches!(stmt, Stmt::Line(_)));
        let rest = body.split_off(first.filter(|first| is_exit(&body[*first], label)).map_or(0, |first| first + 1));
        self.list(body);
        if length != Length::Short {
            self.stop(body);
            if self.threads_meet && (length == Length::Open || holds_any(&rest, |stmt| self.may_wait(stmt))) {
                let (declaration, look) = polling(self.kernel);
                out.push(declaration);
                body.extend(look);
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

fn label_of(stmt: &Stmt) -> Option<Label> {
    match stmt {
        Stmt::For(For { label, .. }) | Stmt::Call(Call { label, .. }) => Some(*label),
        Stmt::Loop { label, .. } | Stmt::Block { label, .. } => Some(*label),
        _ => None,
    }
}

fn defers(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Check(Check { passed: Some(_), .. }))
}

fn is_collective(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Native { native, .. } if native.effect == Effect::Collective)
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
