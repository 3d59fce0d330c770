//! Applies the edits to the body.
//!
//! What is added carries the spans of the user's tokens, so that errors and faults point at those.

use crate::edit::{Edit, Edits, Key};
use crate::names::{Root, ends};
use crate::types;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::HashMap;
use syn::Expr;
use syn::visit_mut::{self, VisitMut};

pub fn rewrite(body: &mut syn::Block, edits: Edits, root: &Root) {
    Rewriter { edits, root, hoisted: HashMap::new() }.visit_block_mut(body);
}

struct Rewriter<'a> {
    edits: Edits,
    root: &'a Root,
    hoisted: HashMap<Ident, Expr>,
}

impl VisitMut for Rewriter<'_> {
    fn visit_item_mut(&mut self, _item: &mut syn::Item) {}

    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        *ty = match types::refusal(ty) {
            Some(error) => syn::Type::Verbatim(error.into_compile_error()),
            None => types::with_views(ty, self.root),
        };
    }

    fn visit_attributes_mut(&mut self, attributes: &mut Vec<syn::Attribute>) {
        attributes.retain(crate::translate::is_lint_or_doc);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let edits = self.edits.remove(&Key::of(expr)).unwrap_or_default();
        let (first, last) = if edits.is_empty() { (Span::call_site(), Span::call_site()) } else { ends(&*expr) };
        if !edits.iter().any(|edit| matches!(edit, Edit::Replace(_) | Edit::Refuse(_))) {
            visit_mut::visit_expr_mut(self, expr);
        }
        for edit in edits {
            let old = std::mem::replace(expr, Expr::PLACEHOLDER);
            *expr = Expr::Verbatim(self.apply(edit, old, first, last));
        }
    }
}

impl Rewriter<'_> {
    fn apply(&mut self, edit: Edit, expr: Expr, first: Span, last: Span) -> TokenStream {
        let root = self.root.at(first);
        let in_parentheses = |inside: TokenStream| quote_spanned!(last=> (#inside));
        match edit {
            Edit::Replace(tokens) => tokens,
            Edit::Refuse(error) => {
                let error = error.into_compile_error();
                quote_spanned!(first=> (#error))
            }
            // An `if`, unlike a call, leaks no names into type errors and passes the expected type on.
            Edit::ProbeNumber(probe) => quote_spanned!(first=> (if true { #expr } else { #probe.number() })),
            Edit::Probe(probe) => quote_spanned!(first=> (if true { #expr } else { #probe.value() })),
            Edit::ProbeTarget(probe) => quote_spanned!(first=> (*#probe.target(&mut #expr))),
            Edit::ProbeShown(probe) => quote_spanned!(first=> *#probe.shown(&(#expr))),
            Edit::Resolve(probe) => quote_spanned!(last=> #expr.__resolve(#probe)),
            Edit::Track(access) => {
                let mutability = (access != "read").then(|| quote_spanned!(first=> mut));
                let (access, place) =
                    (Ident::new(access, first), in_parentheses(quote_spanned!(first=> &#mutability #expr)));
                quote_spanned!(first=> *#root::__private::#access #place)
            }
            Edit::Parenthesize => in_parentheses(expr.into_token_stream()),
            Edit::Part => {
                let range = in_parentheses(expr.into_token_stream());
                quote_spanned!(first=> #root::__private::Part #range)
            }
            Edit::View { mutable: false } => quote_spanned!(first=> #root::AsMem::as_mem(#expr)),
            Edit::View { mutable: true } => quote_spanned!(first=> #root::AsMemMut::as_mem_mut(#expr)),
            Edit::Hoist(mut name) => {
                self.hoisted.insert(name.clone(), expr);
                name.set_span(name.span().located_at(first));
                name.into_token_stream()
            }
            Edit::Hoisted(names) => {
                let names: Vec<_> = names.into_iter().filter(|name| self.hoisted.contains_key(name)).collect();
                let values = names.iter().filter_map(|name| self.hoisted.remove(name));
                quote_spanned!(first=> (match (#(#values,)*) { (#(#names,)*) => #expr }))
            }
            Edit::Lend => quote_spanned!(first=> &mut #expr),
            Edit::Follow => quote_spanned!(first=> *#expr),
            Edit::Constructor | Edit::Declare { .. } | Edit::Macro { .. } => match expr {
                Expr::Call(call) => respell_call(edit, call, last),
                other => other.into_token_stream(),
            },
        }
    }
}

fn respell_call(edit: Edit, call: syn::ExprCall, span: Span) -> TokenStream {
    let syn::ExprCall { attrs, func, args, .. } = call;
    match (edit, *func) {
        (Edit::Declare { shape: Some(shape), site }, func) => {
            quote_spanned!(span=> #func(#args).declare(#shape, #site))
        }
        (Edit::Declare { shape: None, site }, func) => quote_spanned!(span=> #func(0usize).declare(#args, #site)),
        (Edit::Macro { message }, Expr::Macro(mut found)) => {
            let arguments = args.iter().map(ToTokens::to_token_stream).chain(message);
            found.mac.tokens = quote!(#(#arguments),*);
            found.mac.delimiter = syn::MacroDelimiter::Paren(syn::token::Paren(span));
            quote!(#(#attrs)* #found)
        }
        (_, func) => {
            let fields = args.iter().enumerate().map(|(position, value)| {
                let position = syn::Index { index: position as u32, span: ends(value).0 };
                quote!(#position: #value)
            });
            quote_spanned!(span=> #func { #(#fields),* })
        }
    }
}
