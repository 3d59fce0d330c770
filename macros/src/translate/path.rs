//! Names: variables, constants and `None`.

use super::facts::{Facts, Length};
use super::location::at;
use super::reach::Reach;
use super::{Node, Translator};
use crate::instrument::edit::Edit;
use crate::names::{ends, is_capitalized, relocate, unplaced, unsafe_block};
use crate::parse::unfold::bare;
use crate::resolve::Mention;
use crate::resolve::paths::{is_number_function, is_number_type, last_two};
use crate::types;
use proc_macro2::{Ident, Span};
use quote::{ToTokens, quote, quote_spanned};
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
            let facts = if plain { Facts::rust_constant(true) } else { node.facts };
            return Node { facts: Facts { in_constant_memory: true, ..facts }, ..node };
        }
        if is_number_function(self.signature, path) {
            return Node { syntax: self.number_function(path, name), facts: Facts::refused().caused_by(expr) };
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

    /// An expression that rustc evaluates: a `const`, a `static`, or a `const` block.
    pub(super) fn rust_constant(&mut self, expr: &'a Expr) -> Node<'a> {
        let (first, last) = ends(expr);
        let value = if matches!(expr, Expr::Path(_) | Expr::Const(_)) {
            expr.to_token_stream()
        } else {
            quote_spanned!(first=> const { #expr })
        };
        let borrowed = quote_spanned!(first=> &#value);
        // Unless the constant needs an inner block's items, it is written once, at the top, so that a mistake is
        // reported once.
        let (in_body, in_hole) = if !self.holes.has_inner_items() {
            let name = self.holes.hidden("constant");
            self.holes.prologue.extend(quote!(let #name = #borrowed;));
            (relocate(name.to_token_stream(), first), name.into_token_stream())
        } else if let Expr::Path(_) = expr {
            (quote_spanned!(first=> (#borrowed)), self.holes.among_items(&borrowed))
        } else {
            // The copy in the hole must get the type that rustc infers for the one in the body.
            let probe = self.holes.probe();
            let tied = quote_spanned!(first=> #probe.constant(#borrowed));
            (tied.clone(), self.holes.among_items(tied))
        };
        let current = quote_spanned!(last=> __current());
        let current = quote_spanned!(first=> #in_body.#current);
        let current = unsafe_block(current, first);
        self.edits.add(expr, Edit::Replace(quote_spanned!(first=> (*#current))));
        let mut facts = Facts::rust_constant(false).reaching(Reach::PRIVATE);
        (facts.length, facts.in_constant_memory) =
            (Length::OfConstant(self.holes.doubt_of_length(expr, &in_hole)), true);
        if let Expr::Path(_) = expr {
            facts.constness = facts.constness.doubted(self.holes.doubt_of_constant(expr, &in_hole));
        }
        Node { syntax: self.holes.constant(first, in_hole), facts }
    }
}
