//! A `#[device]` function keeps its name. Its result is wrapped in a type that tells the caller which function was
//! called.

use super::body::{self, Body, allowed_lints};
use super::marker::{Marker, add_needed_bounds, call_with_type};
use crate::check;
use crate::editor::{borrowed, copied, in_editor};
use crate::errors::Errors;
use crate::instrument::watch::bind_after_hook;
use crate::names::{Root, ends, hidden, unplaced, with_empty_generics};
use crate::parse::options::Options;
use crate::parse::signature::{Parameter, Passing, Role, Signature};
use crate::types;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use std::hash::{DefaultHasher, Hash, Hasher};
use syn::parse_quote;

/// The `impl` around a function, if any, and the options of its attribute.
pub struct Context<'a> {
    pub block: Option<&'a syn::ItemImpl>,
    /// Tells apart the markers of methods that share a name.
    pub place: &'a str,
    pub options: &'a Options,
}

pub struct Expanded {
    pub function: TokenStream,
    /// The marker and its `impl`s, which go beside the function, or beside its `impl`.
    pub companions: TokenStream,
    pub marker: Marker,
}

pub fn expand_free(function: syn::ItemFn, options: &Options, errors: &mut Errors) -> TokenStream {
    let Expanded { function, companions, .. } = expand(function, &Context { block: None, place: "", options }, errors);
    quote!(#function #companions)
}

pub fn expand(function: syn::ItemFn, context: &Context, errors: &mut Errors) -> Expanded {
    let syn::ItemFn { mut attrs, vis, mut sig, block } = function;
    let (options, root, private) = (context.options, &context.options.root, context.options.root.private());
    check::attributes::on_function(&mut attrs, errors);
    let mut signature = Signature::parse(Role::Device, &sig, context.block, errors);
    check::signature::check(&mut signature, &sig, errors);
    let marker = Marker::new(&signature, context.block, context.place, root);
    let braces = borrowed(block.brace_token.span.join());
    let (body, callee) = match &options.cuda {
        Some(code) => (
            super::foreign::body(*block, &signature, root),
            super::foreign::callee(&sig, &signature, code, root, errors),
        ),
        None => (
            body::expand(&signature, *block, &[], &marker, options, errors),
            callee(&sig, &signature, &marker, context),
        ),
    };

    let mut views = TokenStream::new();
    for (position, (input, parameter)) in sig.inputs.iter_mut().zip(&signature.parameters).enumerate() {
        if let syn::FnArg::Typed(_) = input {
            *input = input_of(position, parameter, root, &mut views);
        }
        if let (syn::FnArg::Typed(typed), Some(Some(hook))) = (input, body.summary.parameter_hooks.get(position)) {
            let attributes = std::mem::take(&mut typed.attrs);
            views.extend(bind_after_hook(&mut typed.pat, &attributes, hook, position));
        }
    }
    let is_operator = context.block.is_some_and(|block| block.trait_.is_some());
    if signature.is_equality && !in_editor() {
        views = [withdraw_operands(&mut sig, root), views].into_iter().collect();
    }
    let result = signature.result.as_ref().map_or(quote!(()), |ty| types::with_views(ty, root).into_token_stream());
    let mut value = run_or_describe(&body, &views, &signature, &marker, root);
    // A trait fixes its methods' signatures. An operator is found through a companion trait instead.
    if !is_operator {
        let marker = marker.ty();
        let end = borrowed(sig.paren_token.span.close());
        let end = quote_spanned!(signature.result.as_ref().map_or(end, |ty| ends(ty).1)=> >);
        sig.output = parse_quote!(-> #root::Call<#result, #marker #end);
        value = quote!(#root::Call::new(#value));
        add_needed_bounds(&mut sig.generics, &signature.generics, &signature, root);
    }
    (sig.constness, sig.asyncness, sig.abi, sig.variadic) = (None, None, None, None);

    let callee = if signature.has_bad_type { quote!(#private::unknown()) } else { callee };
    let companions = companions(&signature, &body, &marker, &callee, root, &attrs);
    let (lints, body) = (allowed_lints(), quote_spanned!(braces=> { #value }));
    let sig = with_empty_generics(&sig, |word| *word == sig.ident);
    Expanded { function: quote!(#lints #(#attrs)* #[track_caller] #vis #sig #body), companions, marker }
}

/// The statements that start the `eq` of a `PartialEq`. They cancel the simulator's record that `==` reads both whole
/// operands, since the body reports its own reads. The right operand gets a hidden name, since it may be a pattern.
fn withdraw_operands(sig: &mut syn::Signature, root: &Root) -> TokenStream {
    let private = root.private();
    let withdraw = |input: &mut syn::FnArg| match input {
        syn::FnArg::Receiver(syn::Receiver { self_token, .. }) => quote!(#private::compares_by_itself(#self_token);),
        syn::FnArg::Typed(syn::PatType { attrs, pat, .. }) => {
            let (attributes, name) = (std::mem::take(attrs), hidden("operand", 0));
            let pattern = std::mem::replace(&mut **pat, syn::Pat::Verbatim(quote!(#name)));
            quote!(#private::compares_by_itself(#name); #(#attributes)* let #pattern = #name;)
        }
    };
    sig.inputs.iter_mut().map(withdraw).collect()
}

/// The expression that either runs the body or describes the function. The body is a closure, so that its stack frame,
/// which may be too large, is not entered for describing. `bindings` are the `let`s that give the body its parameters.
fn run_or_describe(
    body: &Body,
    bindings: &TokenStream,
    signature: &Signature,
    marker: &Marker,
    root: &Root,
) -> TokenStream {
    let Body { prologue, statements, description, .. } = body;
    let (private, caller, guard) = (root.private(), hidden("caller", 0), hidden("call", 0));
    let result = signature.result.as_ref().map_or(quote!(()), |ty| copied(types::with_views(ty, root)));
    let section = body.summary.may_meet.then(|| {
        let (name, mut hasher) = (hidden("section", 0), DefaultHasher::new());
        signature.name.to_string().hash(&mut hasher);
        let function = hasher.finish() as u32;
        quote!(let #name = #private::enter_section(#caller.section(#function));)
    });
    let enter = quote!(let #guard = #caller.enter(); #section);
    // Without `move` the closure only borrows the parameters, so its result could not hold a reference from them. Other
    // closures go without, since `move` would copy large parameters.
    let capture = signature.result.as_ref().is_some_and(types::may_borrow).then(|| quote!(move));
    let run = quote!(#private::call(#capture |#caller| -> #result { #enter #bindings #statements }));
    let Some(description) = description else { return quote!({ #prologue #run }) };
    let blank = match &signature.result {
        _ if signature.has_bad_type => quote!(#private::unknown()),
        Some(ty) => marker.blank(ty, root),
        None => quote!(),
    };
    let types = signature.parameters.iter().map(|parameter| &parameter.ty).chain(&signature.result);
    let warnings = types.filter(|_| !signature.has_bad_type).filter_map(|ty| types::warn_of_hidden_slice(ty, root));
    quote!({ #prologue if !#private::is_describing() { #run } else { #description #(#warnings)* #blank } })
}

/// The parameter as the expanded function declares it. A slice parameter becomes generic over every kind of memory, and
/// `views` gains the `let` that turns the argument into a `Mem`.
fn input_of(position: usize, parameter: &Parameter, root: &Root, views: &mut TokenStream) -> syn::FnArg {
    let Some((reference, element)) = types::as_slice(&parameter.ty).filter(|_| parameter.refusal.is_none()) else {
        views.extend(parameter.stand_in());
        return parameter.declaration(&types::with_views(&parameter.ty, root));
    };
    let (syn::TypeReference { lifetime, mutability, .. }, span) = (reference, ends(&parameter.ty).0);
    let (bound, convert) =
        if mutability.is_some() { ("AsMemMut", quote!(as_mem_mut)) } else { ("AsMem", quote!(as_mem)) };
    let name = parameter.name().cloned().unwrap_or_else(|| format_ident!("slice{position}"));
    let (name, Parameter { attributes, pattern, .. }) = (copied(name), parameter);
    let (unplaced, converter) = (unplaced(&name), format_ident!("{bound}"));
    views.extend(quote!(#(#attributes)* let #pattern = #root::#converter::#convert(#unplaced);));
    let bound = slice_bound(bound, element.to_token_stream(), &parameter.ty, root);
    let ty = quote_spanned!(span=> &#lifetime #mutability #bound);
    parse_quote!(#[allow(warnings)] #name: #ty)
}

/// `impl Bound<Element = T>`, with spans that make rustc's note about the bound underline the `written` type.
pub fn slice_bound(bound: &str, element: TokenStream, written: &syn::Type, root: &Root) -> TokenStream {
    let (first, last) = ends(written);
    let (root, bound, end) = (root.at(first), syn::Ident::new(bound, first), quote_spanned!(last=> >));
    let inside = quote_spanned!(first=> impl #root::#bound<Element = #element #end + ?::core::marker::Sized);
    quote_spanned!(last=> (#inside))
}

/// The runtime's `Callee` for a function. It calls the function with dummy arguments, to make it describe itself.
fn callee(sig: &syn::Signature, signature: &Signature, marker: &Marker, context: &Context) -> TokenStream {
    let (root, name, generics) = (&context.options.root, unplaced(&sig.ident), Marker::arguments(&sig.generics));
    let owner = context.block.map(|block| match &block.trait_ {
        Some((_, path, _)) => quote!(<Self as #path>::),
        None => quote!(<Self>::),
    });
    let blanks = signature.parameters.iter().map(|parameter| match (parameter.passing, parameter.element()) {
        (Passing::Slice { .. }, element) => call_with_type("device_slice", element, root),
        (_, ty) => marker.blank(ty, root),
    });
    let unsafety = sig.unsafety.map(|_| quote!(unsafe));
    let call = quote!(#unsafety { #[allow(deprecated)] let _ = #owner #name::<#(#generics),*>(#(#blanks),*); });
    let describer = marker.describer(signature, call, root);
    quote!(#root::__private::Callee::Device(#describer))
}

fn companions(
    signature: &Signature,
    body: &Body,
    marker: &Marker,
    callee: &TokenStream,
    root: &Root,
    attributes: &[syn::Attribute],
) -> TokenStream {
    let (private, ty) = (root.private(), marker.ty());
    let receiver = signature.parameters.first().map(|first| first.passing);
    let borrows_self = matches!(receiver, Some(Passing::Receiver { reference: true, .. })).then(|| {
        quote!(
            const BORROWS_SELF: bool = true;
        )
    });
    let mut items = vec![
        marker.declaration(),
        marker.implement(
            quote!(unsafe impl),
            quote!(),
            quote!(#private::Function for #ty),
            quote!(#borrows_self fn callee() -> #private::Callee { #callee }),
        ),
    ];
    let run_time =
        signature.parameters.iter().rev().enumerate().filter(|(_, parameter)| parameter.passing != Passing::Specialize);
    let mut allowed = Vec::new();
    if run_time.clone().count() == signature.parameters.len() {
        allowed.push((quote!(const __ANY: usize), quote!(__ANY)));
    } else {
        allowed.extend(run_time.map(|(from_end, _)| (quote!(), quote!(#from_end))));
    }
    items.extend(allowed.into_iter().map(|(generics, from_end)| {
        let item =
            marker.implement(quote!(impl), generics, quote!(#private::TakesRunTime<#from_end> for #ty), quote!());
        quote!(#[diagnostic::do_not_recommend] #item)
    }));
    items.extend(body.summary.replaced_parameters.iter().map(|from_end| {
        marker.implement(quote!(impl), quote!(), quote!(#private::Replaces<#from_end> for #ty), quote!())
    }));
    let conditions: Vec<_> = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect();
    items.into_iter().map(|item| quote!(#(#conditions)* #item)).collect()
}
