//! Code that mentions a place only for its type. It never runs, and the borrow checker never sees it.

use crate::names::{ends, hidden};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;

/// Code of the form `before(name, &place) after`, where `on` supplies the place.
pub struct Unreachable {
    pub before: TokenStream,
    pub name: TokenStream,
    pub after: TokenStream,
}

impl Unreachable {
    pub fn on(&self, place: impl ToTokens) -> TokenStream {
        let Self { before, name, after } = self;
        // The borrow checker sees that this condition never holds, but the `unreachable_code` lint does not. After a
        // plain `loop {}` that lint would fire, and a user's crate may forbid it.
        quote!(if false && (loop {}) { #before(#name, &(#place)) #after })
    }

    /// Makes the code name `place`. With `repeats_root` the place's root can be written twice, and the code is returned
    /// for the caller to put before the place. Otherwise the root is bound once by a `match`, which holds the code.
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
