//! Makes rustc check that a name which translation takes for the standard library's is not the user's own.

use super::Holes;
use crate::names::{spanning, spelling, unplaced};
use crate::resolve::paths::{last_two, owner_tokens};
use crate::types;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

impl Holes<'_> {
    /// Makes rustc refuse a function that is only spelt like one of `core`. `generics` are any arguments that the real
    /// one accepts.
    pub fn check_is_from_core(&mut self, path: &syn::ExprPath, generics: TokenStream) {
        let ((module, name), given) = (last_two(path), without_generics(path));
        self.check_same_function(quote!(::core::#module::#name::#generics), quote!(#given::#generics));
    }

    /// Refuses a `Some` or an `Option::Some` that is a function or a struct of the user's. Any other path may start
    /// with an alias that fixes the payload's type, and cannot be checked.
    pub fn check_is_some_of_option(&mut self, path: &syn::ExprPath) {
        if path.qself.is_none() && last_two(path).0.is_none_or(|owner| owner == "Option") {
            self.check_same_function(quote!(::core::option::Option::<u8>::Some), without_generics(path));
        }
    }

    /// Refuses a `u8::from` or a `u8::try_from`, and so for each number, that is a function in a module named `u8`.
    pub fn check_is_standard_conversion(&mut self, path: &syn::ExprPath) {
        let (Some(owner), Some(name)) = last_two(path) else { return };
        let conversion = match &*spelling(name) {
            _ if path.qself.is_some() || !types::is_primitive(owner) => return,
            "from" => quote!(From),
            "try_from" => quote!(TryFrom),
            _ => return,
        };
        let ty = owner_tokens(path);
        self.check_same_function(quote!(<#ty as ::core::convert::#conversion<#ty>>::#name), without_generics(path));
    }

    /// Refuses an `is_ok` or an `is_err` of a user's trait on the result of `conversion`. The real ones take `&self`,
    /// so a method that takes `self` would win. Here such a method ties with a rival instead.
    pub fn check_is_method_of_result(&mut self, conversion: &syn::ExprPath, method: &Ident) {
        let (span, private) = (method.span(), self.root.private());
        let [target, name] = [owner_tokens(conversion), quote!(#method)].map(unplaced);
        let call = |error: TokenStream| {
            let result = quote!(#private::unknown::<::core::result::Result<#target, ::core::#error>>());
            let result = spanning(result, (span, span));
            quote_spanned!(span=> #result.#method())
        };
        let calls = [call(quote!(num::TryFromIntError)), call(quote!(convert::Infallible))];
        let check = self.among_items(quote!({
            trait TheBuiltInThatAGpuWouldRun: ::core::marker::Sized { fn #name(self) {} }
            impl<Value, Error> TheBuiltInThatAGpuWouldRun for ::core::result::Result<Value, Error> {}
            let _ = || { #(#calls;)* };
        }));
        self.add_once(check);
    }

    fn check_same_function(&mut self, known: TokenStream, given: TokenStream) {
        let [known, given] = [known, given].map(|path| unplaced(self.among_items(path)));
        let private = self.root.private();
        self.add_once(quote!(#private::same_function(&#known, &#given);));
    }
}

fn without_generics(path: &syn::ExprPath) -> TokenStream {
    let (colons, names) = (path.path.leading_colon, path.path.segments.iter().map(|segment| &segment.ident));
    quote!(#colons #(#names)::*)
}
