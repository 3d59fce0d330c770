//! Names: variables, constants and `None`.

use super::facts::Facts;
use super::location::at;
use super::reach::Reach;
use super::{Node, Translator};
use crate::instrument::edit::Edit;
use crate::names::{is_capitalized, unplaced};
use crate::parse::unfold::bare;
use crate::resolve::Mention;
use crate::resolve::paths::{is_number_function, is_number_type, last_two};
use crate::types;
use proc_macro2::{Ident, Span};
use quote::quote;
use syn::Expr;

impl<'a> Translator<'a> {
    pub(super) fn path(&mut self, expr: &'a Expr, path: &'a syn::ExprPath) -> Node<'a> {
        if let Some((name, mention)) = path.path.get_ident().zip(self.names.mention(expr)) {
            return self.local(name, mention);
        }
        let (owner, Some(name)) = last_two(path) else { return self.refuse(expr, "expected a name") };

        if name == "None" {
            return self.none(expr);
        }
        if is_capitalized(name) {
            let is_const_generic = self.signature.generics.const_params().any(|parameter| parameter.ident == *name);
            let mut modules = path.path.segments.iter().rev().skip(2);
            let is_number_constant = |owner: &Ident| {
                is_number_type(self.signature, owner)
                    || (owner == "consts" && modules.next().is_some_and(|ty| types::is_primitive(&ty.ident)))
                    || (owner == "warp" && name == "SIZE")
            };
            let plain = is_const_generic || owner.is_some_and(is_number_constant);
            let node = self.rust_constant(expr);
            if !plain && may_not_be_copy(path) {
                self.edits.add(expr, Edit::Duplicate);
            }
            let facts = if plain { Facts::rust_constant(true) } else { node.facts };
            return Node { facts: Facts { in_constant_memory: true, ..facts }, ..node };
        }
        if is_number_function(self.signature, path) {
            return Node { syntax: self.number_function(path, name, None), facts: Facts::refused().caused_by(expr) };
        }
        // The name is most likely misspelt, which rustc explains best if the name stands only once, where the user
        // wrote it.
        Node { syntax: syntax::Expr::Unknown { at: at(name.span()), name: name.to_string() }, facts: Facts::refused() }
    }

    /// A path that ends in `None`: either `Option`'s, whose type only a probe can give, or a variant of the user's
    /// enum.
    fn none(&mut self, expr: &'a Expr) -> Node<'a> {
        // The hole drops the path's type arguments and takes them from the probe, since in the body a `[T]` in them has
        // become `Mem<T>`.
        let mut path = bare(expr).clone();
        if let Expr::Path(syn::ExprPath { path, .. }) = &mut path {
            path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
        }
        let (probe, value) = (self.probe_with(expr, Edit::Probe), self.holes.among_items(path));
        let hole = self.holes.add(Span::call_site(), quote!(none(#probe, || #value)));
        Node { syntax: syntax::Expr::Constant(hole), facts: Facts::rust_constant(false).reaching(Reach::PRIVATE) }
    }

    fn local(&mut self, name: &Ident, mention: &Mention) -> Node<'a> {
        if mention.may_be_hidden && is_capitalized(name) {
            self.holes.check_is_no_constant(name);
        }
        let facts = self.variables.facts(mention.likeliest);
        self.sections.passed.closures += usize::from(facts.may_meet);
        if mention.is_certain {
            return Node { syntax: syntax::Expr::Local(mention.likeliest), facts };
        }
        // The hole declares each candidate as a variable that holds its `LocalId`, and then evaluates the name, so
        // rustc makes the choice.
        let (likeliest, candidates) = (mention.likeliest.0, mention.candidates.iter().map(|id| id.0));
        let names = mention.candidates.iter().map(|&id| unplaced(self.names.variable(id).name));
        let (names, name) = (names.collect::<Vec<_>>(), unplaced(name));
        let is_self = name.to_string() == "self";
        let choice = if is_self {
            quote!(#likeliest)
        } else {
            quote!({ #(#[allow(warnings)] let #names = #candidates;)* #name })
        };
        Node { syntax: syntax::Expr::Resolved(self.holes.add(Span::call_site(), quote!(local(#choice)))), facts }
    }
}

/// Whether the constant `path` is spelt like a variant, a struct without fields or an associated constant. Its type may
/// then be a `#[device]` one that is not `Copy`.
pub fn may_not_be_copy(path: &syn::ExprPath) -> bool {
    let (owner, name) = last_two(path);
    let is_type = |name: &Ident| is_capitalized(name) && name.to_string().contains(char::is_lowercase);
    name.is_some_and(is_capitalized)
        && (path.qself.is_some() || owner.is_some_and(is_capitalized) || name.is_some_and(is_type))
}
