//! The paths, names and spans that generated code uses.

use crate::editor::borrowed;
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};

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
            None => quote_spanned!(span=> ::warpsmith),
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

/// A block that compiles only if `path` is the item `name` of the runtime's module `standard`. `mention` is an import
/// or a macro call that uses `name`.
///
/// In an import or a macro call, rustc refuses a name that a glob import shares with another item of an outer scope.
pub fn check_is_standard(path: &syn::Path, name: &Ident, mention: TokenStream, root: &Root) -> TokenStream {
    let (colons, names) = (path.leading_colon, path.segments.iter().map(|segment| &segment.ident));
    let import = (path.segments.len() > 1)
        .then(|| quote!(#[allow(warnings, unused_imports)] use #colons #(#names)::* as #name;));
    quote!({ #import { #[allow(warnings, unused_imports)] use #root::__private::standard::*; #mention } })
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

/// The same tokens at the macro's own location, so that neither rustc nor the editor links them to the user's.
pub fn unplaced(tokens: impl ToTokens) -> TokenStream {
    relocate(tokens.into_token_stream(), Span::call_site())
}

/// The spans of the first and the last token, for added code. Stable Rust cannot join two spans into one.
pub fn ends(tokens: impl ToTokens) -> (Span, Span) {
    let mut spans = tokens.to_token_stream().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    (borrowed(first), borrowed(spans.last().unwrap_or(first)))
}

/// Wraps `value`, which must be `Copy`, in an expression whose errors are reported from `first` to `last`.
///
/// A hidden name cannot simply be given a user's span, since the span carries the user's hygiene too.
pub fn spanning(value: impl ToTokens, (first, last): (Span, Span)) -> TokenStream {
    let value = quote_spanned!(last=> (#value));
    quote_spanned!(first=> *&#value)
}

/// As [`spanning`], for a value that has to move.
pub fn moved_to(value: impl ToTokens, (first, last): (Span, Span)) -> TokenStream {
    let (tuple, field) = (quote_spanned!(first=> (#value,)), syn::Index { index: 0, span: last });
    quote_spanned!(last=> #tuple.#field)
}

/// Adds `<>` after the first `word` of a function or an `impl` that has no generics.
///
/// Without the `<>`, rustc offers to add a type parameter for a misspelt type, but only for some copies of the
/// type. The copies' errors would then differ, and one mistake would be reported twice.
pub fn with_empty_generics(item: impl ToTokens, word: impl Fn(&Ident) -> bool) -> TokenStream {
    let mut tokens: Vec<_> = item.into_token_stream().into_iter().collect();
    if let Some(at) = tokens.iter().position(|token| matches!(token, TokenTree::Ident(found) if word(found)))
        && !matches!(tokens.get(at + 1), Some(TokenTree::Punct(mark)) if mark.as_char() == '<')
    {
        tokens.splice(at + 1..at + 1, quote!(<>));
    }
    tokens.into_iter().collect()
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

/// `unsafe { value }` at `span`. The block keeps the macro's hygiene, so that a user's crate may forbid unsafe code.
pub fn unsafe_block(value: TokenStream, span: Span) -> TokenStream {
    quote_spanned!(Span::call_site().located_at(span)=> unsafe { #value })
}

/// A condition that always holds. The borrow checker sees that, so it skips the `else` of an `if` on this condition. The
/// `unreachable_code` lint does not see it.
pub fn always() -> TokenStream {
    quote!(true || (loop {}))
}

/// A probe of the type that `probe` has, but with lifetimes of its own. The runtime's `expansion/probe.rs` says why.
pub fn tied(probe: &Ident, root: &Root, (first, last): (Span, Span)) -> TokenStream {
    let (always, private) = (always(), root.private());
    let (then, otherwise) = (quote!({ #private::Probe::NEW }), spanning(probe, (first, last)));
    let otherwise = quote_spanned!(last=> { #otherwise });
    quote_spanned!(first=> if #always #then else #otherwise)
}

/// The hidden constant that a `#[device]` trait has beside each method that is named like a built-in one.
pub fn device_flag(method: &Ident) -> Ident {
    format_ident!("__is_device_code_{}", spelling(method), span = Span::call_site())
}
