//! The paths, names and spans that generated code uses.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

/// The path of the `warpsmith` crate.
#[derive(Clone)]
pub struct Root(Option<syn::Path>);

impl Root {
    pub fn new(path: Option<syn::Path>) -> Self {
        Self(path)
    }

    /// The path, placed at `span` so that an expression that starts with it is reported there.
    pub fn at(&self, span: Span) -> TokenStream {
        match &self.0 {
            Some(path) => relocate(path.to_token_stream(), span),
            None => quote::quote_spanned!(span=> ::warpsmith),
        }
    }

    pub fn private(&self) -> TokenStream {
        quote!(#self::__private)
    }
}

impl ToTokens for Root {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.at(Span::call_site()));
    }
}

/// A local variable that the user's code cannot name.
pub fn hidden(name: &str, number: usize) -> Ident {
    format_ident!("__{name}{number}", span = Span::mixed_site())
}

/// The same tokens, with the same hygiene, placed at `span`.
pub fn relocate(tokens: TokenStream, span: Span) -> TokenStream {
    let place = |mut token: TokenTree| {
        let placed = token.span().located_at(span);
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), relocate(group.stream(), span)).into();
        }
        token.set_span(placed);
        token
    };
    tokens.into_iter().map(place).collect()
}

/// The spans of the first and the last token. Stable Rust cannot join them.
pub fn ends(tokens: impl ToTokens) -> (Span, Span) {
    let mut spans = tokens.to_token_stream().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    (first, spans.last().unwrap_or(first))
}

/// Whether any identifier in `tokens` passes `test`.
pub fn mentions(tokens: TokenStream, test: &impl Fn(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => test(&ident),
        TokenTree::Group(group) => mentions(group.stream(), test),
        _ => false,
    })
}

/// A name without its `r#`.
pub fn spelling(ident: &Ident) -> String {
    syn::ext::IdentExt::unraw(ident).to_string()
}

pub fn is_capitalized(ident: &Ident) -> bool {
    spelling(ident).trim_start_matches('_').starts_with(char::is_uppercase)
}
