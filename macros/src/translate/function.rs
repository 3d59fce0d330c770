//! Functions that are named as values: those of number types anywhere, and all others as arguments.

use super::constness::Origin;
use super::facts::Facts;
use super::location::at;
use super::{Node, Translator};
use crate::instrument::edit::Edit;
use crate::key::Key;
use crate::names::{ends, is_capitalized, spanning, spelling};
use crate::parse::unfold::bare;
use crate::resolve::paths::{has_open_owner, is_associated_function, is_number_function, last_two};
use crate::types;
use proc_macro2::Ident;
use quote::{quote, quote_spanned};
use syn::Expr;

impl<'a> Translator<'a> {
    /// An argument of a call, which may name a function.
    pub(super) fn argument(&mut self, argument: &'a Expr) -> Node<'a> {
        let named = bare(argument);
        let (Expr::Path(path), None) = (named, self.names.mention(named)) else { return self.expr(argument) };
        let is_of_numbers = is_number_function(self.signature, path);
        let is_built_in = is_of_numbers && !has_open_owner(self.signature, path);
        let name = last_two(path).1.filter(|name| !is_capitalized(name) && *name != "self");
        let Some(name) = name.filter(|_| !is_built_in && !self.refusals.contains_key(&Key::of(named))) else {
            return self.expr(argument);
        };
        let probe = self.probe_with(named, Edit::AsClosure);
        let syntax = if is_of_numbers {
            self.number_function(path, name, Some(&probe))
        } else {
            let callee = Some(self.holes.callee(&probe, name, false));
            syntax::Expr::Function { at: at(ends(path).0), name: spelling(name), owner: None, callee }
        };
        self.summary.passes_function = true;
        self.sections.passed.closures += 1;
        Node { syntax, facts: Facts { may_meet: true, ..Facts::run_time(Origin::Expr(argument), false) } }
    }

    /// `f32::sqrt` and the like. If the function may also be device code, `probe` learns which it is.
    pub(super) fn number_function(
        &mut self,
        path: &syn::ExprPath,
        name: &Ident,
        probe: Option<&Ident>,
    ) -> syntax::Expr {
        let (span, private, ty) = (ends(path).0, self.root.private(), self.holes.owner(path));
        let is_concrete =
            |owner: &Ident| types::is_primitive(owner) || !self.signature.type_parameters().any(|it| it == owner);
        if is_associated_function(self.signature, path) || last_two(path).0.is_some_and(is_concrete) {
            self.holes.note_meaning_of(path, name, probe);
            self.holes.check_is_standard_conversion(path);
        } else {
            self.holes.note_what_number_bounds_mean_by(name);
            self.holes.note_what_bounds_mean_by(name);
        }
        let callee = probe.map(|probe| self.holes.callee(probe, name, true));
        if callee.is_none() {
            let known = self.holes.callee_trait(name, true);
            let unmarked =
                spanning(quote!(#private::Probe::<#private::OrdinaryFunction>::NEW), (name.span(), name.span()));
            self.holes.statements.extend(quote_spanned!(span=> let _ = #known(#unmarked);));
        }
        syntax::Expr::Function { at: at(span), name: spelling(name), owner: Some(ty), callee }
    }
}
