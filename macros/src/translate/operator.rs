//! Unary and binary operators. Where an operand could be a struct, probes find the `impl` that rustc chose.

use super::control::has_let;
use super::expr::start;
use super::facts::Facts;
use super::literal::is_untyped;
use super::location::at;
use super::reach::Reach;
use super::sizes::doubts::Operand;
use super::{Node, Translator};
use crate::instrument::edit::{Edit, Verified};
use crate::instrument::watch::Extent;
use crate::names::{ends, spanning};
use crate::operators;
use crate::parse::unfold::bare;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::Expr;

impl<'a> Translator<'a> {
    pub(super) fn unary(&mut self, expr: &'a Expr, unary: &'a syn::ExprUnary) -> Node<'a> {
        let (name, operand) = (operators::unary_trait(&unary.op), self.expr(&unary.expr));
        self.edits.note_operand(&unary.expr, &operand.facts);
        let mut facts = Facts::joined([&operand.facts]).reaching(Reach::DATA);
        let overload = (!operand.facts.plain).then(|| {
            let probe = self.probe_with(&unary.expr, Edit::Probe);
            let operands = [(); 2].map(|()| Operand { expr: &unary.expr, facts: &operand.facts, probe: &probe });
            self.holes.doubt_operator(&mut facts, unary.op, false, operands);
            self.overload(name, ends(unary.op).0, &probe, &probe)
        });
        let (at, operator) = (at(start(expr)), operators::named(name));
        Node { syntax: syntax::Expr::Unary { at, operator, operand: operand.syntax.into(), overload }, facts }
    }

    pub(super) fn binary(&mut self, expr: &'a Expr, binary: &'a syn::ExprBinary) -> Node<'a> {
        let Some(name) = operators::binary_name(&binary.op) else { return Node::refused() };
        if name.ends_with("Assign") {
            return self.update(expr, binary, name);
        }
        if matches!(name, "And" | "Or") {
            return self.lazy_boolean(expr, binary, name);
        }
        let (left, right) = self.operands(&binary.left, &binary.right, name.starts_with("Sh"));
        let mut facts = Facts::joined([&left.facts, &right.facts]).reaching(Reach::DATA);
        // Numbers in an operation have one type, but for the distance of a shift.
        if facts.plain {
            facts.may_be_inferred_later =
                left.facts.may_be_inferred_later && (right.facts.may_be_inferred_later || name.starts_with("Sh"));
        }
        let is_ordering = matches!(name, "Lt" | "Le" | "Gt" | "Ge");
        let is_equality = matches!(name, "Eq" | "Ne");
        let sides = [(&*binary.left, &left.facts), (&*binary.right, &right.facts)];
        if is_ordering {
            self.edits.note_looked_at(&binary.left, &left.facts, false);
            self.edits.note_right_of_ordering(expr, &binary.right, &right.facts);
        } else if is_equality {
            sides.into_iter().for_each(|(side, facts)| self.edits.note_looked_at(side, facts, true));
        } else {
            sides.into_iter().for_each(|(side, facts)| self.edits.note_operand(side, facts));
        }
        let overload = (!facts.plain && !is_ordering).then(|| {
            let probes = if is_equality {
                let (probes, check) = self.probe_compared(&binary.left, &binary.right);
                let result = if name == "Eq" { Verified::Equal } else { Verified::Unequal };
                self.edits.add(expr, Edit::Verify { check, probe: probes[0].clone(), result });
                probes
            } else {
                sides.map(|(side, facts)| self.probe_of_operand(side, facts, Edit::Probe))
            };
            let operands = [0, 1].map(|n| Operand { expr: sides[n].0, facts: sides[n].1, probe: &probes[n] });
            self.holes.doubt_operator(&mut facts, binary.op, is_equality, operands);
            self.overload(name, ends(binary.op).0, &probes[0], &probes[1])
        });
        let may_be_users = is_ordering && !left.facts.plain && !right.facts.plain;
        let overload = overload.or_else(|| may_be_users.then(|| self.order_hole(&binary.left)));
        let (at, operator) = (at(start(expr)), operators::named(name));
        let syntax =
            syntax::Expr::Binary { at, operator, left: left.syntax.into(), right: right.syntax.into(), overload };
        Node { syntax, facts: Facts { plain: facts.plain || is_ordering || is_equality, ..facts } }
    }

    fn lazy_boolean(&mut self, expr: &'a Expr, binary: &'a syn::ExprBinary, name: &str) -> Node<'a> {
        let left = self.expr(&binary.left);
        let (start, right) = (self.sections.passed, self.expr(&binary.right));
        // The `if` or `while` around a chain of `let`s is a section itself.
        if !has_let(expr) {
            self.sections.mark(&mut self.edits, expr, Extent::Whole, start);
        }
        let facts = Facts { plain: true, ..Facts::joined([&left.facts, &right.facts]).reaching(Reach::DATA) };
        let (left, right) = (left.syntax.into(), right.syntax.into());
        let syntax = if name == "And" { syntax::Expr::And { left, right } } else { syntax::Expr::Or { left, right } };
        Node { syntax, facts }
    }

    /// Translates both operands. A literal needs no probe if the other operand is a number, since it has that number's
    /// type. The left operand of a shift is an exception, since the distance may have any type.
    fn operands(&mut self, left: &'a Expr, right: &'a Expr, is_shift: bool) -> (Node<'a>, Node<'a>) {
        if is_untyped(left) && !is_untyped(right) && !is_shift {
            let right = self.expr(right);
            return (self.beside(left, &right.facts), right);
        }
        let left = self.expr(left);
        let right = self.beside(right, &left.facts);
        (left, right)
    }

    pub(super) fn beside(&mut self, operand: &'a Expr, other: &Facts) -> Node<'a> {
        if other.plain { self.typed_by_context(operand) } else { self.expr(operand) }
    }

    pub(super) fn probe_with(&mut self, expr: &Expr, edit: fn(Ident) -> Edit) -> Ident {
        let probe = self.holes.probe();
        self.edits.add(expr, edit(probe.clone()));
        probe
    }

    /// Like [`Self::probe_with`], but gives an earlier probe if the operand is a literal or a number variable that has
    /// one. Checking time grows with the square of the probes.
    pub(super) fn probe_of_operand(&mut self, operand: &Expr, facts: &Facts, edit: fn(Ident) -> Edit) -> Ident {
        if let Some(probe) = self.edits.literal_probe(bare(operand)) {
            return probe.clone();
        }
        let is_number = facts.plain && facts.reach == Reach::DATA;
        let variable = self.names.mention(operand).filter(|it| is_number && it.is_certain).map(|it| it.likeliest);
        if let Some(probe) = variable.and_then(|id| self.hints.variable_probes.get(&id)) {
            return probe.clone();
        }
        let probe = self.probe_with(operand, edit);
        self.hints.variable_probes.extend(variable.map(|id| (id, probe.clone())));
        probe
    }

    /// The probes of the operands of `==`, and the variable that keeps the operands for the simulator. An
    /// `impl PartialEq` is reached through references, so the operands stay places.
    pub(super) fn probe_compared(&mut self, left: &Expr, right: &Expr) -> ([Ident; 2], TokenStream) {
        let check = self.holes.field_by_field();
        let probes = [(left, "left"), (right, "right")].map(|(operand, side)| {
            let probe = self.holes.probe();
            self.edits.add(operand, Edit::ProbeCompared { probe: probe.clone(), check: check.clone(), side });
            probe
        });
        (probes, check)
    }

    /// The hole that tells which `impl` the operator `name` uses.
    pub(super) fn overload(&mut self, name: &str, span: Span, left: &Ident, right: &Ident) -> syntax::HoleId {
        self.sections.passed.operators += 1;
        let [left, right] = [left, right].map(|probe| spanning(probe, (span, span)));
        let root = self.root.at(span);
        match operators::number(name) {
            Some(number) if self.signature.may_have_operator_bounds() => self.holes.add_by(
                span,
                quote_spanned!(span=> (&#root::__private::Operands::<#number, _, _>(#left, #right)).__fill),
            ),
            Some(number) => self.holes.add_by(
                span,
                quote_spanned!(span=> #root::__private::Operands::<#number, _, _>(#left, #right).__check_and_fill),
            ),
            None => self
                .holes
                .add(span, quote_spanned!(span=> equality((&#root::__private::Pair(#left, #right)).__equality()))),
        }
    }
}
