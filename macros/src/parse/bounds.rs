//! What the spelling of a type parameter's bounds tells.

use crate::names::mentions;
use crate::types;
use proc_macro2::{Ident, Span};
use quote::{ToTokens, format_ident};
use syn::punctuated::Punctuated;
use syn::{FnArg, GenericParam, Generics, Type, TypeParamBound, WherePredicate, parse_quote};

/// The last name of each trait that bounds the type parameter `name`.
pub fn bounds_of(generics: &Generics, name: &Ident) -> Vec<String> {
    paths_of_bounds(generics, name).filter_map(|path| path.segments.last()).map(|last| last.ident.to_string()).collect()
}

pub fn paths_of_bounds<'a>(generics: &'a Generics, name: &'a Ident) -> impl Iterator<Item = &'a syn::Path> {
    let inline = generics.type_params().filter(move |found| found.ident == *name).flat_map(|found| &found.bounds);
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let clauses = predicates.filter_map(move |predicate| match predicate {
        WherePredicate::Type(bounded) if types::as_ident(&bounded.bounded_ty) == Some(name) => Some(&bounded.bounds),
        _ => None,
    });
    inline.chain(clauses.flatten()).filter_map(path_of)
}

fn path_of(bound: &TypeParamBound) -> Option<&syn::Path> {
    if let TypeParamBound::Trait(bound) = bound { Some(&bound.path) } else { None }
}

/// The `(A, B) -> R` of `Fn(A, B) -> R` and its kin.
pub type CallTypes = syn::ParenthesizedGenericArguments;

fn call_types(bound: &syn::Path) -> Option<&CallTypes> {
    if let syn::PathArguments::Parenthesized(types) = &bound.segments.last()?.arguments { Some(types) } else { None }
}

/// The type parameters that stand for closures.
pub fn closure_generics(generics: &Generics) -> Vec<Ident> {
    let names = generics.type_params().map(|parameter| &parameter.ident);
    names.filter(|name| paths_of_bounds(generics, name).any(|bound| call_types(bound).is_some())).cloned().collect()
}

/// The `Fn` bound of `ty`, if that is `impl Fn(..)` or one of the `generics`, or a reference to either.
pub fn closure_bound(ty: &Type, generics: &Generics) -> Option<CallTypes> {
    match types::referent(ty) {
        Type::ImplTrait(opaque) => opaque.bounds.iter().filter_map(path_of).find_map(call_types).cloned(),
        other => paths_of_bounds(generics, types::as_ident(other)?).find_map(call_types).cloned(),
    }
}

/// `generics` without the type parameters `names`, and without each `where` clause that mentions one.
pub fn without(generics: &Generics, names: &[Ident]) -> Generics {
    let mut rest = generics.clone();
    let is_kept = |parameter: &GenericParam| !matches!(parameter, GenericParam::Type(it) if names.contains(&it.ident));
    rest.params = generics.params.iter().filter(|it| is_kept(it)).cloned().collect();
    let is_free = |predicate: &WherePredicate| !mentions(predicate.to_token_stream(), &|name| names.contains(name));
    rest.where_clause
        .iter_mut()
        .for_each(|it| it.predicates = it.predicates.iter().filter(|it| is_free(it)).cloned().collect());
    rest
}

/// Gives a type parameter to each `impl Trait` that is no closure, since a function's marker has to name the type. A
/// function with generics of its own is left as it is, since its callers may list those.
pub fn name_opaque_parameters(signature: &mut syn::Signature) {
    if signature.generics.params.len() > signature.generics.lifetimes().count() {
        return;
    }
    for (position, input) in signature.inputs.iter_mut().enumerate() {
        let FnArg::Typed(typed) = input else { continue };
        let ty = types::referent_mut(&mut typed.ty);
        let Type::ImplTrait(opaque) = ty else { continue };
        if opaque.bounds.iter().filter_map(path_of).all(|bound| call_types(bound).is_none()) {
            let name = format_ident!("Impl{position}", span = Span::call_site());
            let bounds: Punctuated<TypeParamBound, syn::Token![+]> = opaque.bounds.clone();
            signature.generics.params.push(parse_quote!(#name: #bounds));
            *ty = parse_quote!(#name);
        }
    }
}
