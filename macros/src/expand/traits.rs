//! `#[device] trait`. Each method returns an opaque marker, which is that of the body that a type's `impl` has for it.

use super::function::{self, Context};
use super::marker::add_needed_bounds;
use super::methods::{is_plain_attribute, place};
use super::{body, header};
use crate::check;
use crate::errors::Errors;
use crate::names::{device_flag, spelling};
use crate::parse::options::Options;
use crate::parse::outer::Outer;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{TraitItem, parse_quote};
use syntax::methods::may_be_built_in;

pub fn expand(mut declared: syn::ItemTrait, options: &Options, errors: &mut Errors) -> TokenStream {
    let (private, items, mut companions) = (options.root.private(), std::mem::take(&mut declared.items), quote!());
    let place = place(&declared);
    let context = Context { outer: Outer::Trait(&declared), place: &place, options };
    let items = Vec::from_iter(items.into_iter().map(|item| match item {
        TraitItem::Fn(method) => TraitItem::Verbatim(expand_method(method, &context, &mut companions, errors)),
        TraitItem::Type(mut associated) => {
            associated.bounds.push(parse_quote!(#private::Owned));
            let generics = associated.generics.clone();
            add_needed_bounds(&mut associated.generics, &generics, Some(quote!(#private::Owned)));
            TraitItem::Type(associated)
        }
        TraitItem::Macro(found) => {
            errors.add(
                &found,
                "#[device] cannot see the methods that a macro makes: put the whole trait inside the macro",
            );
            TraitItem::Macro(found)
        }
        other => other,
    }));
    declared.items = items;
    declared.items.extend(header::witness(Span::call_site()).map(|name| parse_quote!(#[doc(hidden)] type #name;)));
    declared.supertraits.push(parse_quote!(#private::Owned));
    quote!(#declared #companions)
}

fn expand_method(
    method: syn::TraitItemFn,
    context: &Context,
    companions: &mut TokenStream,
    errors: &mut Errors,
) -> TokenStream {
    let syn::TraitItemFn { mut attrs, mut sig, default, .. } = method;
    attrs.retain(|attribute| !is_plain_attribute(attribute));
    let flag = may_be_built_in(&spelling(&sig.ident)).then(|| {
        let (conditions, flag) = (attrs.iter().filter(|it| it.path().is_ident("cfg")), device_flag(&sig.ident));
        quote!(#(#conditions)* #[doc(hidden)] #[allow(nonstandard_style)] const #flag: bool = true;)
    });
    if let Some(block) = default {
        let function = syn::ItemFn { attrs, vis: syn::Visibility::Inherited, sig, block: Box::new(block) };
        let function::Expanded { function, companions: own, .. } = function::expand(function, context, errors);
        companions.extend(own);
        return quote!(#function #flag);
    }
    check::attributes::on_function(&mut attrs, errors);
    let signature = header::parse(&mut sig, context, errors);
    signature.parameters.iter().for_each(|parameter| errors.extend(parameter.refusal.clone()));
    header::respell(&mut sig, &signature, &[], None, context);
    let lints = body::allowed_lints();
    quote!(#lints #(#attrs)* #[track_caller] #sig; #flag)
}
