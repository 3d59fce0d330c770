//! The expressions that rustc evaluates, and whose values reach lowering through holes.

use super::constness::{Constness, Evaluator};
use super::facts::{Facts, Length};
use super::reach::Reach;
use super::{Node, Translator};
use crate::instrument::edit::Edit;
use crate::names::{ends, hidden, relocate, spelling, unplaced, unsafe_block};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;
use syntax::methods::{Properties, Property};

impl<'a> Translator<'a> {
    /// A `const`, a `static`, a `const` block, or a call that needs no variables.
    pub(super) fn rust_constant(&mut self, expr: &'a Expr) -> Node<'a> {
        let value = match expr {
            Expr::Path(_) | Expr::Const(_) => expr.to_token_stream(),
            _ => quote_spanned!(ends(expr).0=> const { #expr }),
        };
        self.evaluated(expr, value, TokenStream::new())
    }

    /// A call on which a size depends, and whose callee is taken to be a `const fn`.
    pub(super) fn const_call(&mut self, expr: &'a Expr) -> Node<'a> {
        let mentions = self.sizes.mentions_in(expr);
        let mut node = match expr {
            _ if !mentions.is_empty() => {
                let mentions = mentions.iter().map(|(_, mention)| mention);
                let value = self.among_lets(expr);
                // The variables count as used, although the body no longer makes the call.
                self.evaluated(expr, value, quote!(#(let _ = &#mentions;)*))
            }
            Expr::MethodCall(call) if Properties::of(&spelling(&call.method)).has(Property::IsNoConstFn) => {
                let (receiver, method, turbofish, arguments) =
                    (&call.receiver, &call.method, &call.turbofish, call.args.iter());
                let value =
                    quote_spanned!(ends(expr).0=> (const { #receiver }).#method #turbofish(#(const { #arguments }),*));
                self.evaluated(expr, value, TokenStream::new())
            }
            _ => return self.rust_constant(expr),
        };
        node.facts.constness = node.facts.constness.needing(Evaluator::ConstBlock);
        node
    }

    /// A `const` block that repeats the `let`s which `expr` uses, and evaluates `expr`. Each copy is tied to the type of
    /// its variable, which rustc may infer from other uses.
    fn among_lets(&mut self, expr: &'a Expr) -> TokenStream {
        let (mut lets, mut copies, mut probes) = (TokenStream::new(), Vec::new(), Vec::new());
        for (id, definition) in self.sizes.lets_of(expr) {
            let Some(value) = definition.value else { continue };
            if let Constness::Constant(constant) = self.variables.facts(id).constness {
                self.sizes.note_calls(&constant);
            }
            let (name, ty, copy) = (&definition.name.ident, definition.ty.into_iter(), hidden("copy", id.0));
            lets.extend(unplaced(quote!(#[allow(warnings)] let #name #(: #ty)* = #value; let #copy = #name;)));
            probes.push(self.probe_with(value, Edit::ProbeNumber));
            copies.push(copy);
        }
        let (result, block) =
            (hidden("result", 0), quote_spanned!(ends(expr).0=> const { #lets (#expr, #(#copies),*) }));
        quote!(match #block { (#result, #(#copies),*) => { #(#probes.constant(&#copies);)* #result } })
    }

    /// Replaces `expr` by `value`, after the statements `before`.
    fn evaluated(&mut self, expr: &'a Expr, value: TokenStream, before: TokenStream) -> Node<'a> {
        let (first, last) = ends(expr);
        let borrowed = quote_spanned!(first=> &#value);
        // Unless the constant needs an inner block's items, it is written once, at the top, so that a mistake is
        // reported once.
        let (in_body, in_hole) = if !self.holes.has_inner_items() {
            let name = self.holes.hidden("constant");
            self.holes.constants.extend(quote!(let #name = #borrowed;));
            (relocate(name.to_token_stream(), first), name.into_token_stream())
        } else if let Expr::Path(_) = expr {
            (quote_spanned!(first=> (#borrowed)), self.holes.among_items(&borrowed))
        } else {
            // The copy in the hole must get the type that rustc infers for the one in the body.
            let probe = self.holes.probe();
            if let Expr::Const(_) = expr {
                let tied = quote_spanned!(first=> #probe.constant(#borrowed));
                (tied.clone(), self.holes.among_items(tied))
            } else {
                // The value is a temporary, which a reference must not outlive.
                let tied = quote_spanned!(first=> #probe.owned_constant(#value));
                let in_hole = self.holes.among_items(&tied);
                (quote_spanned!(first=> (&#tied)), quote_spanned!(first=> (&#in_hole)))
            }
        };
        let current = quote_spanned!(last=> __current());
        let current = quote_spanned!(first=> #in_body.#current);
        let read =
            if matches!(expr, Expr::Path(_) | Expr::Const(_)) || (before.is_empty() && !self.holes.has_inner_items()) {
                let current = unsafe_block(current, first);
                quote_spanned!(first=> (*#current))
            } else {
                let copy = unsafe_block(quote_spanned!(first=> *#current), first);
                quote_spanned!(first=> ({ #before #copy }))
            };
        self.edits.add(expr, Edit::Replace(read));
        let mut facts = Facts::rust_constant(false).reaching(Reach::PRIVATE);
        (facts.length, facts.in_constant_memory) =
            (Length::OfConstant(self.holes.doubt_of_length(expr, &in_hole)), true);
        if let Expr::Path(_) = expr {
            facts.constness = facts.constness.doubted(self.holes.doubt_of_constant(expr, &in_hole));
        }
        Node { syntax: self.holes.constant(first, in_hole), facts }
    }
}
