//! The signature that a `#[device]` function has once it is expanded.

use super::function::Context;
use super::marker::{Marker, add_needed_bounds, needed_bound};
use crate::check;
use crate::editor::{borrowed, copied, in_editor};
use crate::errors::Errors;
use crate::instrument::watch::{Hook, bind_after_hook};
use crate::names::{Root, ends, spelling, unplaced};
use crate::parse::bounds::{name_opaque_parameters, without};
use crate::parse::outer::Outer;
use crate::parse::signature::{Parameter, Passing, Role, Signature};
use crate::types::{self, Views};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse_quote;
use syn::visit_mut::VisitMut;
use syntax::methods::may_be_of_numbers;

/// Reads and checks a signature.
pub fn parse(written: &mut syn::Signature, context: &Context, errors: &mut Errors) -> Signature {
    name_opaque_parameters(written);
    let mut signature = Signature::parse(Role::Device, written, context.outer, errors);
    check::signature::check(&mut signature, written, errors);
    signature
}

/// Changes the `written` signature into the expanded one. Returns the `let`s that give the body its parameters, each
/// after its hook. A trait's method without a body has no `marker`.
pub fn respell(
    written: &mut syn::Signature,
    signature: &Signature,
    hooks: &[Option<Hook>],
    marker: Option<&Marker>,
    context: &Context,
) -> TokenStream {
    let (root, outer, mut bindings) = (&context.options.root, context.outer, TokenStream::new());
    // Callers ask rustc for the path of a trait's method that has the name of a number's. A generic one has none.
    let takes_any_memory =
        signature.operator.is_none() && !(outer.is_of_device_trait() && may_be_of_numbers(&spelling(&signature.name)));
    for (position, (input, parameter)) in written.inputs.iter_mut().zip(&signature.parameters).enumerate() {
        if let syn::FnArg::Typed(_) = input {
            *input = input_of(position, parameter, takes_any_memory, root, &mut bindings);
        }
        if let (syn::FnArg::Typed(typed), Some(Some(hook))) = (input, hooks.get(position)) {
            let attributes = std::mem::take(&mut typed.attrs);
            bindings.extend(bind_after_hook(&mut typed.pat, &attributes, hook, position));
        }
    }
    (written.constness, written.asyncness, written.abi, written.variadic) = (None, None, None, None);
    // A standard trait fixes its method's signature, so that method is found without a marker.
    if signature.operator.is_some() {
        Views(root).visit_return_type_mut(&mut written.output);
        return bindings;
    }
    if !signature.closure_generics.is_empty() {
        Views(root).visit_generics_mut(&mut written.generics);
    }
    // A method cannot ask more than its trait's does, so an `impl` of a trait bounds its own generics.
    let own_generics = without(&written.generics, &signature.closure_generics);
    let bounded = if outer.implemented().is_some() { &own_generics } else { &signature.generics };
    add_needed_bounds(&mut written.generics, bounded, needed_bound(signature, root));

    let result = signature.result.as_ref().map_or(quote!(()), |ty| types::with_views(ty, root).into_token_stream());
    let callee = match (marker, outer) {
        (Some(marker), Outer::Module | Outer::Impl(_)) => marker.ty(),
        _ => any_marker(signature, root),
    };
    let callee = in_result(callee, outer, root);
    let end = borrowed(written.paren_token.span.close());
    let end = quote_spanned!(signature.result.as_ref().map_or(end, |ty| ends(ty).1)=> >);
    written.output = parse_quote!(-> #root::Call<#result, #callee #end);
    bindings
}

/// `marker` as it stands in the type of a function's result.
pub fn in_result(marker: TokenStream, outer: Outer, root: &Root) -> TokenStream {
    let Some(path) = outer.trait_path().filter(|_| outer.is_of_device_trait()) else { return marker };
    // In a result, a lifetime that the path of an `impl` elides would mean another lifetime.
    let may_elide = outer.implemented().is_some() && path.to_token_stream().to_string().contains(['&', '\'']);
    let name = witness(ends(&path).1).filter(|_| !may_elide);
    let witness = name.map_or(quote!(()), |name| quote!(<Self as #path>::#name));
    quote!(#root::__private::OfTraitMethod<#marker, #witness>)
}

/// The hidden associated type that `#[device]` adds to a trait and to each `impl`. If only one of them has the attribute,
/// rustc's error has this name in its headline. Every method's result names the type, so rustc does not go on to report
/// that each result differs from the trait's. The editor has none, or it would offer to fill the type in.
pub fn witness(span: Span) -> Option<Ident> {
    (!in_editor()).then(|| Ident::new("PutDeviceOnBothTraitAndImpl", span))
}

/// The marker in a trait's method, for which each `impl` puts that of its own body.
fn any_marker(signature: &Signature, root: &Root) -> TokenStream {
    let parameters = signature.parameters.iter().rev().enumerate();
    let from_end = parameters.filter(|(_, it)| it.passing != Passing::Specialize).map(|(from_end, _)| from_end);
    let private = root.private();
    quote!(impl #private::Function #(+ #private::TakesRunTime<#from_end>)*)
}

/// The parameter as the expanded function declares it. With `takes_any_memory`, a slice parameter becomes generic over
/// every kind of memory, and `bindings` gains the `let` that turns the argument into a `Mem`.
fn input_of(
    position: usize,
    parameter: &Parameter,
    takes_any_memory: bool,
    root: &Root,
    bindings: &mut TokenStream,
) -> syn::FnArg {
    let slice = types::as_slice(&parameter.ty).filter(|_| takes_any_memory && parameter.refusal.is_none());
    let Some((reference, element)) = slice else {
        bindings.extend(parameter.stand_in());
        return parameter.declaration(&types::with_views(&parameter.ty, root));
    };
    let (syn::TypeReference { lifetime, mutability, .. }, span) = (reference, ends(&parameter.ty).0);
    let (bound, convert) =
        if mutability.is_some() { ("AsMemMut", quote!(as_mem_mut)) } else { ("AsMem", quote!(as_mem)) };
    let name = parameter.name().cloned().unwrap_or_else(|| format_ident!("slice{position}"));
    let (name, Parameter { attributes, pattern, .. }) = (copied(name), parameter);
    let (unplaced, converter) = (unplaced(&name), format_ident!("{bound}"));
    bindings.extend(quote!(#(#attributes)* let #pattern = #root::#converter::#convert(#unplaced);));
    let bound = slice_bound(bound, element.to_token_stream(), &parameter.ty, root);
    let ty = quote_spanned!(span=> &#lifetime #mutability #bound);
    parse_quote!(#[allow(warnings)] #name: #ty)
}

/// `impl Bound<Element = T>`, with spans that make rustc's note about the bound underline the `written` type.
pub fn slice_bound(bound: &str, element: TokenStream, written: &syn::Type, root: &Root) -> TokenStream {
    let (first, last) = ends(written);
    let (root, bound, end) = (root.at(first), Ident::new(bound, first), quote_spanned!(last=> >));
    let inside = quote_spanned!(first=> impl #root::#bound<Element = #element #end + ?::core::marker::Sized);
    quote_spanned!(last=> (#inside))
}
