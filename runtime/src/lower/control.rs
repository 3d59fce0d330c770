//! Blocks, branches, loops and jumps.

use super::patterns::binders;
use super::value::{Role, Value};
use super::{Exit, Flow, Local, Lowering, Stop};
use crate::ir::{self, Location, Stmt};
use crate::tree::syntax::{Arm, Block, Expr, Pattern, Statement};

/// An arm, or one alternative of an arm with a guard, since Rust tries the guard for each.
type Case = (&'static Pattern, &'static Arm);

/// The parts of a condition that holds a `let`, or else the whole of it.
fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    fn has_let(condition: &Expr) -> bool {
        matches!(condition, Expr::Let(..))
            || matches!(condition, Expr::And(left, right) if has_let(right) || has_let(left))
    }
    match condition {
        Expr::And(left, right) if has_let(condition) => [conjuncts(left), conjuncts(right)].concat(),
        _ => vec![condition],
    }
}

/// What a test that holds goes on to bind.
type Match = Option<(&'static Pattern, Value)>;

impl Lowering {
    pub(super) fn block(&mut self, block: &'static Block) -> Flow {
        for statement in &block.statements {
            match statement {
                Statement::Let(at, pattern, value, otherwise) => {
                    self.on_line(*at, |this| this.let_statement(pattern, value, otherwise.as_ref()))?
                }
                Statement::Expr(at, expr) => drop(self.on_line(*at, |this| this.value(expr))?),
                Statement::Declare(pattern) => {
                    for binder in binders(pattern) {
                        self.frame.locals[binder.local] = Some(Local::Late(self.join(binder.name, true)));
                    }
                }
            }
        }
        block.tail.as_ref().map_or(Ok(Value::UNIT), |(at, tail)| self.on_line(*at, |this| this.value(tail)))
    }

    fn on_line<T>(&mut self, at: Location, lower: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        self.at = at;
        let position = self.statements().len();
        let result = lower(self);
        if self.statements().get(position).is_some_and(|first| !matches!(first, Stmt::Line(_))) {
            self.statements().insert(position, Stmt::Line(at));
        }
        result
    }

    fn let_statement(
        &mut self,
        pattern: &'static Pattern,
        value: &'static Expr,
        otherwise: Option<&'static Expr>,
    ) -> Flow<()> {
        let fresh = self.kernel.variables.len();
        let mut value = self.value(value)?;
        if let Some(otherwise) = otherwise {
            value = self.freeze(&value)?;
            let fails = self.test(pattern, &value)?.not();
            self.when(fails, |this| this.value(otherwise).map(drop))?;
        }
        self.bind(pattern, &value, fresh)
    }

    pub(super) fn branch(
        &mut self,
        condition: ir::Expr,
        then: impl FnOnce(&mut Self) -> Flow,
        otherwise: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        if let Some(known) = condition.as_bool() {
            return if known { then(self) } else { otherwise(self) };
        }
        let ((then, then_value), (otherwise, other_value)) = (self.nested(then)?, self.nested(otherwise)?);
        match (&then_value, &other_value) {
            (Some(a), Some(b)) if then.is_empty() && otherwise.is_empty() && is_selectable(a, b) => {
                return self.select(condition, a, b);
            }
            // With one way out there is nothing to join, so what is known of the value stays known.
            (Some(value), None) | (None, Some(value)) if !value.is_unit() => {
                let (condition, leaves, goes_on) = if then_value.is_none() {
                    (condition, then, otherwise)
                } else {
                    (condition.not(), otherwise, then)
                };
                self.emit(Stmt::If { condition, then: leaves, otherwise: Vec::new() });
                self.splice(goes_on);
                return Ok(value.clone());
            }
            _ => {}
        }
        let join = self.join("choice", false);
        let mut finish = |statements, value: Option<Value>| {
            self.continued(statements, |this| value.map_or(Ok(()), |value| this.arrive(join, &value)))
        };
        let (then, otherwise) = (finish(then, then_value)?.0, finish(otherwise, other_value)?.0);
        self.emit(Stmt::If { condition, then, otherwise });
        self.outcome(join)
    }

    fn select(&mut self, condition: ir::Expr, then: &Value, otherwise: &Value) -> Flow {
        let mut others = otherwise.leaves().into_iter();
        let condition = if others.len() > 1 { self.repeatable("condition", condition) } else { condition };
        then.map("", &mut |_, _, leaf| {
            let other = others.next().map_or_else(|| leaf.clone(), |(_, other)| other);
            Ok(condition.select(&self.load(leaf), &self.load(&other)).into())
        })
    }

    fn test_conjunct(&mut self, conjunct: &'static Expr) -> Flow<(ir::Expr, Match)> {
        let Expr::Let(pattern, value) = conjunct else { return Ok((self.scalar(conjunct)?, None)) };
        let value = self.value(value)?;
        let value = self.freeze(&value)?;
        Ok((self.test(pattern, &value)?, Some((pattern, value))))
    }

    fn bind_match(&mut self, found: Match) -> Flow<()> {
        found.map_or(Ok(()), |(pattern, value)| self.bind(pattern, &value, usize::MAX))
    }

    /// Runs `then` if all conjuncts hold.
    fn when_all(&mut self, conjuncts: &[&'static Expr], then: &mut dyn FnMut(&mut Self) -> Flow<()>) -> Flow<()> {
        let Some((first, rest)) = conjuncts.split_first() else { return then(self) };
        let (holds, found) = self.test_conjunct(first)?;
        self.when(holds, |this| this.bind_match(found).and_then(|()| this.when_all(rest, then)))
    }

    pub(super) fn conditional(
        &mut self,
        condition: &'static Expr,
        then: &'static Expr,
        otherwise: Option<&'static Expr>,
    ) -> Flow {
        match (&conjuncts(condition)[..], otherwise) {
            (&[conjunct], Some(otherwise)) => {
                let (holds, found) = self.test_conjunct(conjunct)?;
                self.branch(
                    holds,
                    |this| this.bind_match(found).and_then(|()| this.value(then)),
                    |this| this.value(otherwise),
                )
            }
            (conjuncts, None) => self.when_all(conjuncts, &mut |this| this.value(then).map(drop)).map(|()| Value::UNIT),
            (conjuncts, Some(otherwise)) => self.labelled(|this, exit| {
                this.when_all(conjuncts, &mut |this| this.value(then).and_then(|value| this.leave(exit, &value)))?;
                this.value(otherwise)
            }),
        }
    }

    pub(super) fn choice(&mut self, subject: &'static Expr, arms: &'static [Arm]) -> Flow {
        let subject = self.value(subject)?;
        let subject = self.freeze(&subject)?;
        let cases = arms.iter().flat_map(|arm| match &arm.pattern {
            Pattern::Or(choices) if arm.guard.is_some() => choices.iter().map(|choice| (choice, arm)).collect(),
            pattern => vec![(pattern, arm)],
        });
        self.cases(&subject, &cases.collect::<Vec<_>>())
    }

    fn cases(&mut self, subject: &Value, cases: &[Case]) -> Flow {
        let Some((&(pattern, arm), rest)) = cases.split_first() else { return Err(Stop::Diverged) };
        // rustc saw that some arm matches, so the last needs no test.
        let mut holds = if rest.is_empty() { ir::Expr::bool(true) } else { self.test(pattern, subject)? };
        match arm.guard.as_ref().map(|guard| (guard, conjuncts(guard))) {
            Some((guard, parts))
                if binders(pattern).is_empty() && parts.len() == 1 && !matches!(guard, Expr::Let(..)) =>
            {
                holds = self.short_circuit(holds, true, |this| this.scalar(guard))?;
            }
            Some((_, parts)) => {
                return self.labelled(|this, exit| {
                    this.when(holds, |this| {
                        this.bind(pattern, subject, usize::MAX)?;
                        this.when_all(&parts, &mut |this| {
                            this.value(&arm.body).and_then(|value| this.leave(exit, &value))
                        })
                    })?;
                    this.cases(subject, rest)
                });
            }
            None => {}
        }
        self.branch(
            holds,
            |this| this.bind(pattern, subject, usize::MAX).and_then(|()| this.value(&arm.body)),
            |this| this.cases(subject, rest),
        )
    }

    /// A block that `lower` may leave early, through the exit that it is given.
    pub(super) fn labelled(&mut self, lower: impl FnOnce(&mut Self, Exit) -> Flow) -> Flow {
        let exit = self.exit();
        let (body, tail) = self.nested(|this| lower(this, exit))?;
        if self.joined(exit.join).slots.is_none() {
            self.splice(body);
            return tail.ok_or(Stop::Diverged);
        }
        let (body, _) = self.continued(body, |this| tail.map_or(Ok(()), |tail| this.arrive(exit.join, &tail)))?;
        self.emit(Stmt::Block { label: exit.label, body });
        self.outcome(exit.join)
    }

    pub(super) fn with_target<T>(&mut self, exit: Exit, lower: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        self.frame.targets.push(exit);
        let result = lower(self);
        self.frame.targets.pop();
        result
    }

    pub(super) fn repetition(&mut self, condition: Option<&'static Expr>, body: &'static Block) -> Flow {
        let exit = self.exit();
        let round = |this: &mut Self| {
            for conjunct in condition.map(conjuncts).unwrap_or_default() {
                let (holds, found) = this.test_conjunct(conjunct)?;
                this.when(holds.not(), |this| this.leave(exit, &Value::UNIT))?;
                this.bind_match(found)?;
            }
            this.block(body)
        };
        let (body, _) = self.in_rounds(|this| this.nested(|this| this.with_target(exit, round)))?;
        self.emit(Stmt::Loop { label: exit.label, body });
        self.outcome(exit.join)
    }

    pub(super) fn jump(&mut self, expr: &'static Expr) -> Flow {
        let target = |this: &Self, distance: usize| this.frame.targets[this.frame.targets.len() - 1 - distance];
        match expr {
            Expr::Break(distance, value) => {
                let value = value.as_deref().map_or(Ok(Value::UNIT), |value| self.value(value))?;
                self.leave(target(self, *distance), &value)
            }
            Expr::Continue(distance) => {
                self.emit(Stmt::Continue(target(self, *distance).label));
                Err(Stop::Diverged)
            }
            Expr::Return(value) => {
                let value = value.as_deref().map_or(Ok(Value::UNIT), |value| self.value(value))?;
                self.return_value(&value)
            }
            Expr::Try(option) => {
                let option = self.value(option)?;
                let option = self.freeze(&option)?;
                let is_none = self.is_some(&option)?.not();
                self.when(is_none, |this| this.return_value(&Value::none()))?;
                self.parts(&option)?.and_then(|mut parts| parts.pop()).ok_or(Stop::Diverged)
            }
            _ => unreachable!("only jumps come here"),
        }
    }

    fn return_value<T>(&mut self, value: &Value) -> Flow<T> {
        if let Some(exit) = self.frame.exit {
            return self.leave(exit, value);
        }
        self.emit(Stmt::Return);
        Err(Stop::Diverged)
    }
}

/// Whether both values are only scalars, so that `?:` can choose each.
fn is_selectable(a: &Value, b: &Value) -> bool {
    let (a_leaves, b_leaves) = (a.leaves(), b.leaves());
    let is_scalar =
        |(role, leaf): &(Role, super::value::Leaf)| matches!(role, Role::Data | Role::Borrowed) && !leaf.is_array();
    !a.is_abstract() && a_leaves.len() == b_leaves.len() && a_leaves.iter().chain(&b_leaves).all(is_scalar)
}
