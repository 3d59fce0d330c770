//! A kernel becomes a launcher of the same name, with the body as a function inside it.

use super::body::{self, allowed_lints};
use super::function::slice_bound;
use super::marker::{Marker, add_needed_bounds, call_with_type};
use crate::editor::{borrowed, copied, in_editor};
use crate::errors::Errors;
use crate::names::{Root, ends, hidden, relocate, spelling};
use crate::options::Options;
use crate::signature::{Parameter, Passing, Role, Signature};
use crate::types;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

pub fn expand(function: syn::ItemFn, options: &Options, errors: &mut Errors) -> TokenStream {
    let syn::ItemFn { mut attrs, vis, sig, block } = function;
    crate::attributes::check_on_function(&mut attrs, errors);
    let (parentheses, braces) = (sig.paren_token.span, borrowed(block.brace_token.span.join()));
    let signature = Signature::parse(Role::Kernel, &sig, None, errors);
    let (root, private) = (&options.root, options.root.private());
    let marker = Marker::new(&signature, None, "", root);
    let body = body::expand(&signature, *block, &marker, options, errors);

    let mut generics = sig.generics.clone();
    add_needed_bounds(&mut generics, &sig.generics, &signature, root);
    let (parameters, clause) = (&generics.params, &generics.where_clause);
    let inputs = signature.parameters.iter().map(|parameter| parameter.declaration(&body_type(parameter, root)));
    let (stand_ins, statements) = (signature.parameters.iter().map(Parameter::stand_in), body.statements);
    let output = signature.result.as_ref().map_or(quote_spanned!(ends(&sig.ident).0=> ()), ToTokens::to_token_stream);
    let (inner, statements) = (body_name(&signature), quote!({ #(#stand_ins)* #statements }));
    // A closure shares the launcher's generics, so the editor finds all uses of one when it renames.
    let inner = match in_editor() {
        true => quote!(let _ = |#(#inputs),*| -> #output #statements;),
        false => quote!(fn #inner<#parameters>(#(#inputs),*) -> #output #clause #statements),
    };

    let parts: Vec<_> =
        signature.parameters.iter().enumerate().map(|(i, parameter)| Part::new(i, parameter, root)).collect();
    let (declarations, count) = (parts.iter().map(|part| &part.declaration), parts.len());
    let launch = if signature.has_bad_type || options.has_mistake || in_editor() {
        let block = options.block.iter();
        quote!(#(let _ = #block;)* #private::unknown())
    } else {
        launch(&signature, &marker, &parts, options)
    };
    let block_state = if options.block.is_some() || options.has_mistake {
        quote!(#private::Ready)
    } else {
        quote!(#private::NoBlock)
    };
    let dynamic_state = body.dynamic_ranks.iter().rev().fold(quote!(#private::Ready), |rest, rank| {
        if *rank == 1 { quote!(#private::Needs<usize, #rest>) } else { quote!(#private::Needs<[usize; 2], #rest>) }
    });
    let (lints, fn_token, name, marker) = (allowed_lints(), sig.fn_token, &sig.ident, marker.declaration());
    let checks = body::parameter_checks(&signature, root);
    // With the user's spans at its ends, the launcher is the user's function in notes and to lints.
    let declarations = quote_spanned!(borrowed(parentheses.join())=> (#(#declarations),*));
    let end = quote_spanned!(borrowed(parentheses.close())=> >);
    let body = quote_spanned!(braces=> { #marker #inner #checks #launch });
    quote! {
        #lints
        #(#attrs)*
        #vis #fn_token #name<'launch, #parameters> #declarations
            -> #root::Launch<'launch, #count, #private::NoGrid, #block_state, #dynamic_state #end
        #clause #body
    }
}

/// It shows in the paths of some errors.
fn body_name(signature: &Signature) -> syn::Ident {
    format_ident!("kernel_body_of_{}", signature.name, span = Span::call_site())
}

fn body_type(parameter: &Parameter, root: &Root) -> syn::Type {
    types::with_views(&parameter.ty, root)
}

/// What the launcher does with one parameter.
struct Part {
    declaration: TokenStream,
    argument: TokenStream,
    from_frame: TokenStream,
    blank: TokenStream,
}

impl Part {
    fn new(position: usize, parameter: &Parameter, root: &Root) -> Self {
        let name = parameter.name().cloned().unwrap_or_else(|| format_ident!("argument{position}"));
        let (name, element) = (copied(name), copied(parameter.element()));
        let slice = |bound: &str, mutability: TokenStream| {
            let bound = slice_bound(bound, element.clone(), &parameter.ty, root);
            quote!(&'launch #mutability #bound)
        };
        let (ty, to_argument, from_frame) = match parameter.passing {
            _ if parameter.refusal.is_some() => (quote!(impl ::core::marker::Sized), quote!(), quote!()),
            Passing::Slice { mutable: true } => (slice("Output", quote!(mut)), quote!(output), quote!(output)),
            Passing::Slice { mutable: false } => (slice("Input", quote!()), quote!(input), quote!(input)),
            Passing::Constant => (slice("HostSlice", quote!()), quote!(constant), quote!(input)),
            Passing::Specialize => (element.clone(), quote!(specialized::<#element>), quote!(value::<#element>)),
            Passing::Value | Passing::Receiver { .. } => {
                (element.clone(), quote!(value::<#element>), quote!(value::<#element>))
            }
        };
        let blank = if types::as_slice(&parameter.ty).is_some() { "device_slice" } else { "device_value" };
        let (frame, unplaced) = (hidden("frame", 0), relocate(name.clone(), Span::call_site()));
        Self {
            declaration: quote!(#[allow(warnings)] #name: #ty),
            argument: quote!(#root::__private::Argument::#to_argument(#unplaced)),
            from_frame: quote!(#frame.#from_frame(#position)),
            blank: call_with_type(blank, parameter.element(), root),
        }
    }
}

fn launch(signature: &Signature, marker: &Marker, parts: &[Part], options: &Options) -> TokenStream {
    let (private, name, marker, frame) =
        (options.root.private(), spelling(&signature.name), marker.ty(), hidden("frame", 0));
    let generics = Marker::arguments(&signature.generics);
    let body = body_name(signature);
    let body = relocate(quote!(#body::<#(#generics),*>), Span::call_site());
    let blanks = parts.iter().map(|part| &part.blank);
    let (arguments, from_frame) = (parts.iter().map(|part| &part.argument), parts.iter().map(|part| &part.from_frame));
    let block = options.block.as_ref().map(|block| quote_spanned!(ends(block).0=> .block(#block)));
    quote! {
        #private::launch(
            #private::Kernel::new::<#marker>(#name, || #body(#(#blanks),*), |#[allow(unused_variables)] #frame| #body(#(#from_frame),*), ::core::cfg!(panic = "abort")),
            [#(#arguments),*],
        )#block
    }
}
