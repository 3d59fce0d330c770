//! Unary and binary operators. Where an operand could be a struct, probes find the `impl` that rustc chose.

use super::expr::start;
use super::facts::Facts;
use super::literal::is_untyped;
use super::text::{optional, text};
use super::{Node, Translator};
use crate::edit::Edit;
use crate::names::{ends, spanning};
use crate::operators;
use proc_macro2::{Ident, Span};
use quote::quote_spanned;
use syn::Expr;

impl<'a> Translator<'a> {
    pub(super) fn unary(&mut self, expr: &'a Expr, unary: &'a syn::ExprUnary) -> Node<'a> {
        let (name, operand) = (operators::unary_trait(&unary.op), self.expr(&unary.expr));
        let overload = (!operand.facts.plain).then(|| {
            let probe = self.probe_with(&unary.expr, Edit::Probe);
            self.overload(name, ends(unary.op).0, &probe, &probe)
        });
        let text = text!("Unary", self.at(start(expr)), name, operand.text, optional(overload));
        Node { text, facts: Facts::joined([&operand.facts]) }
    }

    pub(super) fn binary(&mut self, expr: &'a Expr, binary: &'a syn::ExprBinary) -> Node<'a> {
        let Some(name) = operators::binary_name(&binary.op) else {
            return self.refuse(expr, "this operator is not supported in device code");
        };
        if name.ends_with("Assign") {
            return self.update(expr, binary, name);
        }
        let (left, right) = self.operands(&binary.left, &binary.right, name.starts_with("Sh"));
        let facts = Facts::joined([&left.facts, &right.facts]);
        if matches!(name, "And" | "Or") {
            return Node { text: text!(name, left.text, right.text), facts: Facts { plain: true, ..facts } };
        }
        let is_ordering = matches!(name, "Lt" | "Le" | "Gt" | "Ge");
        let is_equality = matches!(name, "Eq" | "Ne");
        // An `impl PartialEq` is reached through references, so the operands stay places.
        let edit = if is_equality { Edit::ProbeShown } else { Edit::Probe };
        let overload = (!facts.plain && !is_ordering).then(|| {
            let probes = (self.probe_with(&binary.left, edit), self.probe_with(&binary.right, edit));
            self.overload(name, ends(binary.op).0, &probes.0, &probes.1)
        });
        let text = text!("Binary", self.at(start(expr)), name, left.text, right.text, optional(overload));
        Node { text, facts: Facts { plain: facts.plain || is_ordering || is_equality, ..facts } }
    }

    /// Beside a number, a literal has that number's type. A shift's distance may have any type.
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
        let probe = self.probe();
        self.edit(expr, edit(probe.clone()));
        probe
    }

    /// The hole that tells which `impl` the operator `name` uses.
    pub(super) fn overload(&mut self, name: &str, span: Span, left: &Ident, right: &Ident) -> usize {
        let [left, right] = [left, right].map(|probe| spanning(probe, (span, span)));
        let root = self.root.at(span);
        match operators::number(name) {
            Some(number) => self.hole(span, quote_spanned!(span=> operator::<#number, _, _>(#left, #right))),
            None => {
                self.hole(span, quote_spanned!(span=> equality((&#root::__private::Pair(#left, #right)).__equality())))
            }
        }
    }
}
