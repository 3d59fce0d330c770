//! Repairs an item whose bodies cannot be used, so that its callers and the editor still see the item.

use crate::editor::PLACEHOLDER;
use crate::names::Root;
use crate::parse::limits::follows_a_statement;
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::Parser;

/// The macro that holds a statement which does not parse. The rewriter takes it away again.
pub const UNPARSED: &str = "__warpsmith_unparsed";

/// Replaces each body by one that only declares the same dynamic arrays and then panics. The arrays stay because the
/// launcher's type depends on them.
pub fn without_bodies(item: TokenStream, root: &Root, reason: &str) -> TokenStream {
    map_bodies(item, &|body| {
        let tokens: Vec<_> = body.into_iter().collect();
        let arrays = tokens.windows(4).filter_map(|path| match path {
            [module, _, _, function] if is_word(module, "shared") => {
                ["dynamic", "dynamic_2d", "dynamic_3d"].into_iter().find(|name| is_word(function, name))
            }
            _ => None,
        });
        let arrays = arrays.map(|name| Ident::new(name, Span::call_site()));
        quote!(#![allow(unused)] #(let _ = #root::shared::#arrays::<u8>();)* return ::core::panic!("{}", #reason);)
    })
}

/// Wraps each statement that does not parse in the `UNPARSED` macro, so that the rest of its body parses.
pub fn without_broken_statements(item: TokenStream) -> TokenStream {
    map_bodies(item, &mend)
}

/// The editor may pass `PLACEHOLDER` for a whole body with a syntax error, and put that body back unexpanded. So the
/// placeholder gets imports of built-ins that have the right types without rewriting.
pub fn with_withheld_bodies(item: TokenStream, root: &Root) -> TokenStream {
    let is_function = item.clone().into_iter().any(|token| is_word(&token, "fn"));
    let restore = |token: TokenTree| match as_block(&token) {
        Some(methods) if !is_function => {
            in_braces(with_withheld_bodies(methods.stream(), root), methods).into_token_stream()
        }
        _ if is_word(&token, PLACEHOLDER) => {
            quote!({ use #root::__private::as_written::{block, grid, local, shared, thread}; #token })
        }
        _ => token.into(),
    };
    item.into_iter().map(restore).collect()
}

/// Applies `map` to the body of the function `item`, or to each body of the `impl` `item`.
fn map_bodies(item: TokenStream, map: &dyn Fn(TokenStream) -> TokenStream) -> TokenStream {
    let mut tokens: Vec<_> = item.into_iter().collect();
    let is_function = tokens.iter().any(|token| is_word(token, "fn"));
    if let Some(TokenTree::Group(body)) = tokens.last_mut() {
        let mapped = if is_function { map(body.stream()) } else { map_methods(body.stream(), map) };
        *body = in_braces(mapped, body);
    }
    tokens.into_iter().collect()
}

fn map_methods(items: TokenStream, map: &dyn Fn(TokenStream) -> TokenStream) -> TokenStream {
    let mut in_method = false;
    let map_body = |token: TokenTree| {
        in_method |= is_word(&token, "fn");
        match as_block(&token) {
            Some(body) if std::mem::take(&mut in_method) => in_braces(map(body.stream()), body).into(),
            _ => token,
        }
    };
    items.into_iter().map(map_body).collect()
}

fn mend(block: TokenStream) -> TokenStream {
    let parses = |tokens: &TokenStream| syn::Block::parse_within.parse2(tokens.clone()).is_ok();
    if parses(&block) {
        return block;
    }
    let tokens: Vec<_> = block.into_iter().collect();
    let continues = |previous: &TokenTree, next: &TokenTree| {
        !matches!(previous, TokenTree::Punct(mark) if mark.as_char() == ';') && !follows_a_statement(previous, next)
    };
    let mend_statement = |tokens: &[TokenTree]| {
        let whole: TokenStream = tokens.iter().cloned().collect();
        let mend_inner = |token: &TokenTree| {
            as_block(token).map_or_else(|| token.clone(), |inner| in_braces(mend(inner.stream()), inner).into())
        };
        let mended = if parses(&whole) { whole.clone() } else { tokens.iter().map(mend_inner).collect() };
        let unparsed = Ident::new(UNPARSED, Span::call_site());
        if parses(&quote!(#mended {})) { mended } else { quote!(#unparsed! { #whole }) }
    };
    tokens.chunk_by(continues).map(mend_statement).collect()
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(found) if found == word)
}

fn as_block(token: &TokenTree) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group),
        _ => None,
    }
}

fn in_braces(tokens: TokenStream, old: &Group) -> Group {
    let mut group = Group::new(Delimiter::Brace, tokens);
    group.set_span(old.span());
    group
}
