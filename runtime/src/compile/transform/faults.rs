//! Decides where a thread that holds a deferred fault stops, and keeps it from doing harm until then.
//!
//! A branch at each check would keep loads from overlapping. So the thread goes on with zeros for what it could not
//! load. It stops before each `Stmt::Native` that is not an atomic, such as a barrier at which others would wait for
//! it, before or in a loop that could run very long, and when it is done.

use super::long_loops::{in_strips, new_variable, polling, strip_length};
use super::look_ahead::load_ahead;
use crate::compile::ir::walk::{self, holds_any};
use crate::compile::ir::{
    BinaryOp, CallStmt, CheckStmt, Expr, ExprKind, For, Init, Kernel, Label, Scalar, Space, Stmt,
};
use rustc_hash::FxHashSet;

/// Adds the stops and guards for deferred faults. `is_short` says which loops end soon, whatever a faulted thread
/// computes.
pub fn place(kernel: &mut Kernel, is_short: &dyn Fn(Label) -> bool) {
    if !holds_any(&kernel.body, |stmt| matches!(stmt, Stmt::Check(_))) {
        return;
    }
    let mut body = std::mem::take(&mut kernel.body);
    let (threads_meet, mut labels) = (holds_any(&body, meets_others), 0);
    walk::statements(&body, &mut |stmt| labels = stmt.label().map_or(labels, |label| labels.max(label.0 + 1)));
    let mut placer =
        Placer { kernel, is_short, labels, threads_meet, pending: false, pending_at_exit: FxHashSet::default() };

    placer.list(&mut body);
    placer.stop(&mut body);
    kernel.body = body;
}

struct Placer<'a> {
    kernel: &'a mut Kernel,
    is_short: &'a dyn Fn(Label) -> bool,
    /// The first label that is free.
    labels: usize,
    /// Whether a thread may depend on what another does, and so wait for a thread that has faulted and ended.
    threads_meet: bool,
    /// Whether a thread may hold a fault here.
    pending: bool,
    /// The loops, blocks and calls that a thread may break out of with a fault.
    pending_at_exit: FxHashSet<Label>,
}

#[derive(Clone, Copy, PartialEq)]
enum Length {
    Short,
    /// The loop ends, but may take longer than anyone would wait.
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
        if self.pending && needs_guard(&stmt) {
            return self.guard(stmt, out);
        }
        if needs_stop(&stmt) {
            self.stop(out);
        }
        match &mut stmt {
            Stmt::Check(CheckStmt { passed: Some(_), .. }) => self.pending = true,
            Stmt::Check(CheckStmt { holds, .. }) if holds.as_bool() == Some(false) => self.pending = false,
            Stmt::Return => self.stop(out),
            Stmt::Break(label) => self.pending_at_exit.extend(std::mem::take(&mut self.pending).then_some(*label)),
            Stmt::Continue(_) => self.pending = false,
            Stmt::If { then, otherwise, .. } => {
                let before = self.pending;
                self.list(then);
                let after_then = std::mem::replace(&mut self.pending, before);
                self.list(otherwise);
                self.pending |= after_then;
            }
            Stmt::For(counted) if (self.is_short)(counted.label) => {
                let scatters =
                    holds_any(&counted.body, |stmt| needs_guard(stmt) || matches!(stmt, Stmt::Native { .. }));
                if scatters && faults_unseen(counted) && !holds_any(&counted.body, ends_on_failure) {
                    out.extend(load_ahead(self.kernel, counted));
                }
                self.repeat(counted.label, &mut counted.body, Length::Short, out);
            }
            Stmt::For(counted) => match strip_length(counted).filter(|_| faults_unseen(counted)) {
                Some(length) => {
                    self.repeat(counted.label, &mut counted.body, Length::Short, out);
                    stmt = in_strips(self.kernel, counted.clone(), length, Label(self.labels));
                    self.labels += 1;
                }
                None => self.repeat(counted.label, &mut counted.body, Length::Counted, out),
            },
            Stmt::Loop { label, body } if (self.is_short)(*label) => self.repeat(*label, body, Length::Short, out),
            Stmt::Loop { label, body } => self.repeat(*label, body, Length::Open, out),
            Stmt::Block { label, body } | Stmt::Call(CallStmt { label, body, .. }) => {
                self.list(body);
                self.pending |= self.pending_at_exit.remove(label);
            }
            _ => {}
        }
        out.push(stmt);
    }

    fn repeat(&mut self, label: Label, body: &mut Vec<Stmt>, length: Length, out: &mut Vec<Stmt>) {
        let defers = holds_any(body, defers);
        let has_effects = holds_any(body, |stmt| needs_guard(stmt) || needs_stop(stmt));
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
            if self.threads_meet && (length == Length::Open || leaves_early(&rest, label)) {
                let (declaration, look) = polling(self.kernel);
                out.push(declaration);
                body.extend(look);
            }
        }
        rest.into_iter().for_each(|stmt| self.statement(stmt, body));
        self.pending_at_exit.remove(&label);
        self.pending = at_head;
    }

    /// Wraps `stmt` so that only a thread without a fault runs it. The result of an atomic that is skipped is 0.
    fn guard(&mut self, mut stmt: Stmt, out: &mut Vec<Stmt>) {
        let sound = Expr::new(Scalar::Bool, ExprKind::Faulted).not();
        let mut copy = None;
        match &mut stmt {
            Stmt::If { condition, .. } => {
                *condition = sound.binary(BinaryOp::And, condition);
                return out.push(stmt);
            }
            Stmt::Native { result: Some(result), .. } => {
                let place = self.kernel.place(*result);
                self.kernel.variables[result.0].mutable = true;
                out.push(Stmt::Let(*result, Init::Zero));
                *result = new_variable(self.kernel, "old", place.scalar(), false);
                copy = Some(Stmt::Assign { place, value: self.kernel.place(*result) });
            }
            _ => {}
        }
        out.push(Stmt::If { condition: sound, then: [stmt].into_iter().chain(copy).collect(), otherwise: Vec::new() });
    }
}

