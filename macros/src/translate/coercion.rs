//! Rust turns a reference to an array into a slice by itself, but not into the view that stands for a slice here.

use super::text::text;
use super::{Node, Translator};
use crate::edit::{Edit, Key};
use crate::types;
use crate::unfold::bare;
use syn::{Expr, Stmt, Type};

pub fn tail(block: &syn::Block) -> Option<&Expr> {
    if let Some(Stmt::Expr(tail, None)) = block.stmts.last() { Some(tail) } else { None }
}

impl<'a> Translator<'a> {
    /// If `ty` is a slice, notes each expression that can give `value` its value.
    pub(super) fn expect_type(&mut self, ty: Option<&Type>, value: Option<&Expr>) {
        let (Some((reference, _)), Some(value)) = (ty.and_then(types::as_slice), value.map(bare)) else { return };
        let branches = match value {
            Expr::If(branch) => vec![tail(&branch.then_branch), branch.else_branch.as_ref().map(|(_, other)| &**other)],
            Expr::Match(choice) => choice.arms.iter().map(|arm| Some(&*arm.body)).collect(),
            Expr::Block(block) if block.label.is_none() => vec![tail(&block.block)],
            Expr::Reference(_) | Expr::Path(_) | Expr::Field(_) => {
                self.slices.insert(Key::of(value), reference.mutability.is_some());
                return;
            }
            _ => return,
        };
        branches.into_iter().for_each(|branch| self.expect_type(ty, branch));
    }

    /// Translates `expr` if a slice is expected of it.
    pub(super) fn as_expected_slice(&mut self, expr: &'a Expr) -> Option<Node<'a>> {
        let mutable = self.slices.remove(&Key::of(expr))?;
        let node = self.expr(expr);
        match expr {
            Expr::Reference(reference) => self.edit(&reference.expr, Edit::Whole),
            _ => self.edit(expr, Edit::View { mutable }),
        }
        Some(Node { text: text!("Slice", mutable, node.text), ..node })
    }
}
