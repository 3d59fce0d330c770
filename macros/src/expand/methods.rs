//! `#[device] impl`: every method becomes a device function.

use super::function::{self, Context};
use super::header::witness;
use super::marker::{Marker, add_needed_bounds};
use crate::editor::in_editor;
use crate::errors::{Errors, snippet};
use crate::names::{check_is_standard, with_empty_generics};
use crate::parse::options::Options;
use crate::parse::outer::Outer;
use crate::parse::recover;
use crate::types::{self, Views};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::hash::{DefaultHasher, Hash, Hasher};
use syn::visit_mut::VisitMut;
use syn::{ImplItem, Type};
use syntax::traits::{DEFAULT, PARTIAL_EQ, PARTIAL_ORD};

/// Traits of the standard library that device code cannot implement.
const REFUSED_TRAITS: &str =
    "AsMut AsRef Clone Copy Debug Deref DerefMut Display Drop Hash Into IntoIterator Iterator Ord Product Sum TryFrom";

pub fn expand(mut block: syn::ItemImpl, options: &Options, errors: &mut Errors) -> TokenStream {
    let trait_name = block.trait_.as_ref().and_then(|(_, path, _)| path.segments.last()).map(|last| last.ident.clone());
    if let Some(name) = trait_name.as_ref().filter(|name| REFUSED_TRAITS.split_whitespace().any(|it| *name == it)) {
        errors.add(name, format!(
            "device code cannot call the methods of `{name}`: #[device] takes a plain `impl`, or one of a #[device] trait, \
             an operator, `PartialEq`, `PartialOrd`, `Index`, `IndexMut`, `Default` or `From`"
        ));
        let block = block.into_token_stream();
        return if in_editor() { block } else { recover::without_bodies(block, &options.root, "misplaced attribute") };
    }
    let (methods, others): (Vec<_>, _) =
        std::mem::take(&mut block.items).into_iter().partition(|it| matches!(it, ImplItem::Fn(_) | ImplItem::Macro(_)));
    block.items = others;
    if Outer::Impl(&block).operator().is_some() {
        let mut views = Views(&options.root);
        block.trait_.iter_mut().for_each(|(_, path, _)| views.visit_path_mut(path));
        block.items.iter_mut().for_each(|item| views.visit_impl_item_mut(item));
    }
    let (place, outer) = (place(&block), Outer::Impl(&block));
    let (context, operator) = (Context { outer, place: &place, options }, outer.operator());
    let mut companions = TokenStream::new();
    if let (Some(path), Some(name), Some(_), false) = (outer.implemented(), &trait_name, operator, in_editor()) {
        let check =
            check_is_standard(path, name, quote!(#[allow(warnings, unused_imports)] use #name as _;), &options.root);
        companions.extend(quote!(const _: () = #check;));
    }
    let items = methods.into_iter().map(|item| match item {
        ImplItem::Fn(method) if method.sig.ident == "ne" && operator.is_some() => {
            errors.add(&method.sig.ident, "in device code `!=` is the opposite of `eq`: remove `ne`");
            ImplItem::Fn(method)
        }
        ImplItem::Fn(method)
            if operator.is_some_and(|(number, _)| number == PARTIAL_ORD) && method.sig.ident != "partial_cmp" =>
        {
            errors.add(&method.sig.ident, "in device code an order comes from `partial_cmp` alone: remove this method");
            ImplItem::Fn(method)
        }
        ImplItem::Fn(syn::ImplItemFn { mut attrs, vis, sig, block: body, .. }) => {
            attrs.retain(|attribute| !is_plain_attribute(attribute));
            let expanded = function::expand(syn::ItemFn { attrs, vis, sig, block: Box::new(body) }, &context, errors);
            companions.extend(expanded.companions);
            if let Some((number, right)) = operator {
                companions.extend(operator_companion(number, &block.self_ty, right, &expanded.marker, options));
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
    let items: Vec<_> = items.collect();
    let (has_trait, is_of_device_trait) = (outer.implemented().is_some(), outer.is_of_device_trait());
    block.items.extend(items);
    let witness = witness(Span::call_site()).filter(|_| is_of_device_trait);
    block.items.extend(witness.map(|name| syn::parse_quote!(type #name = ();)));
    if has_trait {
        let (generics, private) = (block.generics.clone(), options.root.private());
        add_needed_bounds(&mut block.generics, &generics, Some(quote!(#private::Owned)));
    }
    // Each method names its own marker, where the trait's is opaque.
    let lints = is_of_device_trait.then(|| quote!(#[allow(refining_impl_trait)]));
    let block = with_empty_generics(block, |word| word == "impl");
    quote!(#lints #block #companions)
}

/// Whether `attribute` is a `#[device]` without arguments, which a method of a `#[device]` item may repeat.
pub fn is_plain_attribute(attribute: &syn::Attribute) -> bool {
    attribute.path().is_ident("device") && matches!(attribute.meta, syn::Meta::Path(_))
}

/// A suffix that differs between the `impl`s and the traits of a module.
pub fn place(header: impl ToTokens) -> String {
    let mut hasher = DefaultHasher::new();
    header.to_token_stream().to_string().hash(&mut hasher);
    format!("_{:08x}", hasher.finish() as u32)
}

/// The `impl` by which rustc checks that a use of the standard trait `number` has a `#[device] impl`. `PartialOrd`,
/// `Index` and `IndexMut` have none, since only lowering checks those.
fn operator_companion(number: usize, left: &Type, right: &Type, marker: &Marker, options: &Options) -> TokenStream {
    let right = if snippet(right) == "Self" { left } else { right };
    if number > PARTIAL_EQ {
        let private = options.root.private();
        let header = quote!(#private::HasDeviceImpl<#number, #right> for #left);
        return if number >= DEFAULT { marker.implement(quote!(impl), quote!(), header, quote!()) } else { quote!() };
    }
    let (private, ty, [left_value, right_value]) =
        (options.root.private(), marker.ty(), [left, right].map(without_references));
    // An `impl` of `==` is no help to someone who lacks an arithmetic operator.
    let attribute = (number == PARTIAL_EQ).then(|| quote!(#[diagnostic::do_not_recommend]));
    marker.implement(
        quote!(#attribute unsafe impl),
        quote!(),
        quote!(#private::Operator<#number, #right_value, #left, #right> for #left_value),
        quote!(const CALLEE: ::core::option::Option<fn() -> #private::Callee> = ::core::option::Option::Some(<#ty as #private::Function>::callee);),
    )
}

fn without_references(ty: &Type) -> &Type {
    if let Type::Reference(reference) = types::bare(ty) { without_references(&reference.elem) } else { ty }
}
