//! The lists of statements that are being written, and their variables and checks.

use super::value::Guard;
use super::{Flow, Lowering, Stop};
use crate::compile::ir::*;
use std::rc::Rc;

#[derive(Default)]
pub struct Builder {
    /// Innermost last. A compound statement joins its list only when it is whole.
    pub open: Vec<Vec<Stmt>>,
    pub states: Vec<State>,
    /// How many statements that change something were emitted.
    pub writes: usize,

    labels: usize,
}

pub struct State {
    /// Whether a value that was read from it can go stale.
    pub changing: bool,
    pub origin: Origin,
    /// That of the list that declares it.
    pub depth: usize,
    /// What an array literal lists.
    pub elements: Vec<Expr>,
}

/// Whether a `let` may take a variable over, and so spare a copy.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Named,
    Temporary,
    /// A counter, a parameter or a borrowed temporary, which only a `let` without `mut` may take over.
    ReadOnly,
}

impl Lowering {
    pub(super) fn depth(&self) -> usize {
        self.builder.open.len() - 1
    }

    pub(super) fn statements(&mut self) -> &mut Vec<Stmt> {
        self.builder.open.last_mut().expect("the kernel's own list stays open")
    }

    pub(super) fn emit(&mut self, statement: Stmt) {
        self.budget.steps += 1;
        self.statements().push(statement);
    }

    pub(super) fn label(&mut self) -> Label {
        self.builder.labels += 1;
        Label(self.builder.labels - 1)
    }

    /// Runs `lower` on a list of its own, which starts as `statements`. Gives no value if that diverges.
    pub(super) fn continued<T>(
        &mut self,
        statements: Vec<Stmt>,
        lower: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<(Vec<Stmt>, Option<T>)> {
        self.builder.open.push(statements);
        let result = lower(self);
        let statements = self.builder.open.pop().unwrap_or_default();
        match result {
            Ok(value) => Ok((statements, Some(value))),
            Err(Stop::Diverged) => Ok((statements, None)),
            Err(refused) => Err(refused),
        }
    }

    pub(super) fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<(Vec<Stmt>, Option<T>)> {
        self.continued(Vec::new(), lower)
    }

    /// Moves a nested list into this one.
    pub(super) fn splice(&mut self, statements: Vec<Stmt>) {
        let depth = self.depth();
        for statement in &statements {
            if let Stmt::Let(var, _) = statement {
                self.builder.states[var.0].depth = depth;
            }
        }
        self.statements().extend(statements);
    }

    /// `if condition { lower }`.
    pub(super) fn when(&mut self, condition: Expr, lower: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<()> {
        match condition.as_bool() {
            Some(true) => lower(self),
            Some(false) => Ok(()),
            None => {
                let (then, _) = self.nested(lower)?;
                self.emit(Stmt::If { condition, then, otherwise: Vec::new() });
                Ok(())
            }
        }
    }

    /// The condition of an early exit, as one that may be false. What follows the exit is then lowered in any case, and
    /// shows the type of an `Option`'s payload.
    pub(super) fn never_certain(&mut self, leaves: Expr) -> Expr {
        if leaves.as_bool() == Some(true) { self.temporary("leaves", leaves) } else { leaves }
    }

    /// A variable that nothing declares yet.
    pub(super) fn variable(&mut self, name: &str, ty: Type, space: Space, origin: Origin) -> VarId {
        self.kernel.variables.push(Variable { name: name.into(), ty, space, mutable: false });
        self.builder.states.push(State { changing: false, origin, depth: self.depth(), elements: Vec::new() });
        VarId(self.kernel.variables.len() - 1)
    }

    pub(super) fn is_temporary(&self, var: VarId) -> bool {
        self.builder.states[var.0].origin == Origin::Temporary
    }

    pub(super) fn keep_unchanged(&mut self, var: VarId) {
        if self.is_temporary(var) {
            self.builder.states[var.0].origin = Origin::ReadOnly;
        }
    }

    pub(super) fn make_changing(&mut self, var: VarId) {
        self.kernel.variables[var.0].mutable = true;
        self.builder.states[var.0].changing = true;
    }

    pub(super) fn declare(&mut self, name: &str, ty: Type, init: Init) -> VarId {
        let var = self.variable(name, ty, Space::Local, Origin::Temporary);
        self.kernel.variables[var.0].mutable = matches!(init, Init::Later);
        self.emit(Stmt::Let(var, init));
        var
    }

    /// Declares a variable in the list at `depth`, ahead of the statement that is being built there.
    pub(super) fn declare_at(&mut self, depth: usize, name: &str, ty: Type, init: Init) -> VarId {
        let var = self.variable(name, ty, Space::Local, Origin::Temporary);
        (self.kernel.variables[var.0].mutable, self.builder.states[var.0].depth) = (true, depth);
        self.builder.open[depth].push(Stmt::Let(var, init));
        var
    }

    pub(super) fn temporary(&mut self, name: &str, value: Expr) -> Expr {
        let var = self.declare(name, value.ty().clone(), Init::Value(value));
        self.kernel.place(var)
    }

    pub(super) fn site(&mut self, subject: String, words: usize, message: Message) -> SiteId {
        self.kernel.sites.push(Site { at: self.at, subject, words, message });
        SiteId(self.kernel.sites.len() - 1)
    }

    /// A check that ends a thread that fails it.
    pub(super) fn require(
        &mut self,
        holds: Expr,
        subject: impl Into<String>,
        values: Vec<Expr>,
        message: Message,
    ) -> Flow<()> {
        let outcome = holds.as_bool();
        if outcome != Some(true) {
            let site = self.site(subject.into(), values.len(), message);
            self.emit(Stmt::Check(Check { site, holds, values, passed: None }));
        }
        if outcome == Some(false) { Err(Stop::Diverged) } else { Ok(()) }
    }

    /// A check that lets the thread go on. What it protects must stand behind the guard that it gives.
    pub(super) fn defer(
        &mut self,
        holds: Expr,
        subject: String,
        values: Vec<Expr>,
        message: Message,
    ) -> Flow<Option<Guard>> {
        if holds.as_bool().is_some() {
            return self.require(holds, subject, values, message).map(|()| None);
        }
        let (site, passed) = (
            self.site(subject, values.len(), message),
            self.variable("ok", Scalar::Bool.into(), Space::Local, Origin::Named),
        );
        let check = Check { site, holds, values, passed: Some(passed) };
        self.emit(Stmt::Check(check.clone()));
        Ok(Some(Guard { holds: self.kernel.place(passed), check: Some(Rc::new(check)) }))
    }

    /// `for counter in 0..count`, for loops that the user did not write.
    pub(super) fn count_to(&mut self, count: Expr, body: impl FnOnce(&mut Self, Expr) -> Flow<()>) -> Flow<()> {
        let (label, counter) = (self.label(), self.variable("k", Scalar::U64.into(), Space::Local, Origin::Named));
        let (body, _) = self.nested(|this| body(this, this.kernel.place(counter)))?;
        let (first, test, step) = (Expr::usize(0), BinaryOp::Lt, Expr::usize(1));
        self.emit(Stmt::For(For {
            label,
            counter,
            first,
            test,
            limit: count,
            step,
            exact: true,
            starts_at_the_edge: false,
            unroll: Unroll::Freely,
            body,
        }));
        Ok(())
    }
}
