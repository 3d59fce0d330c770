//! Tells a built-in method from one of the same name that a trait of the user's gives to a type parameter.
//!
//! A bound's methods come before all others, and no trait shows where a method is from. Its path does, which lowering gets.

use super::Holes;
use crate::names::{hidden, relocate, spelling};
use proc_macro2::{Ident, Span};
use quote::{ToTokens, quote};

/// Every number has these from a generic trait, so that a path to one would be ambiguous.
const GENERIC: [&str; 7] = ["clone", "from", "into", "try_from", "try_into", "sum", "product"];

impl Holes<'_> {
    pub fn note_what_bounds_mean_by(&mut self, name: &Ident) {
        let name = spelling(name);
        if GENERIC.contains(&&*name) || !self.noted_names.insert(name.clone()) {
            return;
        }
        let (holes, private, method) =
            (hidden("holes", 0), self.root.private(), Ident::new_raw(&name, Span::call_site()));
        for parameter in self.signature.generics_with_foreign_bounds() {
            let parameter = relocate(parameter.to_token_stream(), Span::call_site());
            self.statements.extend(quote! {{
                #[allow(dead_code, nonstandard_style)]
                trait NoBoundHasIt { fn #method() {} }
                impl<Any: ?::core::marker::Sized> NoBoundHasIt for Any {}
                #holes.meaning(#name, #private::path_of(<#parameter>::#method));
            }});
        }
    }

    /// The same for `T::Name::function`, whose path is at hand.
    pub fn note_meaning_of(&mut self, function: &syn::ExprPath, name: &Ident) {
        let (holes, private, name) = (hidden("holes", 0), self.root.private(), spelling(name));
        if !GENERIC.contains(&&*name) {
            let function = self.among_items(function);
            self.statements.extend(quote!(#holes.meaning(#name, #private::path_of(#function));));
        }
    }
}
