//! `#[device] impl`: every method becomes a device function.

use super::function::{self, Context};
use crate::editor::in_editor;
use crate::errors::{Errors, snippet};
use crate::names::{check_is_standard, with_empty_generics};
use crate::operators;
use crate::parse::options::Options;
use crate::parse::recover;
use crate::types;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use std::hash::{DefaultHasher, Hash, Hasher};
use syn::{ImplItem, Type};

pub fn expand(mut block: syn::ItemImpl, options: &Options, errors: &mut Errors) -> TokenStream {
    let trait_name = block.trait_.as_ref().and_then(|(_, path, _)| path.segments.last().cloned());
    let operator = trait_name.as_ref().map(|name| operators::number(&name.ident.to_string()));
    if let (Some(None), Some(name)) = (operator, &trait_name) {
        errors.add(&name.ident, format!(
            "device code cannot call the methods of `{}`: #[device] takes a plain `impl`, `PartialEq`, or an arithmetic \
             operator of `core::ops`",
            name.ident
        ));
        let block = block.into_token_stream();
        return if in_editor() { block } else { recover::without_bodies(block, &options.root, "misplaced attribute") };
    }
    let items = std::mem::take(&mut block.items);
    let place = place(&block);
    let context = Context { block: Some(&block), place: &place, options };
    let mut companions = TokenStream::new();
    if let (Some((_, path, _)), Some(syn::PathSegment { ident, .. }), false) = (&block.trait_, &trait_name, in_editor())
    {
        let check =
            check_is_standard(path, ident, quote!(#[allow(warnings, unused_imports)] use #ident as _;), &options.root);
        companions.extend(quote!(const _: () = #check;));
    }
    let items = items.into_iter().map(|item| match item {
        ImplItem::Fn(method) if method.sig.ident == "ne" && operator.is_some() => {
            errors.add(&method.sig.ident, "in device code `!=` is the opposite of `eq`: remove `ne`");
            ImplItem::Fn(method)
        }
        ImplItem::Fn(syn::ImplItemFn { mut attrs, vis, sig, block: body, .. }) => {
            attrs.retain(|attribute| {
                !attribute.path().is_ident("device") || !matches!(attribute.meta, syn::Meta::Path(_))
            });
            let expanded = function::expand(syn::ItemFn { attrs, vis, sig, block: Box::new(body) }, &context, errors);
            companions.extend(expanded.companions);
            if let (Some(Some(number)), Some(name)) = (operator, &trait_name) {
                companions.extend(operator_companion(number, name, &block.self_ty, &expanded.marker, options));
            }
            ImplItem::Verbatim(expanded.function)
        }
        ImplItem::Macro(found) => {
            errors.add(
                &found,
                "#[device] cannot see the methods that a macro makes: put the whole `impl` inside the macro",
            );
            ImplItem::Macro(found)
        }
        other => other,
    });
    block.items = items.collect();
    let block = with_empty_generics(block, |word| word == "impl");
    quote!(#block #companions)
}

/// A suffix that differs between the `impl`s of a module.
fn place(block: &syn::ItemImpl) -> String {
    let mut hasher = DefaultHasher::new();
    block.to_token_stream().to_string().hash(&mut hasher);
    format!("_{:08x}", hasher.finish() as u32)
}

fn operator_companion(
    number: usize,
    name: &syn::PathSegment,
    left: &Type,
    marker: &super::marker::Marker,
    options: &Options,
) -> TokenStream {
    let right = types::first_type_argument(name).filter(|right| snippet(right) != "Self").unwrap_or(left);
    let (private, ty, [left_value, right_value]) =
        (options.root.private(), marker.ty(), [left, right].map(without_references));
    let [left, right] = [left, right].map(with_static_references);
    marker.implement(
        quote!(unsafe impl),
        quote!(),
        quote!(#private::Operator<#number, #right_value, #left, #right> for #left_value),
        quote!(const CALLEE: ::core::option::Option<fn() -> #private::Callee> = ::core::option::Option::Some(<#ty as #private::Function>::callee);),
    )
}

fn without_references(ty: &Type) -> &Type {
    if let Type::Reference(reference) = types::bare(ty) { without_references(&reference.elem) } else { ty }
}

fn with_static_references(ty: &Type) -> TokenStream {
    let Type::Reference(syn::TypeReference { mutability, elem, .. }) = types::bare(ty) else {
        return ty.to_token_stream();
    };
    let referent = with_static_references(elem);
    quote!(&'static #mutability #referent)
}
