//! Code that mentions a place only for its type. It never runs, and the borrow checker never sees it.

use crate::names::{ends, hidden};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;

/// Statements that hold a call with the arguments `name` and a reference to the place.
pub struct Unreachable {
    pub before: TokenStream,
    pub name: TokenStream,
    pub after: TokenStream,
}

impl Unreachable {
    pub fn on(&self, place: impl ToTokens) -> TokenStream {
        let Self { before, name, after } = self;
        // Only the borrow checker sees that this condition never holds. After a plain `loop {}` a lint would fire, which
        // a user's crate may forbid.
        quote!(if false && (loop {}) { #before(#name, &(#place)) #after })
    }

    /// Puts the code inside `place`. With `repeats_root` the code is returned instead, for the caller to put before the
    /// place.
    pub fn mention(&self, place: &mut Expr, repeats_root: bool) -> Option<TokenStream> {
        if repeats_root {
            return Some(self.on(place));
        }
        let temporary = hidden("temporary", 0);
        let root = std::mem::replace(root_of(place), Expr::Verbatim(quote!(#temporary)));
        let (code, (first, last)) = (self.on(&*place), ends(&root));
        let arms = quote_spanned!(last=> { #temporary => { _ = #code; #temporary } });
        *root_of(place) = Expr::Verbatim(quote_spanned!(first=> (match (#root) #arms)));
        None
    }
}

fn root_of(place: &mut Expr) -> &mut Expr {
    match place {
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Field(syn::ExprField { base: expr, .. })
        | Expr::Index(syn::ExprIndex { expr, .. })
        | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) => root_of(expr),
        _ => place,
    }
}
