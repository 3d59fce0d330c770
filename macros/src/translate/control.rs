//! Branches, loops, jumps and closures.

use super::facts::{Facts, Origin};
use super::scope::Target;
use super::text::{list, optional, text};
use super::{Node, Translator};
use std::collections::BTreeSet;
use syn::Expr;

impl<'a> Translator<'a> {
    pub(super) fn plain_block(&mut self, block: &'a syn::Block) -> Node<'a> {
        let node = self.block(block);
        Node { text: text!("Block", node.text), facts: Facts { in_constant_memory: false, ..node.facts } }
    }

    pub(super) fn labelled_block(&mut self, expr: &'a Expr, block: &'a syn::ExprBlock) -> Node<'a> {
        if block.label.is_none() {
            return self.plain_block(&block.block);
        }
        let body = self.target_block(&block.label, false, &block.block);
        Node { text: text!("Labelled", body), facts: Facts::run_time(Origin::Expr(expr), false) }
    }

    fn enter_target(&mut self, label: &'a Option<syn::Label>, is_loop: bool) {
        self.scopes.targets.push(Target { label: label.as_ref().map(|label| &label.name.ident), is_loop });
    }

    fn target_block(&mut self, label: &'a Option<syn::Label>, is_loop: bool, block: &'a syn::Block) -> String {
        self.enter_target(label, is_loop);
        let body = self.block(block).text;
        self.scopes.targets.pop();
        body
    }

    pub(super) fn branch(&mut self, branch: &'a syn::ExprIf) -> Node<'a> {
        let mark = self.scopes.mark();
        let (condition, then) = (self.expr(&branch.cond), self.plain_block(&branch.then_branch));
        self.scopes.leave(mark);
        let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| self.expr(otherwise));
        let facts = Facts::joined([&condition, &then].into_iter().chain(&otherwise).map(|node| &node.facts));
        Node { text: text!("If", condition.text, then.text, optional(otherwise.map(|node| node.text))), facts }
    }

    /// Its variables stay in scope until the `if`, `while` or arm around it ends.
    pub(super) fn let_condition(&mut self, expr: &'a Expr, test: &'a syn::ExprLet) -> Node<'a> {
        let value = self.expr(&test.expr);
        let text = text!("Let", self.testing_pattern(&test.pat, &value.facts), value.text);
        Node { text, facts: Facts::run_time(Origin::Expr(expr), true) }
    }

    pub(super) fn choice(&mut self, expr: &'a Expr, choice: &'a syn::ExprMatch) -> Node<'a> {
        let value = self.expr(&choice.expr);
        let mut facts = Facts { plain: true, ..Facts::joined([&value.facts]) };
        let arms = list(choice.arms.iter().map(|arm| {
            self.check_attributes(&arm.attrs, false);
            let mark = self.scopes.mark();
            let pattern = self.testing_pattern(&arm.pat, &value.facts);
            let guard = arm.guard.as_ref().map(|(_, guard)| self.expr(guard).text);
            let body = self.expr(&arm.body);
            self.scopes.leave(mark);
            facts = Facts::joined([&facts, &body.facts]);
            if guard.is_some() {
                facts = facts.clone().at_run_time(expr);
            }
            text!(pattern, optional(guard), body.text)
        }));
        Node { text: text!("Match", value.text, arms), facts }
    }

    pub(super) fn repetition(&mut self, expr: &'a Expr) -> Node<'a> {
        let mark = self.scopes.mark();
        let text = match expr {
            Expr::ForLoop(each) => {
                let (unroll, items) = (self.check_attributes(&each.attrs, true), self.expr(&each.expr));
                let item = Facts {
                    lends: items.facts.lends,
                    ..Facts::run_time(Origin::Pattern("a loop variable"), items.facts.plain)
                };
                let pattern = self.binding_pattern(&each.pat, &item);
                text!("For", unroll, pattern, items.text, self.target_block(&each.label, true, &each.body))
            }
            Expr::While(repeat) => {
                self.enter_target(&repeat.label, true);
                let text = text!("While", self.expr(&repeat.cond).text, self.block(&repeat.body).text);
                self.scopes.targets.pop();
                text
            }
            Expr::Loop(repeat) => text!("Loop", self.target_block(&repeat.label, true, &repeat.body)),
            _ => unreachable!("only loops come here"),
        };
        self.scopes.leave(mark);
        Node { text, facts: Facts::run_time(Origin::Expr(expr), false) }
    }

    pub(super) fn jump(&mut self, expr: &'a Expr) -> Node<'a> {
        // rustc refuses a jump that has no target.
        let distance =
            |label: &Option<syn::Lifetime>| self.scopes.distance(label.as_ref().map(|label| &label.ident)).unwrap_or(0);
        let (text, plain) = match expr {
            Expr::Break(jump) => (text!("Break", distance(&jump.label), self.optional_expr(&jump.expr)), true),
            Expr::Continue(jump) => (text!("Continue", distance(&jump.label)), true),
            Expr::Return(jump) => (text!("Return", self.optional_expr(&jump.expr)), true),
            Expr::Try(attempt) => {
                let option = self.expr(&attempt.expr);
                (text!("Try", option.text), option.facts.plain)
            }
            _ => unreachable!("only jumps come here"),
        };
        Node { text, facts: Facts::run_time(Origin::Expr(expr), plain) }
    }

    fn optional_expr(&mut self, expr: &'a Option<Box<Expr>>) -> String {
        optional(expr.as_ref().map(|expr| self.expr(expr).text))
    }

    pub(super) fn closure(&mut self, expr: &'a Expr, closure: &'a syn::ExprClosure) -> Node<'a> {
        if closure.asyncness.is_some() || closure.constness.is_some() || closure.movability.is_some() {
            return self.refuse(expr, "only plain and `move` closures are supported in device code");
        }
        let (mark, outer_count, first_use) = (self.scopes.mark(), self.scopes.count(), self.scopes.uses.len());
        let outer_targets = std::mem::take(&mut self.scopes.targets);
        let argument = Facts { lends: true, ..Facts::run_time(Origin::Pattern("a closure's parameter"), false) };
        let parameters = list(closure.inputs.iter().map(|pattern| self.binding_pattern(pattern, &argument)));
        let body = self.expr(&closure.body);
        self.scopes.targets = outer_targets;
        self.scopes.leave(mark);
        let used =
            self.scopes.uses[first_use..].iter().filter(|&&number| number < outer_count && closure.capture.is_some());
        let copied = list(used.collect::<BTreeSet<_>>());
        Node {
            text: text!("Closure", copied, parameters, body.text),
            facts: Facts { iterator: body.facts.iterator, ..Facts::run_time(Origin::Expr(expr), body.facts.plain) },
        }
    }
}
