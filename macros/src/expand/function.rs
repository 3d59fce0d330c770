//! A `#[device]` function keeps its name. Its result is wrapped in a type that tells the caller which function was
//! called.

use super::body::{self, Body, allowed_lints};
use super::header;
use super::marker::{Marker, call_with_type};
use crate::check;
use crate::editor::{borrowed, copied, in_editor};
use crate::errors::Errors;
use crate::names::{Root, hidden, mentions, unplaced, with_empty_generics};
use crate::parse::options::Options;
use crate::parse::outer::Outer;
use crate::parse::signature::{Parameter, Passing, Signature};
use crate::types;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use std::hash::{DefaultHasher, Hash, Hasher};

/// What is around a function, and the options of its attribute.
pub struct Context<'a> {
    pub outer: Outer<'a>,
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
    let Expanded { function, companions, .. } =
        expand(function, &Context { outer: Outer::Module, place: "", options }, errors);
    quote!(#function #companions)
}

pub fn expand(function: syn::ItemFn, context: &Context, errors: &mut Errors) -> Expanded {
    let syn::ItemFn { mut attrs, vis, mut sig, block } = function;
    let (options, root, private) = (context.options, &context.options.root, context.options.root.private());
    check::attributes::on_function(&mut attrs, errors);
    let signature = header::parse(&mut sig, context, errors);
    let marker = Marker::new(&signature, context.outer, context.place, root);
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

    let mut views = header::respell(&mut sig, &signature, &body.summary.parameter_hooks, Some(&marker), context);
    if signature.is_equality() && !in_editor() {
        views = [withdraw_operands(&mut sig, root), views].into_iter().collect();
    }
    let mut value = run_or_describe(&body, &views, &signature, &marker, root);
    if signature.operator.is_none() {
        let marker = header::in_result(marker.ty(), context.outer, root);
        let typed = matches!(context.outer, Outer::Trait(_)).then(|| quote!(::<_, #marker>));
        value = quote!(#root::Call #typed::new(#value));
    }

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
    let result = match &signature.result {
        Some(ty) if mentions(ty.to_token_stream(), &|name| name == "impl") => quote!(_),
        Some(ty) => copied(types::with_views(ty, root)),
        None => quote!(()),
    };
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

/// The runtime's `Callee` for a function. It calls the function with dummy arguments, to make it describe itself.
fn callee(sig: &syn::Signature, signature: &Signature, marker: &Marker, context: &Context) -> TokenStream {
    let (root, name) = (&context.options.root, unplaced(&sig.ident));
    let generics = Marker::arguments(&sig.generics).into_iter();
    let generics =
        generics.map(|name| if signature.closure_generics.contains(name) { quote!(_) } else { quote!(#name) });
    let owner = signature.owner.as_ref().map(|_| match &marker.of_trait {
        Some(path) => quote!(<Self as #path>::),
        None => quote!(<Self>::),
    });
    let blanks = signature.parameters.iter().map(|parameter| blank_argument(parameter, marker, root));
    let unsafety = sig.unsafety.map(|_| quote!(unsafe));
    let call = quote!(#unsafety { #[allow(deprecated)] let _ = #owner #name::<#(#generics),*>(#(#blanks),*); });
    let describer = marker.describer(signature, call, root);
    quote!(#root::__private::Callee::Device(#describer))
}

fn blank_argument(parameter: &Parameter, marker: &Marker, root: &Root) -> TokenStream {
    if let Some(bound) = &parameter.closure {
        let borrow = match types::bare(&parameter.ty) {
            syn::Type::Reference(syn::TypeReference { mutability, .. }) => Some(quote!(&#mutability)),
            _ => None,
        };
        let inputs = bound.inputs.iter().map(|_| quote!(_));
        return quote!(#borrow |#(#inputs),*| #root::__private::unknown());
    }
    let inferred = syn::parse_quote!(_);
    let ty = if marker.can_name(parameter.element()) { parameter.element() } else { &inferred };
    match parameter.passing {
        Passing::Slice { .. } => call_with_type("device_slice", ty, root),
        _ => marker.blank(ty, root),
    }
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
        marker.implement_without_bounds(quote!(), quote!(#private::Marked), quote!(#borrows_self)),
        marker.implement(
            quote!(unsafe impl),
            quote!(),
            quote!(#private::Function for #ty),
            quote!(fn callee() -> #private::Callee { #callee }),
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
        let item = marker.implement_without_bounds(generics, quote!(#private::TakesRunTime<#from_end>), quote!());
        quote!(#[diagnostic::do_not_recommend] #item)
    }));
    items.extend(body.summary.replaced_parameters.iter().map(|from_end| {
        marker.implement(quote!(impl), quote!(), quote!(#private::Replaces<#from_end> for #ty), quote!())
    }));
    let conditions: Vec<_> = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect();
    items.into_iter().map(|item| quote!(#(#conditions)* #item)).collect()
}
