//! `#[device(cuda = "..")]`: the GPU runs the user's CUDA C, and the simulator the Rust body, which can be any Rust.

use super::body::Body;
use super::foreign_places;
use crate::editor::in_editor;
use crate::errors::Errors;
use crate::names::{Root, hidden, spelling};
use crate::parse::signature::{Passing, Signature};
use crate::translate::Summary;
use crate::types;
use proc_macro2::TokenStream;
use quote::quote;

pub fn body(mut block: syn::Block, signature: &Signature, root: &Root) -> Body {
    if !in_editor() {
        foreign_places::track(&mut block, signature, root);
    }
    let (private, guard) = (root.private(), hidden("foreign_body", 0));
    Body {
        statements: quote!(let #guard = #private::enter_foreign_body(); #block),
        summary: Summary { may_meet: true, ..Summary::default() },
        ..Body::default()
    }
}

pub fn callee(
    sig: &syn::Signature,
    signature: &Signature,
    code: &syn::Expr,
    root: &Root,
    errors: &mut Errors,
) -> TokenStream {
    if sig.unsafety.is_none() {
        errors.add(sig.fn_token, "nothing checks CUDA C, so a function with `cuda = ..` must be an `unsafe fn`");
    }
    let parameters = signature.parameters.iter().filter(|parameter| parameter.refusal.is_none()).map(|parameter| {
        let is_name_for_c = |name: &String| name.is_ascii();
        let name = parameter.name().map(spelling).filter(is_name_for_c).unwrap_or_else(|| {
            errors.add(&parameter.pattern, "the CUDA C needs a plain ASCII name for each parameter");
            String::new()
        });
        let element = parameter.element();
        match (parameter.passing, types::bare(element)) {
            (Passing::Slice { .. }, _) => quote!(.slice::<#element>(#name)),
            (_, syn::Type::Path(_)) => quote!(.scalar::<#element>(#name)),
            _ => {
                errors.add(element, "CUDA C takes numbers, `bool`s and slices");
                quote!()
            }
        }
    });
    let parameters: TokenStream = parameters.collect();
    let result = match &sig.output {
        syn::ReturnType::Type(_, ty) => Some(quote!(.result::<#ty>())),
        syn::ReturnType::Default => None,
    };
    let (private, name) = (root.private(), spelling(&sig.ident));
    quote!(#private::Callee::Builtin(#private::Builtin::Native(|_| #private::Foreign::new(#name, #code)#parameters #result.finish())))
}
