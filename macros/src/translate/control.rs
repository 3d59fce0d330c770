//! Branches, loops, jumps and closures.

use super::facts::{Facts, Origin};
use super::reach::Reach;
use super::scope::Target;
use super::{Node, Translator};
use crate::instrument::edit::Edit;
use crate::instrument::watch::{Extent, Watch};

use syn::Expr;

impl<'a> Translator<'a> {
    pub(super) fn plain_block(&mut self, block: &'a syn::Block) -> Node<'a> {
        let node = self.block(block);
        Node { syntax: syntax::Expr::Block(node.syntax), facts: Facts { in_constant_memory: false, ..node.facts } }
    }

    pub(super) fn labelled_block(&mut self, expr: &'a Expr, block: &'a syn::ExprBlock) -> Node<'a> {
        if block.label.is_none() {
            return self.plain_block(&block.block);
        }
        let (start, body) = (self.passed, self.target_block(&block.label, false, &block.block));
        self.section(expr, Extent::Whole, start);
        Node { syntax: syntax::Expr::Labelled(body), facts: Facts::run_time(Origin::Expr(expr), false) }
    }

    fn enter_target(&mut self, label: &'a Option<syn::Label>, is_loop: bool) {
        self.scopes.targets.push(Target { label: label.as_ref().map(|label| &label.name.ident), is_loop });
    }

    fn target_block(&mut self, label: &'a Option<syn::Label>, is_loop: bool, block: &'a syn::Block) -> syntax::Block {
        self.enter_target(label, is_loop);
        let body = self.block(block).syntax;
        self.scopes.targets.pop();
        body
    }

