//! Decides where a thread that holds a deferred fault stops, and keeps it from doing harm until then.
//!
//! A branch at each check would keep loads from overlapping. So the thread goes on with other values for what it could
//! not load. It stops before a native, such as a barrier at which others would wait for it,
//! before or in a loop that could run very long, and when it is done.

mod flags;
mod guards;
mod long_loops;
mod look_ahead;
mod rejoin;
mod replay;

use crate::compile::ir::walk::{self, holds_any};
use crate::compile::ir::{
    CallStmt, CheckStmt, DataFlow, Expr, ExprKind, For, Init, Kernel, Label, Location, OptimizationKind, Scalar, Space,
    Stmt, VarId, exit_test, leaves_early,
};
use guards::{Scatters, guard, needs_guard};
use long_loops::{in_strips, polling, strip_length};
use look_ahead::load_ahead;
use rustc_hash::FxHashSet;

/// How many numbers of a fault a thread has room for. A deferred check that shows more, and gets no flag, is a branch.
const KEPT_WORDS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Handling {
    /// Each check keeps its fault in registers, and each write has a guard.
    Plain,
    /// Loops are replayed and scatters redirected, where they can be.
    Cheapest,
}

/// Adds the stops and guards for deferred faults. `is_short` says which loops end soon, whatever a faulted thread
/// computes.
pub fn place(kernel: &mut Kernel, is_short: &dyn Fn(Label) -> bool, handling: Handling) {
    if !holds_any(&kernel.body, |stmt| matches!(stmt, Stmt::Check(_))) {
        return;
    }
    let flow = (handling == Handling::Cheapest).then(|| DataFlow::of(kernel));
    let mut body = std::mem::take(&mut kernel.body);
    let mut placer = Placer {
        at: kernel.at,
        is_small: kernel.may_copy(&body, 4),
        kernel,
        is_short,
        flow: flow.as_ref(),
        scatters: flow.as_ref().map(|flow| Scatters::new(flow, &body)),
        threads_meet: holds_any(&body, meets_others),
        saved: FxHashSet::default(),
        loops: 0,
        pending: false,
        pending_at_exit: FxHashSet::default(),
    };
    placer.list(&mut body);
    placer.stop(&mut body);
    walk::statements_mut(&mut body, &mut |stmt| match stmt {
        Stmt::Let(var, init @ Init::Later) if placer.saved.contains(var) => *init = Init::Zero,
        _ => {}
    });
    kernel.body = body;
    if handling == Handling::Cheapest {
        rejoin::end_threads_after_loops(kernel);
    }
}

