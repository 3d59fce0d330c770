//! Makes `cargo check` check the size of a static shared array in a `const` item. An item sees neither generics nor
//! variables, so lowering checks the sizes that depend on those. Only the planner knows what all arrays take together.

use super::Sizes;
use crate::errors::snippet;
use crate::instrument::rewrite::checked_shape;
use crate::names::{ends, is_capitalized, mentions};
use crate::parse::unfold::bare;
use crate::translate::facts::Facts;
use crate::translate::holes::Holes;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{BinOp, Expr, Pat, Type};

/// Arithmetic on literals and `const`s, with the value of each `let` in place of its name.
#[derive(Clone)]
pub struct Arithmetic {
    tokens: TokenStream,
    operands: usize,
}

/// A limit on the copied arithmetic, since each `let` that is substituted can double its operands.
const MOST_OPERANDS: usize = 64;

impl Sizes<'_> {
    /// Remembers the value of `let pattern: ty = value`, if it is a `usize` that a `const` item could evaluate.
    pub fn note_definition(&mut self, pattern: &Pat, ty: Option<&Type>, value: &Expr, holes: &Holes) {
        let Pat::Ident(name @ syn::PatIdent { mutability: None, by_ref: None, .. }) = pattern else { return };
        if ty.is_none_or(|ty| snippet(ty) == "usize") && !holes.has_inner_items() {
            self.definitions.extend(self.names.declared_by(name).zip(self.arithmetic_of_constants(value)));
        }
    }

    /// A copy of `expr` for a `const` item, if `expr` is only arithmetic on literals and `const`s. Casts and calls are
    /// left out, since without them the operands' types follow from the result's, and the copy means the same.
    fn arithmetic_of_constants(&self, expr: &Expr) -> Option<Arithmetic> {
        let variable = self.names.named_by(expr);
        match bare(expr) {
            _ if variable.is_some() => self.definitions.get(&variable?).cloned(),
            Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(int), .. }) => {
                Some(Arithmetic { tokens: quote!(#int), operands: 1 })
            }
            Expr::Path(path) if path.path.segments.last().is_some_and(|last| is_capitalized(&last.ident)) => {
                Some(Arithmetic { tokens: quote!(#path), operands: 1 })
            }
            Expr::Binary(syn::ExprBinary { left, op, right, .. })
                if matches!(op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_) | BinOp::Shl(_)) =>
            {
                let (Arithmetic { tokens: left, operands }, Arithmetic { tokens: right, operands: more }) =
                    (self.arithmetic_of_constants(left)?, self.arithmetic_of_constants(right)?);
                let operands = operands + more;
                (operands <= MOST_OPERANDS).then(|| Arithmetic { tokens: quote!((#left #op #right)), operands })
            }
            _ => None,
        }
    }

    /// The shape as a `const` item can hold it.
    fn constant_shape(&self, shape: &Expr, facts: &Facts, holes: &Holes) -> Option<TokenStream> {
        let extent = |extent| self.arithmetic_of_constants(extent).map(|found| found.tokens);
        match bare(shape) {
            _ if facts.constness.is_rust_constant() => Some(shape.to_token_stream()),
            _ if holes.has_inner_items() => None,
            Expr::Array(array) => {
                let extents = array.elems.iter().map(extent).collect::<Option<Vec<_>>>()?;
                Some(quote!([#(#extents),*]))
            }
            _ => extent(shape),
        }
    }

    /// Makes rustc refuse a shared array that fits no GPU. Returns whether a `const` item can evaluate the array's size.
    pub fn check_shared_limit(&self, element: Option<&Type>, shape: &Expr, facts: &Facts, holes: &mut Holes) -> bool {
        let (Some(element), Some(constant)) = (element, self.constant_shape(shape, facts, holes)) else { return false };
        let generics = &self.signature.generics;
        let is_generic = |name: &Ident| {
            name == "Self"
                || name == "_"
                || generics.type_params().any(|parameter| parameter.ident == *name)
                || generics.const_params().any(|parameter| parameter.ident == *name)
        };
        if mentions(quote!(#element #constant), &is_generic) {
            return false;
        }
        let (first, last) = ends(shape);
        let len = checked_shape(constant, (first, last), self.root, "len");
        let bytes = holes.among_items(quote!(::core::mem::size_of::<#element>().saturating_mul(#len)));
        let root = self.root.at(first);
        let arguments = quote_spanned!(last=> (#bytes));
        let check = quote_spanned!(first=> #root::__private::check_shared_bytes #arguments);
        let doubts = holes.checks_in_const_item(&facts.constness);
        let doubts = (!doubts.is_empty()).then(|| quote!(let _ = || { #doubts };));
        holes.prologue.extend(quote!(const _: () = { #doubts #check };));
        true
    }
}
