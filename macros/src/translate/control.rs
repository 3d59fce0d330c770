//! Branches, loops, jumps and closures.

use super::constness::Origin;
use super::edits::Subject;
use super::facts::Facts;
use super::reach::Reach;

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
        let (start, body) = (self.sections.passed, self.block(&block.block).syntax);
        self.sections.mark(&mut self.edits, expr, Extent::Whole, start);
        Node { syntax: syntax::Expr::Labelled(body), facts: Facts::run_time(Origin::Expr(expr), false) }
    }

    pub(super) fn branch(&mut self, expr: &'a Expr, branch: &'a syn::ExprIf) -> Node<'a> {
        let before_condition = self.sections.passed;
        let (condition, hook) = self.condition(&branch.cond);
        let is_chain = has_let(&branch.cond) && matches!(*branch.cond, Expr::Binary(_));
        let (start, then) =
            (if is_chain { before_condition } else { self.sections.passed }, self.plain_block(&branch.then_branch));

        let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| self.expr(otherwise));

        let lends_temporaries = has_let(&branch.cond) && otherwise.is_some();
        if lends_temporaries {
            self.sections.mark(&mut self.edits, expr, Extent::Arms, start);
        }
        hook.into_iter().for_each(|hook| self.edits.watch(expr, hook));
        if !lends_temporaries {
            self.sections.mark(&mut self.edits, expr, Extent::Whole, start);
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
        hook.into_iter().for_each(|hook| self.edits.watch(expr, hook));
        node
    }

    fn let_condition(&mut self, expr: &'a Expr, test: &'a syn::ExprLet) -> (Node<'a>, Option<Watch>) {
        let value = self.expr(&test.expr);
        let subject = self.subject(&test.expr, &value.facts);
        let hook = self.edits.note_let(&test.pat, &subject, true).map(Watch::AfterHook);
        let syntax = syntax::Expr::Let {
            pattern: self.testing_pattern(&test.pat, &test.expr, &value.facts),
            value: value.syntax.into(),
        };
        (Node { syntax, facts: Facts::run_time(Origin::Expr(expr), true).reaching(Reach::DATA) }, hook)
    }

    pub(super) fn subject<'s>(&self, expr: &'s Expr, facts: &'s Facts<'s>) -> Subject<'s> {
        Subject { expr, facts, is_typed_variable: self.names.is_typed_variable(expr) }
    }

    pub(super) fn choice(&mut self, expr: &'a Expr, choice: &'a syn::ExprMatch) -> Node<'a> {
        let value = self.expr(&choice.expr);
        let start = self.sections.passed;
        let mut facts = Facts { plain: true, ..Facts::joined([&value.facts]).reaching(Reach::DATA) };
        let arms = Vec::from_iter(choice.arms.iter().map(|arm| {
            let pattern = self.testing_pattern(&arm.pat, &choice.expr, &value.facts);
            let guard = arm.guard.as_ref().map(|(_, guard)| self.expr(guard).syntax);
            let body = self.expr(&arm.body);

            facts = Facts::joined([&facts, &body.facts]);
            if guard.is_some() {
                facts = facts.clone().at_run_time(expr);
            }
            syntax::Arm { pattern, guard, body: body.syntax }
        }));
        self.sections.mark(&mut self.edits, expr, Extent::Arms, start);
        let subject = self.subject(&choice.expr, &value.facts);
        self.edits.note_match(expr, &choice.arms, &subject);
        Node { syntax: syntax::Expr::Match { subject: value.syntax.into(), arms }, facts }
    }

    pub(super) fn repetition(&mut self, expr: &'a Expr) -> Node<'a> {
        let (start, mut hook) = (self.sections.passed, None);
        let syntax = match expr {
            Expr::ForLoop(each) => {
                let unroll = each.attrs.iter().any(|attribute| attribute.path().is_ident("unroll"));
                let items = self.expr(&each.expr);
                let item = Facts::run_time(Origin::Pattern("a loop variable"), items.facts.plain);
                let item = item.reaching(items.facts.reach.derived(items.facts.reach));
                self.edits.note_bindings(expr, [&*each.pat], &item);
                let pattern = self.binding_pattern(&each.pat, &item);
                let body = self.block(&each.body).syntax;
                syntax::Expr::For { unroll, pattern, items: items.syntax.into(), body }
            }
            Expr::While(repeat) => {
                let condition;
                (condition, hook) = self.condition(&repeat.cond);
                let body = self.block(&repeat.body).syntax;

                syntax::Expr::While { condition: condition.syntax.into(), body }
            }
            Expr::Loop(repeat) => syntax::Expr::Loop(self.block(&repeat.body).syntax),
            _ => unreachable!("only loops come here"),
        };

        if self.sections.passed.continues > start.continues {
            self.sections.mark(&mut self.edits, expr, Extent::Body, start);
        }
        hook.into_iter().for_each(|hook| self.edits.watch(expr, hook));
        self.sections.mark(&mut self.edits, expr, Extent::Whole, start);
        Node { syntax, facts: Facts::run_time(Origin::Expr(expr), false) }
    }

    pub(super) fn jump(&mut self, expr: &'a Expr) -> Node<'a> {
        let distance = self.names.distance(expr);
        let never = Facts::run_time(Origin::Expr(expr), true).reaching(Reach::DATA);
        let (syntax, facts) = match expr {
            Expr::Break(jump) => (syntax::Expr::Break { distance, value: self.optional_expr(&jump.expr) }, never),
            Expr::Continue(_) => (syntax::Expr::Continue { distance }, never),
            Expr::Return(jump) => (syntax::Expr::Return(self.optional_expr(&jump.expr)), never),
            Expr::Try(attempt) => {
                let option = self.expr(&attempt.expr);
                if matches!(*attempt.expr, Expr::Field(_) | Expr::Index(_)) {
                    self.edits.add(&attempt.expr, Edit::Parenthesize);
                }
                (
                    syntax::Expr::Try(option.syntax.into()),
                    Facts { plain: option.facts.plain, reach: option.facts.reach, ..never },
                )
            }
            _ => unreachable!("only jumps come here"),
        };
        self.sections.passed.continues += usize::from(matches!(expr, Expr::Continue(_)));
        self.sections.passed.returns += usize::from(matches!(expr, Expr::Return(_) | Expr::Try(_)));
        Node { syntax, facts }
    }

    fn optional_expr(&mut self, expr: &'a Option<Box<Expr>>) -> Option<Box<syntax::Expr>> {
        expr.as_ref().map(|expr| self.expr(expr).syntax.into())
    }

    pub(super) fn closure(&mut self, expr: &'a Expr, closure: &'a syn::ExprClosure) -> Node<'a> {
        let argument = Facts::run_time(Origin::Pattern("a closure's parameter"), false);
        self.edits.note_bindings(expr, &closure.inputs, &argument);
        let parameters = Vec::from_iter(closure.inputs.iter().map(|pattern| self.binding_pattern(pattern, &argument)));
        let result = if let syn::ReturnType::Type(_, ty) = &closure.output { self.declared_type(ty) } else { None };
        let (start, body) = (self.sections.passed, self.expr(&closure.body));
        let (returns, may_meet) =
            (self.sections.passed.returns > start.returns, self.sections.passed.calls > start.calls);
        if returns {
            self.sections.mark(&mut self.edits, expr, Extent::Body, start);
        }
        self.sections.passed.closures += usize::from(may_meet);

        let is_move = closure.capture.is_some();
        // A closure's facts describe its result, since methods such as `map` pass that result on.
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
