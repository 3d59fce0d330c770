//! A kernel becomes a launcher of the same name, with the body as a function inside it.

use super::body::{self, allowed_lints};
use super::marker::{Marker, add_needed_bounds};
use crate::errors::Errors;
use crate::names::{Root, hidden, relocate, spelling};
use crate::options::Options;
use crate::signature::{Parameter, Passing, Role, Signature};
use crate::types;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

pub fn expand(function: syn::ItemFn, options: &Options, errors: &mut Errors) -> TokenStream {
    let syn::ItemFn { attrs, vis, sig, block } = function;
    let signature = Signature::parse(Role::Kernel, &sig, None, errors);
    let (root, private) = (&options.root, options.root.private());
    let marker = Marker::new(&signature, None, "", root);
    let body = body::expand(&signature, *block, &marker, options, errors);

    let mut generics = sig.generics.clone();
    add_needed_bounds(&mut generics, &sig.generics, Role::Kernel, root);
    let (parameters, clause) = (&generics.params, &generics.where_clause);
    let inputs = signature.parameters.iter().map(|parameter| parameter.declaration(&body_type(parameter, root)));
    let (lints, statements, output) = (allowed_lints(), body.statements, &sig.output);
    let inner = quote!(fn __warpsmith_body<#parameters>(#(#inputs),*) #output #clause { #statements });

    let parts: Vec<_> =
        signature.parameters.iter().enumerate().map(|(i, parameter)| Part::new(i, parameter, root)).collect();
    let (declarations, count) = (parts.iter().map(|part| &part.declaration), parts.len());
    let launch =
        if signature.has_bad_type { quote!(#private::unknown()) } else { launch(&signature, &marker, &parts, options) };
    let block_state = if options.block.is_some() { quote!(#private::Ready) } else { quote!(#private::NoBlock) };
    let dynamic_state = body.dynamic_ranks.iter().rev().fold(quote!(#private::Ready), |rest, rank| {
        if *rank == 1 { quote!(#private::Needs<usize, #rest>) } else { quote!(#private::Needs<[usize; 2], #rest>) }
    });
    let (attrs, name, marker) = (attrs.into_iter().map(as_outer), &sig.ident, marker.declaration());
    let outer_generics = relocate(quote!(<'launch, #parameters>), Span::call_site());
    let outer_clause = relocate(clause.to_token_stream(), Span::call_site());
    quote! {
        #(#attrs)*
        #lints
        #vis fn #name #outer_generics(#(#declarations),*)
            -> #root::Launch<'launch, #count, #private::NoGrid, #block_state, #dynamic_state>
        #outer_clause
        {
            #marker
            #inner
            #launch
        }
    }
}

fn as_outer(attribute: syn::Attribute) -> syn::Attribute {
    syn::Attribute { style: syn::AttrStyle::Outer, ..attribute }
}

fn body_type(parameter: &Parameter, root: &Root) -> syn::Type {
    types::with_views(&parameter.ty, root)
}

/// What the launcher does with one parameter.
struct Part {
    declaration: TokenStream,
    argument: TokenStream,
    from_frame: TokenStream,
}

impl Part {
    fn new(position: usize, parameter: &Parameter, root: &Root) -> Self {
        let name = parameter.name().cloned().unwrap_or_else(|| format_ident!("argument{position}"));
        let (name, element) = (relocate(quote!(#name), Span::call_site()), parameter.element());
        let (ty, to_argument, from_frame) = match parameter.passing {
            Passing::Slice { mutable: true } => {
                (quote!(&'launch mut (impl #root::Output<Element = #element> + ?Sized)), quote!(output), quote!(output))
            }
            Passing::Slice { mutable: false } => {
                (quote!(&'launch (impl #root::Input<Element = #element> + ?Sized)), quote!(input), quote!(input))
            }
            Passing::Constant => {
                (quote!(&'launch (impl #root::HostSlice<Element = #element> + ?Sized)), quote!(constant), quote!(input))
            }
            Passing::Specialize => (quote!(#element), quote!(specialized), quote!(value)),
            Passing::Value | Passing::Receiver { .. } => (quote!(#element), quote!(value), quote!(value)),
        };
        let frame = hidden("frame", 0);
        Self {
            declaration: quote!(#[allow(warnings)] #name: #ty),
            argument: quote!(#root::__private::Argument::#to_argument(#name)),
            from_frame: quote!(#frame.#from_frame(#position)),
        }
    }
}

fn launch(signature: &Signature, marker: &Marker, parts: &[Part], options: &Options) -> TokenStream {
    let (private, name, marker, frame) =
        (options.root.private(), spelling(&signature.name), marker.ty(), hidden("frame", 0));
    let generics = Marker::arguments(&signature.generics);
    let body = relocate(quote!(__warpsmith_body::<#(#generics),*>), Span::call_site());
    let blanks = parts.iter().map(|_| quote!(#private::blank()));
    let (arguments, from_frame) = (parts.iter().map(|part| &part.argument), parts.iter().map(|part| &part.from_frame));
    let block = options.block.as_ref().map(|block| quote_spanned!(crate::names::ends(block).0=> .block(#block)));
    quote! {
        #private::launch(
            #private::Kernel::new::<#marker>(#name, || #body(#(#blanks),*), |#[allow(unused_variables)] #frame| #body(#(#from_frame),*)),
            [#(#arguments),*],
        )#block
    }
}
