//! A `#[device]` function keeps its name. Its result is wrapped in a type that tells the caller which function it is.

use super::body::{self, allowed_lints};
use super::marker::{Marker, add_needed_bounds};
use crate::errors::Errors;
use crate::names::{Root, ends, relocate};
use crate::options::Options;
use crate::signature::{Parameter, Passing, Role, Signature};
use crate::types;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse_quote;

/// Where a function stands.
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
    let signature = Signature::parse(Role::Device, &sig, context.block.map(|block| &block.generics), errors);
    let marker = Marker::new(&signature, context.block.map(|block| &*block.self_ty), context.place, root);
    let (statements, callee) = match &options.cuda {
        Some(code) => (quote!(#block), super::foreign::callee(&sig, &signature, code, root, errors)),
        None => {
            (body::expand(&signature, *block, &marker, options, errors).statements, callee(&sig, &signature, context))
        }
    };

    let mut views = TokenStream::new();
    for (position, (input, parameter)) in sig.inputs.iter_mut().zip(&signature.parameters).enumerate() {
        if let syn::FnArg::Typed(_) = input {
            *input = input_of(position, parameter, root, &mut views);
        }
    }
    let result = match &sig.output {
        syn::ReturnType::Default => quote!(()),
        syn::ReturnType::Type(_, ty) => types::with_views(ty, root).into_token_stream(),
    };
    let mut value = quote!(#private::call(|| -> #result { #statements }));
    // A trait fixes its methods' signatures. An operator is found through a companion trait instead.
    if context.block.is_none_or(|block| block.trait_.is_none()) {
        let marker = marker.ty();
        sig.output = parse_quote!(-> #root::Call<#result, #marker>);
        value = quote!(#root::Call::new(#value));
        add_needed_bounds(&mut sig.generics, &signature.generics, Role::Device, root);
    }
    (sig.constness, sig.asyncness, sig.abi, sig.variadic) = (None, None, None, None);
    attrs.iter_mut().for_each(|attribute| attribute.style = syn::AttrStyle::Outer);

    let callee = if signature.has_bad_type { quote!(#private::unknown()) } else { callee };
    let companions = companions(&signature, &marker, &callee, root, &attrs);
    let lints = allowed_lints();
    Expanded { function: quote!(#(#attrs)* #lints #[track_caller] #vis #sig { #views #value }), companions, marker }
}

/// A slice parameter accepts every kind of memory, and `views` gains the `let` that makes a view of it.
fn input_of(position: usize, parameter: &Parameter, root: &Root, views: &mut TokenStream) -> syn::FnArg {
    let Some((reference, element)) = types::as_slice(&parameter.ty) else {
        return parameter.declaration(&types::with_views(&parameter.ty, root));
    };
    let (syn::TypeReference { lifetime, mutability, .. }, span) = (reference, ends(&parameter.ty).0);
    let (bound, convert) =
        if mutability.is_some() { (quote!(AsMemMut), quote!(as_mem_mut)) } else { (quote!(AsMem), quote!(as_mem)) };
    let name = parameter.name().cloned().unwrap_or_else(|| format_ident!("slice{position}"));
    let (name, Parameter { attributes, pattern, .. }) = (relocate(quote!(#name), Span::call_site()), parameter);
    views.extend(quote!(#(#attributes)* let #pattern = #root::#bound::#convert(#name);));
    let root = root.at(span);
    let ty = quote_spanned!(span=> &#lifetime #mutability (impl #root::#bound<Element = #element> + ?Sized));
    parse_quote!(#[allow(warnings)] #name: #ty)
}

/// Calls the function with blank arguments, which is how lowering makes it describe itself.
fn callee(sig: &syn::Signature, signature: &Signature, context: &Context) -> TokenStream {
    let (root, name, generics) = (&context.options.root, &sig.ident, Marker::arguments(&sig.generics));
    let owner = context.block.map(|block| match &block.trait_ {
        Some((_, path, _)) => quote!(<Self as #path>::),
        None => quote!(<Self>::),
    });
    let blanks = signature.parameters.iter().map(|parameter| match (parameter.passing, parameter.element()) {
        (Passing::Slice { .. }, element) => quote!(#root::__private::blank::<&mut #root::Mem<#element>>()),
        _ => quote!(#root::__private::blank()),
    });
    let unsafety = sig.unsafety.map(|_| quote!(unsafe));
    quote!(#root::__private::Callee::Device(|| #unsafety { let _ = #owner #name::<#(#generics),*>(#(#blanks),*); }))
}

fn companions(
    signature: &Signature,
    marker: &Marker,
    callee: &TokenStream,
    root: &Root,
    attributes: &[syn::Attribute],
) -> TokenStream {
    let (private, ty) = (root.private(), marker.ty());
    let mut items = vec![
        marker.declaration(),
        marker.implement(
            quote!(),
            quote!(#private::Function for #ty),
            quote!(fn callee() -> #private::Callee { #callee }),
        ),
    ];
    let run_time =
        signature.parameters.iter().rev().enumerate().filter(|(_, parameter)| parameter.passing != Passing::Specialize);
    if run_time.clone().count() == signature.parameters.len() {
        items.push(marker.implement(
            quote!(const __ANY: usize),
            quote!(#private::TakesRunTime<__ANY> for #ty),
            quote!(),
        ));
    } else {
        let allow =
            |(from_end, _)| marker.implement(quote!(), quote!(#private::TakesRunTime<#from_end> for #ty), quote!());
        items.extend(run_time.map(|entry: (usize, _)| {
            let item = allow(entry);
            quote!(#[diagnostic::do_not_recommend] #item)
        }));
    }
    let conditions: Vec<_> = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect();
    items.into_iter().map(|item| quote!(#(#conditions)* #item)).collect()
}
