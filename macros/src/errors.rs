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
    let mut text = with_tight_calls(&tokens.to_token_stream().to_string());
    for (spaced, tight) in [(" :: ", "::"), (":: ", "::"), ("::< ", "::<"), (" > (", ">("), (".. ", "..")] {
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

/// Joins the words by single spaces, but for those in `x . len ()`. rustc and rust-analyzer each print some of those.
fn with_tight_calls(text: &str) -> String {
    let mut tight = String::new();
    for word in text.split_whitespace() {
        let last_name = tight.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
        let is_call = word.starts_with('(') && syn::parse_str::<syn::Ident>(last_name).is_ok();
        let is_member = word.starts_with('.') || (tight.ends_with('.') && word.starts_with(char::is_alphanumeric));
        if !(tight.is_empty() || is_call || is_member) {
            tight.push(' ');
        }
        tight += word;
    }
    tight
}
