//! Follows a thread through the statements.

use super::merges::Edge;
use super::variables::{Content, integer_type};
use super::{Claim, Comparison, Question, Surveyor};
use crate::compile::ir::{CheckStmt, Expr, Init, Jump, Scalar, Stmt, VarId};
use crate::compile::prove::numeric::{Op, Range};
use crate::compile::prove::symbolic::{Definition, ValueId};

impl Surveyor<'_> {
    pub(super) fn list(&mut self, body: &[Stmt]) {
        for stmt in body {
            let id = self.numbering.enter(stmt);
            if self.is_live {
                self.statement = id;
                self.visit(stmt);
            }
            self.numbering.leave(id);
        }
    }

    fn visit(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(var, Init::Value(value)) => self.bind(*var, value),
            Stmt::Let(var, Init::Later) if self.variables.is_tracked(*var) => {
                self.variables.set(*var, Content::Unassigned)
            }
            Stmt::Let(var, Init::Zero) if self.variables.is_tracked(*var) => {
                self.bind(*var, &Expr::int(self.kernel.place(*var).scalar(), 0));
            }
            Stmt::Let(var, Init::List(elements)) if !self.variables.is_written(*var) => {
                self.fixed_array(*var, elements)
            }
            Stmt::Assign { place, value } if place.as_var().is_some() => {
                place.as_var().into_iter().for_each(|var| self.bind(var, value));
            }
            Stmt::If { condition, then, otherwise } => self.branch(condition, then, otherwise),
            Stmt::For(counted) => self.counted_loop(counted),
            Stmt::Loop { label, body } => self.open_loop(*label, body),
            Stmt::Block { label, body } => self.within(Jump::Break(*label), |this| this.list(body)),
            Stmt::Call(call) => self.within(Jump::Break(call.label), |this| {
                call.parameters.iter().for_each(|(var, value)| this.bind(*var, value));
                this.list(&call.body);
            }),
            Stmt::Break(label) => self.jump(Jump::Break(*label)),
            Stmt::Continue(label) => self.jump(Jump::Continue(*label)),
            Stmt::Return => self.is_live = false,
            Stmt::Check(check) => self.check(check),
            _ => stmt.expressions().into_iter().for_each(|expr| self.scan(expr)),
        }
        if let Stmt::Native { result: Some(result), .. } = stmt
            && self.variables.is_tracked(*result)
        {
            let value = self.knowledge.unknown(self.kernel.place(*result).scalar());
            self.assign(*result, value);
        }
    }

    fn bind(&mut self, var: VarId, value: &Expr) {
        if self.variables.is_tracked(var) {
            let value = self.value(value);
            self.assign(var, value);
        } else {
            self.scan(value);
        }
    }

    pub(super) fn assign(&mut self, var: VarId, value: ValueId) {
        let range = self.knowledge.range(value);
        self.claim_small(Claim::SmallVariable(var), self.knowledge.values[value].ty, range);
        let node = &self.knowledge.values[value];
        if node.ty == Scalar::U64 && node.depends_on_data && !self.variables.is_written(var) {
            self.claim(Claim::WordVariable(var), range, Range::of(Scalar::U32));
        }
        self.variables.set(var, Content::Holds(value));
    }

    fn fixed_array(&mut self, var: VarId, elements: &[Expr]) {
        if elements.first().and_then(integer_type).is_none() {
            return elements.iter().for_each(|element| self.scan(element));
        }
        let mut all = self.knowledge.code.constant(Range::EMPTY);
        for element in elements {
            let value = self.value(element);
            let range = self.knowledge.range(value);
            all = self.knowledge.code.step(Op::Join, all, range);
        }
        self.contents.insert(var, all);
    }

    fn branch(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) {
        let flag = self.value(condition);
        let gives_facts = !self.is_passed_flag(condition);
        let mark = self.mark();
        let mut edges = Vec::new();
        for (truth, body) in [(true, then), (false, otherwise)] {
            self.restore(mark);
            // An empty `else` needs its condition only if the `then` assigned variables, whose values then depend on
            // the branch.
            let is_idle = body.is_empty() && edges.first().is_some_and(Edge::is_plain);
            if gives_facts && !is_idle {
                self.knowledge.assume((flag, truth));
            }
            self.list(body);
            if !truth && edges.is_empty() {
                return;
            }
            edges.extend(self.edge(mark));
        }
        self.merge(mark, edges);
    }

    fn check(&mut self, CheckStmt { site, holds, values, passed }: &CheckStmt) {
        let (statement, flag) = (self.statement, self.value(holds));
        for value in values {
            if integer_type(value).is_some() {
                self.value(value);
            } else {
                self.scan(value);
            }
        }
        let range = self.knowledge.range(flag);
        let id = self.claim(Claim::Passes(statement), range, Range::TRUE);
        let sides = match self.knowledge.values[flag].kind {
            Definition::Binary { op: test, left: a, right: b } if test.is_comparison() => {
                Some(Comparison { left: self.knowledge.range(a), test, right: self.knowledge.range(b) })
            }
            _ => None,
        };
        let (has_unknowns, is_panic) = (self.knowledge.values[flag].depends_on_data, holds.as_bool() == Some(false));
        self.claims.questions.push(Question {
            statement,
            site: *site,
            id,
            sides,
            holds: holds.clone(),
            has_unknowns,
            is_panic,
        });
        match passed {
            Some(passed) => {
                if self.deferred.iter().rev().take(RECENT_CHECKS).any(|earlier| *earlier == flag) {
                    self.claim_always(Claim::Repeats(statement));
                }
                self.deferred.push(flag);
                self.passed.insert(*passed);
                self.variables.set(*passed, Content::Holds(flag));
            }
            None if is_panic => self.is_live = false,
            None => self.knowledge.assume((flag, true)),
        }
    }
}

/// How many of the latest deferred checks are searched for an equal one.
const RECENT_CHECKS: usize = 64;
