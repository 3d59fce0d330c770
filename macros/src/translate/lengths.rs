//! Finds the arrays and slices that are assigned or swapped, since their lengths are then no constants.

use super::Translator;
use super::facts::{Facts, Length};
use super::path::as_ident;
use crate::names::{ends, spanning};
use crate::parse::unfold::bare;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use std::ptr;
use syn::{Expr, UnOp};

/// A call that is given a `&mut` to an array, which the callee may replace.
pub struct Lending {
    /// The variables that have owned or lent the array, by the address of their declaration.
    owners: Vec<*const Ident>,
    /// Makes rustc refuse the call if the callee does replace it.
    check: TokenStream,
}

impl<'a> Translator<'a> {
    /// Notes that `place` is given a value that may have another length.
    pub(super) fn note_replaced(&mut self, place: &Expr) {
        if let Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: reference, .. }) = bare(place) {
            return self.note_replaced_through(reference);
        }
        for number in as_ident(place).map(|name| self.scopes.candidates(name)).unwrap_or_default() {
            let local = self.scopes.local(number);
            if matches!(local.facts.length, Length::OfValue(_) | Length::OfConstant(_)) {
                self.hindsight.replaced.insert(local.name);
            }
        }
    }

    /// The same for what the `&mut` that `reference` gives may refer to.
    pub(super) fn note_replaced_through(&mut self, reference: &Expr) {
        if let Expr::Reference(borrow) = bare(reference) {
            return self.note_replaced(&borrow.expr);
        }
        let Some(number) = as_ident(reference).and_then(|name| self.scopes.find(name)) else { return };
        let local = self.scopes.local(number);
        if let Length::OfValue(owners) = &local.facts.length {
            self.hindsight.replaced.extend(owners.iter().copied().map(ptr::from_ref));
        }
        let mut parameters = self.signature.parameters.iter().rev();
        let from_end = parameters.position(|parameter| parameter.name().is_some_and(|name| ptr::eq(name, local.name)));
        self.out.replaced_parameters.extend(from_end);
    }

    pub(super) fn note_lending(&mut self, callee: &Ident, from_end: usize, argument: &Expr, facts: &Facts) {
        let Length::OfValue(owners) = &facts.length else { return };
        let (at, private) = (ends(argument), self.root.private());
        let (root, verdict) = (self.root.at(at.0), quote!(#private::Lent::<#from_end, _>(#callee).__lent_folding()));
        let verdict = spanning(verdict, at);
        let check = quote_spanned!(at.0=> #root::__private::size_from_lent_array(#verdict););
        self.lendings.push(Lending { owners: owners.iter().copied().map(ptr::from_ref).collect(), check });
    }

    /// Checks the calls that were lent an array whose length gives a size.
    pub(super) fn check_lendings(&mut self) {
        let gives_a_size = |lending: &Lending| lending.owners.iter().any(|owner| self.sizing_arrays.contains(owner));
        let checks: Vec<_> = std::mem::take(&mut self.lendings).into_iter().filter(gives_a_size).collect();
        self.out.holes.extend(checks.into_iter().map(|lending| lending.check));
    }
}
