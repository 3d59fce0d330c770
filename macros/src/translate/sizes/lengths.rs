//! Finds the arrays and slices that are assigned or swapped, since their lengths are then no constants.

use super::Sizes;
use crate::names::{ends, spanning};
use crate::parse::unfold::bare;
use crate::translate::facts::{Facts, Length, Variables};
use crate::translate::holes::Holes;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syntax::LocalId;

use crate::parse::signature::Parameter;
use syn::{Expr, Pat, UnOp};

/// A call that is given a `&mut` to an array, which the callee may replace.
pub struct Lending {
    /// The variables that have owned or lent the array.
    owners: Vec<LocalId>,
    /// Makes rustc refuse the call if the callee does replace it.
    check: TokenStream,
}

impl Sizes<'_> {
    /// Notes that `place` is given a value that may have another length.
    pub fn note_replaced(&mut self, place: &Expr, variables: &Variables) {
        if let Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: reference, .. }) = bare(place) {
            return self.note_replaced_through(reference, variables);
        }
        for &id in self.names.mention(place).iter().flat_map(|mention| &mention.candidates) {
            if matches!(variables.facts(id).length, Length::OfValue(_) | Length::OfConstant(_)) {
                self.hindsight.replaced.insert(id);
            }
        }
    }

    /// Notes that the referent of the `&mut` that `reference` gives may get another length.
    pub fn note_replaced_through(&mut self, reference: &Expr, variables: &Variables) {
        if let Expr::Reference(borrow) = bare(reference) {
            return self.note_replaced(&borrow.expr, variables);
        }
        let Some(id) = self.names.named_by(reference) else { return };
        if let Length::OfValue(owners) = variables.facts(id).length {
            self.hindsight.replaced.extend(owners);
        }
        let declares_it = |parameter: &Parameter| matches!(&parameter.pattern, Pat::Ident(name) if self.names.declared_by(name) == Some(id));
        let from_end = self.signature.parameters.iter().rev().position(declares_it);
        self.replaced_parameters.extend(from_end);
    }

    pub fn note_lending(&mut self, callee: &Ident, from_end: usize, argument: &Expr, facts: &Facts) {
        let Length::OfValue(owners) = &facts.length else { return };
        let (at, private) = (ends(argument), self.root.private());
        let (root, verdict) = (self.root.at(at.0), quote!(#private::Lent::<#from_end, _>(#callee).__lent_folding()));
        let verdict = spanning(verdict, at);
        let check = quote_spanned!(at.0=> #root::__private::size_from_lent_array(#verdict););
        self.lendings.push(Lending { owners: owners.clone(), check });
    }

    /// Makes rustc refuse each call that may replace an array whose length is used in a size.
    pub fn check_lendings(&mut self, holes: &mut Holes) {
        let gives_a_size = |lending: &Lending| lending.owners.iter().any(|owner| self.sizing_arrays.contains(owner));
        let checks: Vec<_> = std::mem::take(&mut self.lendings).into_iter().filter(gives_a_size).collect();
        holes.statements.extend(checks.into_iter().map(|lending| lending.check));
    }
}