fn defers(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Check(CheckStmt { passed: Some(_), .. }))
}

fn ends_on_failure(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Check(CheckStmt { passed: None, .. }))
}

/// Whether a thread may fault in the loop and go on, with nothing in the loop that stops the thread or ends the loop
/// early.
fn faults_unseen(For { label, body, .. }: &For) -> bool {
    let stops = |stmt: &Stmt| needs_stop(stmt) || stmt.is_loop();
    holds_any(body, defers) && !holds_any(body, stops) && !leaves_early(body, *label)
}

/// Whether `stmt` lets the thread learn what another one does.
fn meets_others(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Native { native, result, .. } if native.effects.meeting.is_some() || result.is_some())
}

/// Whether a faulted thread has to stop before `stmt`, as it does before every native but an atomic. Other threads may
/// wait for it there, and a user's own CUDA C could do anything with its values.
fn needs_stop(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Native { native, .. } if !native.effects.is_atomic)
}

/// Whether a faulted thread has to skip `stmt`. A write to shared memory needs no guard, since no other thread sees it
/// before the faulted thread has stopped.
fn needs_guard(stmt: &Stmt) -> bool {
    let is_global = |place: &Expr| matches!(place.space(), Space::Global | Space::Any);
    match stmt {
        Stmt::Assign { place, .. } => place.as_var().is_none() && is_global(place),
        Stmt::Native { native, arguments, .. } => native.effects.is_atomic && arguments.first().is_none_or(is_global),
        Stmt::If { then, otherwise, .. } => otherwise.is_empty() && matches!(&then[..], [only] if needs_guard(only)),
        _ => matches!(stmt, Stmt::Print { .. }),
    }
}

/// Whether a jump in `body` leaves the loop `label`.
fn leaves_early(body: &[Stmt], label: Label) -> bool {
    let mut inside = FxHashSet::default();
    walk::statements(body, &mut |stmt| inside.extend(stmt.label()));
    holds_any(body, |stmt| match stmt {
        Stmt::Break(target) => !inside.contains(target),
        Stmt::Continue(target) => !inside.contains(target) && *target != label,
        _ => matches!(stmt, Stmt::Return),
    })
}

/// Whether `stmt` is the test that a `while` starts with.
fn is_exit(stmt: &Stmt, label: Label) -> bool {
    matches!(stmt, Stmt::If { then, otherwise, .. }
        if otherwise.is_empty() && matches!(then[..], [Stmt::Break(target)] if target == label))
}
