//! Blocks, loops and jumps.

use super::branches::conjuncts;
use super::frame::Local;
use super::memory::Exit;
use super::patterns::{binders, paired};
use super::value::Value;
use super::{Flow, Lowering, Stop};
use crate::compile::input::RustType;
use crate::compile::ir::{Location, Stmt};
use warpsmith_syntax::{Block, Expr, Pattern, Statement};

impl Lowering {
    pub(super) fn block(&mut self, block: &'static Block) -> Flow {
        self.scoped(|this| {
            block.statements.iter().try_for_each(|statement| this.statement(statement))?;
            block.tail.as_ref().map_or(Ok(Value::UNIT), |tail| this.on_line(tail.at, |this| this.value(&tail.expr)))
        })
    }

    fn statement(&mut self, statement: &'static Statement) -> Flow<()> {
        match statement {
            Statement::Let { at, pattern, value, otherwise } => {
                self.on_line(*at, |this| this.scoped(|this| this.let_statement(pattern, value, otherwise.as_ref())))?;
            }
            Statement::Expr { at, expr } => {
                self.on_line(*at, |this| this.scoped(|this| this.value(expr).map(|_| Value::UNIT)))?;
            }
            Statement::Declare(pattern) => self.declare_late(pattern, None),
        }
        Ok(())
    }

    /// Declares variables that get their values later.
    fn declare_late(&mut self, pattern: &'static Pattern, ty: Option<&'static RustType>) {
        match (pattern, ty) {
            (Pattern::Typed { ty: hole, inner }, _) => self.declare_late(inner, self.frame.declared_type(Some(*hole))),
            (Pattern::Parts(patterns), Some(RustType::Tuple(types))) => paired(patterns, types.len())
                .for_each(|(part, positions)| self.declare_late(part, types.get(positions.start))),
            _ => {
                for binder in binders(pattern) {
                    let join = self.memory.join(&binder.name, true);
                    self.memory.declare_type_of(join, ty.filter(|_| pattern.is_plain_name()));
                    self.frame.locals.insert(binder.local, Local::Late(join));
                }
            }
        }
    }

    fn on_line(&mut self, at: Location, lower: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.memory.builder.at = at;
        let position = self.memory.builder.statements().len();
        let result = lower(self);
        if self.memory.builder.statements().get(position).is_some_and(|first| !matches!(first, Stmt::Line(_))) {
            self.memory.builder.statements().insert(position, Stmt::Line(at));
        }
        result
    }

    /// Lowers a `let`, and gives the values of its variables, so that the arrays in them outlive the statement's scope.
    fn let_statement(
        &mut self,
        pattern: &'static Pattern,
        value: &'static Expr,
        otherwise: Option<&'static Expr>,
    ) -> Flow {
        let (fresh, binders) = (self.memory.builder.fresh(), binders(pattern));
        let borrows = binders.iter().any(|binder| binder.by_reference);
        self.extending_temporaries(pattern, value, |this| {
            let subject = match otherwise {
                _ if pattern.is_plain_name() => this.value(value)?,
                None if value.is_place() => this.place(value, false)?,
                None if !borrows => this.value(value)?,
                _ => this.subject(value)?,
            };
            this.note_temporary(value, &subject);
            if let Some(otherwise) = otherwise {
                let fails = this.test(pattern, &subject, &[])?.not();
                this.when(fails, |this| {
                    this.memory.drop_temporaries();
                    this.value(otherwise).map(drop)
                })?;
            }
            this.bind_temporary(pattern, &subject, fresh)
        })?;
        binders.iter().map(|binder| self.variable_value(binder.local)).collect::<Flow<Vec<_>>>().map(Value::tuple)
    }

    /// Lowers a block that `lower` may leave early, through the `Exit` that it is passed.
    pub(super) fn labelled(&mut self, lower: impl FnOnce(&mut Self, Exit) -> Flow) -> Flow {
        let exit = self.memory.exit();
        let (body, tail) = self.nested(|this| lower(this, exit))?;
        if self.memory.joined(exit.join).slots.is_none() {
            self.memory.builder.splice(body);
            return tail.ok_or(Stop::Diverged);
        }
        let (body, _) =
            self.continued(body, |this| tail.map_or(Ok(()), |tail| this.memory.arrive(exit.join, &tail)))?;
        self.memory.builder.emit(Stmt::Block { label: exit.label, body });
        self.memory.outcome(exit.join)
    }

    pub(super) fn with_target<T>(&mut self, exit: Exit, lower: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        self.frame.targets.push(exit);
        let result = lower(self);
        self.frame.targets.pop();
        result
    }

    pub(super) fn repetition(&mut self, condition: Option<&'static Expr>, body: &'static Block) -> Flow {
        let exit = self.memory.exit();
        let round = |this: &mut Self| {
            for conjunct in condition.map(conjuncts).unwrap_or_default() {
                let (holds, found) = this.test_conjunct(conjunct)?;
                this.when(holds.not(), |this| this.memory.leave(exit, &Value::UNIT))?;
                this.bind_match(found)?;
            }
            this.block(body)
        };
        let (body, _) = self.in_rounds(|this| this.nested(|this| this.with_target(exit, round)))?;
        self.memory.builder.emit(Stmt::Loop { label: exit.label, body });
        match self.memory.outcome(exit.join) {
            // The condition may have folded to `true` only because a variable was taken never to change (see
            // `memory/freedoms.rs`). This pass will be repeated, but goes on to find the assignments after the loop.
            Err(Stop::Diverged) if condition.is_some() && self.memory.freedoms.have_grown => Ok(Value::UNIT),
            outcome => outcome,
        }
    }

    pub(super) fn jump(&mut self, expr: &'static Expr) -> Flow {
        let target = |this: &Self, distance: usize| this.frame.targets[this.frame.targets.len() - 1 - distance];
        match expr {
            Expr::Break { distance, value } => {
                let value = value.as_deref().map_or(Ok(Value::UNIT), |value| self.value(value))?;
                self.memory.leave(target(self, *distance), &value)
            }
            Expr::Continue { distance } => {
                self.memory.builder.emit(Stmt::Continue(target(self, *distance).label));
                Err(Stop::Diverged)
            }
            Expr::Return(value) => {
                let value = value.as_deref().map_or(Ok(Value::UNIT), |value| self.value(value))?;
                self.return_value(&value)
            }
            Expr::Try(option) => {
                let option = self.value(option)?;
                let option = self.memory.freeze(&option)?;
                if option.is_result() {
                    return self.try_result(&option);
                }
                let is_none = self.memory.is_some(&option)?.not();
                let is_none = self.memory.builder.never_certain(is_none);
                self.when(is_none, |this| this.return_value(&Value::none()))?;
                option.parts().get(1).cloned().ok_or(Stop::Diverged)
            }
            _ => unreachable!("only jumps come here"),
        }
    }

    pub(super) fn return_value<T>(&mut self, value: &Value) -> Flow<T> {
        if let Some(exit) = self.frame.exit {
            return self.memory.leave(exit, value);
        }
        self.memory.builder.emit(Stmt::Return);
        Err(Stop::Diverged)
    }
}
