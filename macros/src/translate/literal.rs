//! Literals and casts. Checking time grows with the square of the probes, so a literal gets one only if it must.

use super::facts::Facts;
use super::reach::Reach;
use super::{Node, Translator};
use crate::instrument::edit::Edit;

use crate::parse::unfold::bare;
use crate::types;

use syn::{Expr, Lit, UnOp};
use syntax::{NumberType, TypeName};

/// The digits of a number without a suffix, with its sign.
fn untyped_digits(expr: &Expr) -> Option<String> {
    match bare(expr) {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(int), .. }) if int.suffix().is_empty() => {
            Some(int.base10_digits().into())
        }
        Expr::Lit(syn::ExprLit { lit: Lit::Float(float), .. }) if float.suffix().is_empty() => {
            let digits = float.base10_digits();
            Some(if digits.contains(['.', 'e', 'E']) { digits.into() } else { format!("{digits}.") })
        }
        Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
            untyped_digits(expr).filter(|digits| !digits.starts_with('-')).map(|digits| format!("-{digits}"))
        }
        _ => None,
    }
}

pub fn is_untyped(expr: &Expr) -> bool {
    untyped_digits(expr).is_some()
}

/// The literal in `operand` that takes its type from the cast around `operand`. A probe on it would change its type.
fn literal_of_cast(operand: &Expr) -> Option<&Expr> {
    match bare(operand) {
        literal if is_untyped(literal) => Some(literal),
        Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => literal_of_cast(&unary.expr),
        Expr::Block(syn::ExprBlock { block, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
            literal_of_cast(super::coercion::tail(block)?)
        }
        _ => None,
    }
}

fn number<'a>(digits: &str, ty: NumberType) -> Node<'a> {
    let may_be_inferred_later = !matches!(ty, NumberType::Known(TypeName::Primitive(_)));
    let facts = Facts { may_be_inferred_later, ..Facts::rust_constant(true) };
    Node { syntax: syntax::Expr::Number { digits: digits.into(), ty }, facts }
}

/// A `bool`, a byte, or a number with a suffix.
pub(super) fn typed<'a>(literal: &Lit) -> Node<'a> {
    let (digits, suffix) = match literal {
        Lit::Bool(flag) => (u8::from(flag.value).to_string(), "bool"),
        Lit::Byte(byte) => (byte.value().to_string(), "u8"),
        Lit::Int(int) => (int.base10_digits().into(), int.suffix()),
        Lit::Float(float) => (float.base10_digits().into(), float.suffix()),
        _ => return Node::refused(),
    };
    number(&digits, NumberType::Known(TypeName::Primitive(suffix.into())))
}

impl<'a> Translator<'a> {
    pub(super) fn probed_literal(&mut self, expr: &'a Expr) -> Node<'a> {
        let ty = match self.hints.cast_literals.remove(&crate::key::Key::of(expr)) {
            Some(target) => NumberType::Cast(target),
            None => NumberType::Known(TypeName::Hole(self.type_hole(expr, Edit::ProbeNumber))),
        };
        number(&untyped_digits(expr).unwrap_or_default(), ty)
    }

    /// An expression in a position where lowering knows the type that a literal must have.
    pub(super) fn typed_by_context(&mut self, expr: &'a Expr) -> Node<'a> {
        match untyped_digits(expr) {
            Some(digits) => number(&digits, NumberType::Context),
            None => self.expr(expr),
        }
    }

    pub(super) fn cast(&mut self, expr: &'a Expr, cast: &'a syn::ExprCast) -> Node<'a> {
        let is_seen_from_the_top = !self.holes.has_inner_items();
        let target = match types::as_ident(&cast.ty).filter(|name| types::is_primitive(name) && is_seen_from_the_top) {
            Some(name) => TypeName::Hole(self.holes.named_type(name)),
            None => TypeName::Hole(self.type_hole(expr, Edit::Probe)),
        };
        if let Some(literal) = literal_of_cast(&cast.expr) {
            self.hints.cast_literals.insert(crate::key::Key::of(literal), target.clone());
        }
        let operand = self.expr(&cast.expr);
        Node {
            syntax: syntax::Expr::Cast { operand: operand.syntax.into(), target },
            facts: Facts {
                plain: true,
                may_be_inferred_later: false,
                ..Facts::joined([&operand.facts]).reaching(Reach::DATA)
            },
        }
    }
}