struct Placer<'a> {
    kernel: &'a mut Kernel,
    is_short: &'a dyn Fn(Label) -> bool,
    at: Location,
    /// Whether the kernel is so short that it needs few registers beside those for its loads.
    is_small: bool,
    /// These two are `None` for [`Handling::Plain`].
    flow: Option<&'a DataFlow>,
    scatters: Option<Scatters<'a>>,
    /// Whether a thread may depend on what another does, and so wait for a thread that has faulted and ended.
    threads_meet: bool,
    /// The variables that are copied for a replay, and so need a value even where the kernel does not read them.
    saved: FxHashSet<VarId>,
    /// How many loops lie round this point.
    loops: usize,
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
        let mut rest = std::mem::take(body).into_iter();
        while let Some(first) = rest.as_slice().first() {
            // In a loop, the branch to a replay would keep the rounds from overlapping.
            let may_flag = self.flow.is_some() && self.loops == 0 && defers(first);
            let length = if may_flag { self.run_length(rest.as_slice()).max(1) } else { 1 };
            let is_flagged = may_flag && self.flags_run(&rest.as_slice()[..length], body);
            rest.by_ref().take(length).filter(|_| !is_flagged).for_each(|stmt| self.statement(stmt, body));
        }
    }

    fn stop(&mut self, out: &mut Vec<Stmt>) {
        if std::mem::take(&mut self.pending) {
            out.push(Stmt::StopIfFaulted);
        }
    }

    fn statement(&mut self, mut stmt: Stmt, out: &mut Vec<Stmt>) {
        if self.pending && self.protects(&Expr::new(Scalar::Bool, ExprKind::Faulted).not(), &stmt, out) {
            return;
        }
        if needs_stop(&stmt) {
            self.stop(out);
        }
        if stmt.is_loop() && self.flags_loop(&stmt, out) {
            return;
        }
        match &mut stmt {
            Stmt::Line(at) => self.at = *at,
            Stmt::Check(check) if check.passed.is_some() && check.values.len() > KEPT_WORDS => {
                out.extend(check.passed.take().map(|flag| Stmt::Let(flag, Init::Value(Expr::bool(true)))));
            }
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
                out.extend(self.looking_ahead(counted));
                self.repeat(counted.label, &mut counted.body, Length::Short, out);
            }
            Stmt::For(counted) => match strip_length(counted).filter(|_| faults_unseen(counted)) {
                Some(length) => {
                    let mut strips = in_strips(self.kernel, counted.clone(), length);
                    self.stop(out);
                    self.strip(&mut strips.body);
                    stmt = Stmt::For(strips);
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
        let defers = holds_any(body, keeps_its_fault);
        let has_effects = holds_any(body, |stmt| needs_guard(stmt) || needs_stop(stmt));
        // One stop before the loop is cheaper than a guard in each round.
        if !defers && (length != Length::Short || has_effects || holds_any(body, ends_on_failure)) {
            self.stop(out);
        }
        self.pending |= defers;
        let at_head = self.pending;
        self.loops += 1;
        let first = body.iter().position(|stmt| !matches!(stmt, Stmt::Line(_)));
        let rest = body
            .split_off(first.filter(|first| exit_test(&body[*first], label).is_some()).map_or(0, |first| first + 1));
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
        self.loops -= 1;
    }

    /// Places the stops in the body of a loop over strips, which ends with the loop over one strip.
    fn strip(&mut self, body: &mut Vec<Stmt>) {
        let Some(Stmt::For(mut strip)) = body.pop() else { unreachable!("a strip is a counted loop") };
        if !self.flags_short_loop(&Stmt::For(strip.clone()), body) {
            self.repeat(strip.label, &mut strip.body, Length::Short, body);
            body.push(Stmt::For(strip));
            self.stop(body);
        }
    }

    /// Gives the statements that start the loads of a scatter early, which must come before its loop.
    fn looking_ahead(&mut self, counted: &mut For) -> Vec<Stmt> {
        let scatters = holds_any(&counted.body, |stmt| {
            needs_guard(stmt) || matches!(stmt, Stmt::Native { native, .. } if native.effects.is_atomic)
        });
        let gains = scatters
            && faults_unseen(counted)
            && !holds_any(&counted.body, |it| matches!(it, Stmt::Check(_)) && !keeps_its_fault(it));
        let before = if gains { load_ahead(self.kernel, counted) } else { Vec::new() };
        if !before.is_empty() && self.flow.is_some() {
            self.kernel.note(self.at, OptimizationKind::OverlappedScatter, "the scatter's indices are loaded ahead");
        }
        before
    }

    /// If `stmt` writes global memory, pushes a form of it that does so only in a `sound` thread. Says whether it did.
    fn protects(&mut self, sound: &Expr, stmt: &Stmt, out: &mut Vec<Stmt>) -> bool {
        match self.scatters.as_ref().and_then(|scatters| scatters.redirected(sound, stmt)) {
            Some(redirected) => {
                self.kernel.note(self.at, OptimizationKind::OverlappedScatter, "the scatter needs no branch");
                out.extend(redirected);
            }
            None if needs_guard(stmt) => guard(self.kernel, sound, stmt.clone(), out),
            None => return false,
        }
        true
    }
}

fn defers(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Check(CheckStmt { passed: Some(_), .. }))
}

fn keeps_its_fault(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Check(check) if check.passed.is_some() && check.values.len() <= KEPT_WORDS)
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

/// Whether a faulted thread has to stop before `stmt`, as it does before every native but an atomic or a wide load. Other
/// threads may wait for it there, and a user's own CUDA C could do anything with its values.
fn needs_stop(stmt: &Stmt) -> bool {
    let Stmt::Native { native, arguments, .. } = stmt else { return false };
    let is_wide_load = native.effects.is_copy && arguments[0].space() == Space::Local;
    !native.effects.is_atomic && !is_wide_load
}
