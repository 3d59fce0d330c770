//! The hidden type that identifies a function and its generics.

use crate::editor::copied;
use crate::names::{Root, ends, spelling};
use crate::parse::signature::{Role, Signature, bounds_of};
use crate::types;
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{GenericParam, parse_quote};

pub struct Marker {
    name: Ident,
    generics: syn::Generics,
    /// The `impl`'s type, for a method.
    owner: Option<syn::Type>,
    /// The `impl`'s trait, for an operator.
    operator: Option<syn::Path>,
}

impl Marker {
    /// Makes the marker of a function. `place` tells apart methods of one name in different `impl`s.
    pub fn new(signature: &Signature, block: Option<&syn::ItemImpl>, place: &str, root: &Root) -> Self {
        let name = format_ident!("DeviceFn_{}{place}", signature.name, span = Span::call_site());
        let mut generics = signature.generics.clone();
        add_needed_bounds(&mut generics, &signature.generics, signature, root);
        let operator = block.and_then(|block| block.trait_.as_ref()).map(|(_, path, _)| path.clone());
        Self { name, generics, owner: block.map(|block| (*block.self_ty).clone()), operator }
    }

    /// The names of the type and const parameters.
    pub fn arguments(generics: &syn::Generics) -> Vec<&Ident> {
        let names = generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(parameter) => Some(&parameter.ident),
            GenericParam::Const(parameter) => Some(&parameter.ident),
            GenericParam::Lifetime(_) => None,
        });
        names.collect()
    }

    pub fn ty(&self) -> TokenStream {
        let (name, arguments) = (&self.name, Self::arguments(&self.generics));
        copied(quote!(#name<#(#arguments),*>))
    }

    pub fn declaration(&self) -> TokenStream {
        let (name, types) = (&self.name, self.generics.type_params().map(|parameter| &parameter.ident));
        let parameters = self.generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(syn::TypeParam { ident, .. }) => Some(quote!(#ident)),
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => Some(quote!(const #ident: #ty)),
            GenericParam::Lifetime(_) => None,
        });
        copied(quote! {
            #[doc(hidden)]
            #[allow(nonstandard_style, unreachable_pub, missing_debug_implementations, missing_copy_implementations)]
            pub struct #name<#(#parameters),*>(::core::marker::PhantomData<fn() -> (#(#types,)*)>);
        })
    }

    /// An `impl` with the function's generics and the generics `more`. It goes outside the function and the function's
    /// own `impl`, so `Self` and the function's lifetimes are replaced in it.
    pub fn implement(
        &self,
        keywords: TokenStream,
        more: TokenStream,
        header: TokenStream,
        items: TokenStream,
    ) -> TokenStream {
        let parameters =
            self.generics.params.iter().filter(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
        let clause = &self.generics.where_clause;
        let lints = super::body::allowed_lints();
        copied(self.detach(quote!(#lints #keywords<#(#parameters,)* #more> #header #clause { #items })))
    }

    /// A dummy value of the user's type `ty`. If device code cannot hold the type, all its dummies give the same error,
    /// which rustc prints once.
    pub fn blank(&self, ty: &syn::Type, root: &Root) -> TokenStream {
        let is_self = |ty: &syn::Type| types::as_ident(ty).is_some_and(|name| name == "Self");
        match (types::bare(ty), &self.owner) {
            (syn::Type::Reference(reference), Some(owner)) if is_self(&reference.elem) => {
                let [value, reference] = ["device_value", "device_reference"].map(|it| call_with_type(it, owner, root));
                // The closure gives the error that a `Self` by value gives, and rustc then leaves out the reference's
                // error.
                quote!({ let _ = || #value; #reference })
            }
            (_, Some(owner)) if is_self(ty) => call_with_type("device_value", owner, root),
            _ => call_with_type("device_value", &types::with_views(ty, root), root),
        }
    }

    /// A closure that runs `call` to make the function describe itself, unless the dummy arguments and result would
    /// overflow the stack.
    pub fn describer(&self, signature: &Signature, call: TokenStream, root: &Root) -> TokenStream {
        let by_value = signature.parameters.iter().map(|parameter| &parameter.ty).chain(&signature.result);
        let may_be_large = |ty: &&syn::Type| {
            !matches!(types::bare(ty), syn::Type::Reference(_)) && !types::as_ident(ty).is_some_and(types::is_primitive)
        };
        let types = by_value.filter(may_be_large).map(|ty| copied(types::with_views(ty, root)));
        let (private, marker, name) = (root.private(), self.ty(), spelling(&signature.name));
        quote!(|| #private::ask_for_description::<#marker>(#name, &[#(::core::mem::size_of::<#types>()),*], || #call))
    }

    /// Replaces `Self` by the `impl`'s type, and the function's lifetimes by `'static`.
    fn detach(&self, tokens: TokenStream) -> TokenStream {
        let mut after_apostrophe = false;
        let tokens = Vec::from_iter(tokens);
        let is_output = |position: usize| matches!(&tokens[position + 1..], [TokenTree::Punct(_), TokenTree::Punct(_), TokenTree::Ident(name), ..] if name == "Output");
        let replace = |(position, token): (usize, TokenTree)| {
            let is_lifetime =
                std::mem::replace(&mut after_apostrophe, matches!(&token, TokenTree::Punct(p) if p.as_char() == '\''));
            match (&token, &self.owner) {
                (TokenTree::Ident(name), _)
                    if is_lifetime && self.generics.lifetimes().any(|own| own.lifetime.ident == *name) =>
                {
                    Ident::new("static", name.span()).into_token_stream()
                }
                (TokenTree::Ident(name), Some(owner)) if name == "Self" => match &self.operator {
                    Some(operator) if is_output(position) => self.detach(quote!(<#owner as #operator>)),
                    _ => self.detach(owner.to_token_stream()),
                },
                (TokenTree::Group(group), _) => {
                    let mut detached = Group::new(group.delimiter(), self.detach(group.stream()));
                    detached.set_span(group.span());
                    detached.into_token_stream()
                }
                _ => token.into(),
            }
        };
        tokens.iter().cloned().enumerate().map(replace).collect()
    }
}

/// A call of the runtime's `function::<ty>()`. It has the span of `ty`, so that an error does not mention the
/// attribute.
pub fn call_with_type(function: &str, ty: &syn::Type, root: &Root) -> TokenStream {
    let span = ends(ty).0;
    let (root, function, ty) = (root.at(span), Ident::new(function, span), copied(ty));
    quote_spanned!(span=> #root::__private::#function::<#ty>())
}

/// Adds to `generics` the bound that lowering needs of each type parameter, unless the bounds in `all` imply it.
pub fn add_needed_bounds(generics: &mut syn::Generics, all: &syn::Generics, signature: &Signature, root: &Root) {
    let is_bounded = |name: &Ident| {
        bounds_of(all, name).iter().any(|bound| matches!(&**bound, "DeviceCopy" | "Scalar" | "Float" | "Int"))
    };
    let bound = match signature.role {
        _ if signature.has_bad_type => quote!('static),
        Role::Kernel => quote!(#root::DeviceCopy),
        Role::Device => quote!(#root::__private::Owned),
    };
    let names: Vec<_> = all.type_params().map(|parameter| &parameter.ident).filter(|name| !is_bounded(name)).collect();
    for name in names {
        let name = copied(name);
        generics.make_where_clause().predicates.push(parse_quote!(#name: #bound));
    }
}
