//! Collects independent mistakes, so that all are reported at once.

use proc_macro2::TokenStream;
use quote::ToTokens;
use std::fmt::Display;

#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn add(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.0.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn push(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    pub fn extend(&mut self, error: Option<syn::Error>) {
        self.0.extend(error);
    }

    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.iter().map(syn::Error::to_compile_error));
    }
}

/// The user's code as it would be typed, cut to a length that suits a message.
pub fn snippet(tokens: impl ToTokens) -> String {
    const LONGEST: usize = 48;
    let mut text = tokens.to_token_stream().to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    for (spaced, tight) in
        [(" :: ", "::"), (":: ", "::"), ("::< ", "::<"), (" > (", ">("), (" . ", "."), (" .. ", "..")]
    {
        text = text.replace(spaced, tight);
    }
    if let Some(rest) = text.strip_prefix("& ") {
        text = format!("&{rest}");
    }
    text = text.replace(" [", "[").replace("mut[", "mut [").replace("'static[", "'static [").replace(",[", ", [");
    match text.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text,
    }
}