    pub(super) fn branch(&mut self, expr: &'a Expr, branch: &'a syn::ExprIf) -> Node<'a> {
        let (mark, before_condition) = (self.scopes.mark(), self.passed);
        let (condition, hook) = self.condition(&branch.cond);
        let is_chain = has_let(&branch.cond) && matches!(*branch.cond, Expr::Binary(_));
        let (start, then) =
            (if is_chain { before_condition } else { self.passed }, self.plain_block(&branch.then_branch));
        self.scopes.leave(mark);
        let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| self.expr(otherwise));

        let lends_temporaries = has_let(&branch.cond) && otherwise.is_some();
        if lends_temporaries {
            self.section(expr, Extent::Arms, start);
        }
        hook.into_iter().for_each(|hook| self.watch(expr, hook));
        if !lends_temporaries {
            self.section(expr, Extent::Whole, start);
        }
        let facts = Facts::joined([&condition, &then].into_iter().chain(&otherwise).map(|node| &node.facts));
        let otherwise = otherwise.map(|node| node.syntax.into());
        Node {
            syntax: syntax::Expr::If { condition: condition.syntax.into(), then: then.syntax.into(), otherwise },
            facts,
        }
    }

    /// The condition of an `if` or a `while`, and the edit that the `if` or `while` needs for it.
    fn condition(&mut self, condition: &'a Expr) -> (Node<'a>, Option<Watch>) {
        match condition {
            Expr::Let(test) => self.let_condition(condition, test),
            _ => (self.expr(condition), None),
        }
    }

    pub(super) fn let_in_chain(&mut self, expr: &'a Expr, test: &'a syn::ExprLet) -> Node<'a> {
        let (node, hook) = self.let_condition(expr, test);
        hook.into_iter().for_each(|hook| self.watch(expr, hook));
        node
    }

    /// Its variables stay in scope until the `if`, `while` or arm around it ends.
    fn let_condition(&mut self, expr: &'a Expr, test: &'a syn::ExprLet) -> (Node<'a>, Option<Watch>) {
        self.check_attributes(&test.attrs, false);
        let value = self.expr(&test.expr);
        let hook = self.note_let(&test.pat, &test.expr, &value.facts, true).map(Watch::AfterHook);
        let syntax =
            syntax::Expr::Let { pattern: self.testing_pattern(&test.pat, &value.facts), value: value.syntax.into() };
        (Node { syntax, facts: Facts::run_time(Origin::Expr(expr), true).reaching(Reach::DATA) }, hook)
    }

    pub(super) fn choice(&mut self, expr: &'a Expr, choice: &'a syn::ExprMatch) -> Node<'a> {
        let value = self.expr(&choice.expr);
        let start = self.passed;
        let mut facts = Facts { plain: true, ..Facts::joined([&value.facts]).reaching(Reach::DATA) };
        let arms = Vec::from_iter(choice.arms.iter().map(|arm| {
            self.check_attributes(&arm.attrs, false);
            let mark = self.scopes.mark();
            let pattern = self.testing_pattern(&arm.pat, &value.facts);
            let guard = arm.guard.as_ref().map(|(_, guard)| self.expr(guard).syntax);
            let body = self.expr(&arm.body);
            self.scopes.leave(mark);
            facts = Facts::joined([&facts, &body.facts]);
            if guard.is_some() {
                facts = facts.clone().at_run_time(expr);
            }
            syntax::Arm { pattern, guard, body: body.syntax }
        }));
        self.section(expr, Extent::Arms, start);
        self.note_match(expr, choice, &value.facts);
        Node { syntax: syntax::Expr::Match { subject: value.syntax.into(), arms }, facts }
    }

    pub(super) fn repetition(&mut self, expr: &'a Expr) -> Node<'a> {
        let (mark, start, mut hook) = (self.scopes.mark(), self.passed, None);
        let syntax = match expr {
            Expr::ForLoop(each) => {
                let (unroll, items) = (self.check_attributes(&each.attrs, true), self.expr(&each.expr));
                let item = Facts::run_time(Origin::Pattern("a loop variable"), items.facts.plain);
                let item = item.reaching(items.facts.reach.derived(items.facts.reach));
                self.note_bindings(expr, [&*each.pat], &item);
                let pattern = self.binding_pattern(&each.pat, &item);
                let body = self.target_block(&each.label, true, &each.body);
                syntax::Expr::For { unroll, pattern, items: items.syntax.into(), body }
            }
            Expr::While(repeat) => {
                self.enter_target(&repeat.label, true);
                let condition;
                (condition, hook) = self.condition(&repeat.cond);
                let body = self.block(&repeat.body).syntax;
                self.scopes.targets.pop();
                syntax::Expr::While { condition: condition.syntax.into(), body }
            }
            Expr::Loop(repeat) => syntax::Expr::Loop(self.target_block(&repeat.label, true, &repeat.body)),
            _ => unreachable!("only loops come here"),
        };
        self.scopes.leave(mark);
        if self.passed.continues > start.continues {
            self.section(expr, Extent::Body, start);
        }
        hook.into_iter().for_each(|hook| self.watch(expr, hook));
        self.section(expr, Extent::Whole, start);
        Node { syntax, facts: Facts::run_time(Origin::Expr(expr), false) }
    }

    pub(super) fn jump(&mut self, expr: &'a Expr) -> Node<'a> {
        // rustc refuses a jump that has no target.
        let distance =
            |label: &Option<syn::Lifetime>| self.scopes.distance(label.as_ref().map(|label| &label.ident)).unwrap_or(0);
        let never = Facts::run_time(Origin::Expr(expr), true).reaching(Reach::DATA);
        let (syntax, facts) = match expr {
            Expr::Break(jump) => {
                (syntax::Expr::Break { distance: distance(&jump.label), value: self.optional_expr(&jump.expr) }, never)
            }
            Expr::Continue(jump) => (syntax::Expr::Continue { distance: distance(&jump.label) }, never),
            Expr::Return(jump) => (syntax::Expr::Return(self.optional_expr(&jump.expr)), never),
            Expr::Try(attempt) => {
                let option = self.expr(&attempt.expr);
                if matches!(*attempt.expr, Expr::Field(_) | Expr::Index(_)) {
                    self.edit(&attempt.expr, Edit::Parenthesize);
                }
                (
                    syntax::Expr::Try(option.syntax.into()),
                    Facts { plain: option.facts.plain, reach: option.facts.reach, ..never },
                )
            }
            _ => unreachable!("only jumps come here"),
        };
        self.passed.continues += usize::from(matches!(expr, Expr::Continue(_)));
        self.passed.returns += usize::from(matches!(expr, Expr::Return(_) | Expr::Try(_)));
        Node { syntax, facts }
    }

    fn optional_expr(&mut self, expr: &'a Option<Box<Expr>>) -> Option<Box<syntax::Expr>> {
        expr.as_ref().map(|expr| self.expr(expr).syntax.into())
    }

    pub(super) fn closure(&mut self, expr: &'a Expr, closure: &'a syn::ExprClosure) -> Node<'a> {
        if closure.asyncness.is_some() || closure.constness.is_some() || closure.movability.is_some() {
            return self.refuse(expr, "only plain and `move` closures are supported in device code");
        }
        let mark = self.scopes.mark();
        let outer_targets = std::mem::take(&mut self.scopes.targets);
        let argument = Facts::run_time(Origin::Pattern("a closure's parameter"), false);
        self.note_bindings(expr, &closure.inputs, &argument);
        let parameters = Vec::from_iter(closure.inputs.iter().map(|pattern| self.binding_pattern(pattern, &argument)));
        let result = if let syn::ReturnType::Type(_, ty) = &closure.output { self.declared_type(ty) } else { None };
        let (start, body) = (self.passed, self.expr(&closure.body));
        let (returns, may_meet) = (self.passed.returns > start.returns, self.passed.calls > start.calls);
        if returns {
            self.section(expr, Extent::Body, start);
        }
        self.passed.closures += usize::from(may_meet);
        self.scopes.targets = outer_targets;
        self.scopes.leave(mark);
        let is_move = closure.capture.is_some();
        // A closure reaches what it gives.
        let facts = Facts::run_time(Origin::Expr(expr), body.facts.plain);
        let reach = if returns { Reach::ANY } else { body.facts.reach };
        Node {
            syntax: syntax::Expr::Closure { is_move, parameters, result, body: body.syntax.into() },
            facts: Facts { iterator: body.facts.iterator, may_meet, reach, ..facts },
        }
    }
}

/// Whether a condition is a `let`, or a chain with one.
pub fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(syn::ExprBinary { left, op: syn::BinOp::And(_), right, .. }) => has_let(right) || has_let(left),
        _ => matches!(condition, Expr::Let(_)),
    }
}
