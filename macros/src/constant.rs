//! `#[constant] static`.

use crate::errors::Errors;
use crate::names::ends;
use crate::parse::grouping::Parenthesize;
use crate::parse::options::{Attribute, Options};
use crate::types;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::visit_mut::VisitMut;

pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let options = Options::parse(Attribute::Other, arguments, &mut errors);
    let Ok(mut parsed) = syn::parse2::<syn::ItemStatic>(item.clone()) else {
        errors.push(syn::Error::new(
            proc_macro2::Span::call_site(),
            "#[constant] goes on a `static`, or on a kernel's slice parameter: device code can read a `const` as it is",
        ));
        return quote!(#errors #item);
    };
    Parenthesize.visit_item_static_mut(&mut parsed);
    if let syn::StaticMutability::Mut(token) = std::mem::replace(&mut parsed.mutability, syn::StaticMutability::None) {
        errors.add(token, "constant memory is not `mut`: only the host changes it, with `dev.set_constant(..)`");
    }
    if matches!(types::bare(&parsed.ty), syn::Type::Reference(_)) {
        errors.add(&parsed.ty, "constant memory holds the values themselves: write an array, `[T; N]`");
        return quote!(#errors #parsed);
    }
    let (span, ty, value) = (ends(&parsed.ty).0, &parsed.ty, &parsed.expr);
    let root = options.root.at(span);
    *parsed.expr = syn::Expr::Verbatim(quote_spanned!(span=> #root::Constant::new(#value)));
    *parsed.ty = syn::Type::Verbatim(quote_spanned!(span=> #root::Constant<#ty>));
    quote!(#errors #parsed)
}
