//! What differs when rust-analyzer expands the macros.
//!
//! rustc reports an error at the spans of the tokens at fault, so under rustc added code and copies take the spans of
//! the user's tokens. The editor links a user's token to every token with its span, so in the editor each span is used
//! once, and the code that only lowering needs is left out. The editor never runs what it expands.

use crate::names::unplaced;
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use std::sync::LazyLock;

/// rust-analyzer puts this name where a name is still being typed, or in place of an expression with a syntax error. It
/// puts that expression back afterwards, wherever a token has the name's span.
pub const PLACEHOLDER: &str = "__ra_fixup";

/// Whether rust-analyzer is running the macros. Its macro server does not start without this environment variable.
pub fn in_editor() -> bool {
    static IS_SET: LazyLock<bool> = LazyLock::new(|| std::env::var_os("RUST_ANALYZER_INTERNALS_DO_NOT_USE").is_some());
    *IS_SET
}

/// The span for added tokens whose errors belong at the user's `span`.
pub fn borrowed(span: Span) -> Span {
    if in_editor() { Span::call_site() } else { span }
}

/// A second copy of the user's tokens. rustc prints an error once if the copy gives exactly the same one.
pub fn copied(tokens: impl ToTokens) -> TokenStream {
    let tokens = tokens.into_token_stream();
    if in_editor() { unplaced(tokens) } else { tokens }
}
