//! The hidden type that identifies a function and its generics.

use crate::names::Root;
use crate::signature::{Role, Signature, bounds_of};
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{GenericParam, parse_quote};

pub struct Marker {
    name: Ident,
    generics: syn::Generics,
    /// The `impl`'s type, for a method.
    owner: Option<syn::Type>,
}

impl Marker {
    /// `place` tells apart methods of one name in different `impl`s.
    pub fn new(signature: &Signature, owner: Option<&syn::Type>, place: &str, root: &Root) -> Self {
        let name = format_ident!("__warpsmith_{}{place}", signature.name, span = Span::call_site());
        let mut generics = signature.generics.clone();
        add_needed_bounds(&mut generics, &signature.generics, signature.role, root);
        Self { name, generics, owner: owner.cloned() }
    }

    /// The names of the type and const parameters.
    pub fn arguments(generics: &syn::Generics) -> Vec<&Ident> {
        let name = |parameter| match parameter {
            &GenericParam::Type(ref parameter) => Some(&parameter.ident),
            GenericParam::Const(parameter) => Some(&parameter.ident),
            GenericParam::Lifetime(_) => None,
        };
        generics.params.iter().filter_map(name).collect()
    }

    pub fn ty(&self) -> TokenStream {
        let (name, arguments) = (&self.name, Self::arguments(&self.generics));
        unplaced(quote!(#name<#(#arguments),*>))
    }

    pub fn declaration(&self) -> TokenStream {
        let (name, types) = (&self.name, self.generics.type_params().map(|parameter| &parameter.ident));
        let parameters = self.generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(syn::TypeParam { ident, .. }) => Some(quote!(#ident)),
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => Some(quote!(const #ident: #ty)),
            GenericParam::Lifetime(_) => None,
        });
        unplaced(quote! {
            #[doc(hidden)]
            #[allow(warnings, unreachable_pub, missing_debug_implementations, missing_copy_implementations)]
            pub struct #name<#(#parameters),*>(::core::marker::PhantomData<fn() -> (#(#types,)*)>);
        })
    }

    /// An `impl` with the function's generics, and `more` of them. It stands outside the function and its `impl`.
    pub fn implement(&self, more: TokenStream, header: TokenStream, items: TokenStream) -> TokenStream {
        let parameters =
            self.generics.params.iter().filter(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
        let clause = &self.generics.where_clause;
        let lints = super::body::allowed_lints();
        unplaced(self.detach(quote!(#lints impl<#(#parameters,)* #more> #header #clause { #items })))
    }

    /// Replaces `Self` by the `impl`'s type, and the function's lifetimes by `'static`.
    fn detach(&self, tokens: TokenStream) -> TokenStream {
        let mut after_apostrophe = false;
        let replace = |token: TokenTree| {
            let is_lifetime =
                std::mem::replace(&mut after_apostrophe, matches!(&token, TokenTree::Punct(p) if p.as_char() == '\''));
            match (&token, &self.owner) {
                (TokenTree::Ident(name), _)
                    if is_lifetime && self.generics.lifetimes().any(|own| own.lifetime.ident == *name) =>
                {
                    Ident::new("static", name.span()).into_token_stream()
                }
                (TokenTree::Ident(name), Some(owner)) if name == "Self" => self.detach(owner.to_token_stream()),
                (TokenTree::Group(group), _) => {
                    Group::new(group.delimiter(), self.detach(group.stream())).into_token_stream()
                }
                _ => token.into(),
            }
        };
        tokens.into_iter().map(replace).collect()
    }
}

/// Copies of the user's tokens are moved to the attribute, so that the editor links each name to one place.
fn unplaced(tokens: TokenStream) -> TokenStream {
    crate::names::relocate(tokens, Span::call_site())
}

/// Bounds each type parameter of `generics` by what lowering needs of it, unless `all` shows that it is already.
pub fn add_needed_bounds(generics: &mut syn::Generics, all: &syn::Generics, role: Role, root: &Root) {
    let is_bounded = |name: &Ident| {
        bounds_of(all, name).iter().any(|bound| matches!(&**bound, "DeviceCopy" | "Scalar" | "Float" | "Int"))
    };
    let bound = if role == Role::Kernel { quote!(#root::DeviceCopy) } else { quote!(#root::__private::Owned) };
    let names: Vec<_> = all.type_params().map(|parameter| &parameter.ident).filter(|name| !is_bounded(name)).collect();
    for name in names {
        let name = unplaced(name.to_token_stream());
        generics.make_where_clause().predicates.push(parse_quote!(#name: #bound));
    }
}
