//! The hidden type that identifies a function and its generics.

use crate::editor::copied;
use crate::names::{Root, ends, spelling};
use crate::parse::bounds::bounds_of;
use crate::parse::outer::Outer;
use crate::parse::signature::{Role, Signature};
use crate::types;
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{GenericParam, parse_quote};

pub struct Marker {
    name: Ident,
    generics: syn::Generics,
    /// What `Self` stands for outside the method: the `impl`'s type, or in a trait the first of `generics`.
    owner: Option<syn::Type>,
    is_in_trait: bool,
    /// The trait that has the method.
    pub of_trait: Option<syn::Path>,
    /// The associated types and constants that the method's `impl` of that trait defines.
    associated: Vec<Ident>,
}

impl Marker {
    /// Makes the marker of a function. `place` tells apart methods of one name in different `impl`s and traits.
    pub fn new(signature: &Signature, outer: Outer, place: &str, root: &Root) -> Self {
        let name = format_ident!("DeviceFn_{}{place}", signature.name, span = Span::call_site());
        let mut generics = signature.generics.clone();
        add_needed_bounds(&mut generics, &signature.generics, needed_bound(signature, root));
        // Every owner is sized, and one with an elided lifetime cannot stand in a `where` clause.
        let is_needed =
            |predicate: &syn::WherePredicate| predicate.to_token_stream().to_string().replace(' ', "") != "Self:Sized";
        let clause = generics.make_where_clause();
        clause.predicates = std::mem::take(&mut clause.predicates).into_iter().filter(is_needed).collect();
        let (mut owner, of_trait, mut associated) = (outer.self_type().cloned(), outer.trait_path(), Vec::new());
        match outer {
            Outer::Trait(_) => {
                generics.params.insert(0, parse_quote!(Implementor: #of_trait));
                owner = Some(parse_quote!(Implementor));
            }
            Outer::Impl(block) if of_trait.is_some() => {
                associated.extend(block.items.iter().filter_map(|item| match item {
                    syn::ImplItem::Type(syn::ImplItemType { ident, .. })
                    | syn::ImplItem::Const(syn::ImplItemConst { ident, .. }) => Some(ident.clone()),
                    _ => None,
                }))
            }
            _ => {}
        }
        // A trait's generics may have defaults, which an `impl`'s may not.
        generics.type_params_mut().for_each(|parameter| parameter.default = None);
        generics.const_params_mut().for_each(|parameter| parameter.default = None);
        Self { name, generics, owner, is_in_trait: matches!(outer, Outer::Trait(_)), of_trait, associated }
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
        let (name, mut arguments) = (&self.name, Self::arguments(&self.generics));
        let implementor = Ident::new("Self", Span::call_site());
        if self.is_in_trait {
            arguments[0] = &implementor;
        }
        copied(quote!(#name<#(#arguments),*>))
    }

    /// The type and const parameters, without their bounds.
    fn parameters(&self) -> impl Iterator<Item = TokenStream> {
        self.generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(syn::TypeParam { ident, .. }) => Some(quote!(#ident)),
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => Some(quote!(const #ident: #ty)),
            GenericParam::Lifetime(_) => None,
        })
    }

    pub fn declaration(&self) -> TokenStream {
        let (name, types) = (&self.name, self.generics.type_params().map(|parameter| &parameter.ident));
        let parameters = self.parameters();
        copied(quote! {
            #[doc(hidden)]
            #[allow(nonstandard_style, unreachable_pub, missing_debug_implementations, missing_copy_implementations)]
            pub struct #name<#(#parameters),*>(::core::marker::PhantomData<fn() -> (#(#types,)*)>);
        })
    }

    /// An `impl` of `implemented` for the marker with any arguments, which has the generics `more` too.
    pub fn implement_without_bounds(
        &self,
        more: TokenStream,
        implemented: TokenStream,
        items: TokenStream,
    ) -> TokenStream {
        let (name, parameters, arguments) = (&self.name, self.parameters(), Self::arguments(&self.generics));
        copied(quote! {
            #[allow(nonstandard_style)]
            impl<#(#parameters,)* #more> #implemented for #name<#(#arguments),*> { #items }
        })
    }

    /// An `impl` with the function's generics and the generics `more`. It goes outside the function and the function's
    /// own `impl`, so `Self` is replaced in it.
    pub fn implement(
        &self,
        keywords: TokenStream,
        more: TokenStream,
        header: TokenStream,
        items: TokenStream,
    ) -> TokenStream {
        let (lifetimes, clause) = (self.generics.lifetimes(), &self.generics.where_clause);
        let others = self.generics.params.iter().filter(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
        let lints = super::body::allowed_lints();
        let header = self.detach(quote!(#keywords<#(#lifetimes,)* #(#others,)* #more> #header #clause), false);
        let items = self.detach(items, true);
        copied(quote!(#lints #[allow(unused_lifetimes, single_use_lifetimes)] #header { #items }))
    }

    /// A dummy value of the user's type `ty`. If device code cannot hold the type, all its dummies give the same error,
    /// which rustc prints once.
    pub fn blank(&self, ty: &syn::Type, root: &Root) -> TokenStream {
        let is_self = |ty: &syn::Type| types::as_ident(ty).is_some_and(|name| name == "Self");
        match (types::bare(ty), self.owner.as_ref().filter(|_| !self.is_in_trait)) {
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

    /// Whether `ty` can be written outside the method. An associated type of a supertrait cannot.
    pub fn can_name(&self, ty: &syn::Type) -> bool {
        let text = ty.to_token_stream().to_string().replace(' ', "");
        let is_own = |rest: &str| {
            self.associated
                .iter()
                .any(|name| rest.split(|it: char| !it.is_alphanumeric() && it != '_').next() == Some(&name.to_string()))
        };
        self.is_in_trait || self.of_trait.is_none() || text.split("Self::").skip(1).all(is_own)
    }

    /// A closure that runs `call` to make the function describe itself, unless the dummy arguments and result would
    /// overflow the stack.
    pub fn describer(&self, signature: &Signature, call: TokenStream, root: &Root) -> TokenStream {
        let values = signature.parameters.iter().filter(|parameter| parameter.closure.is_none());
        let by_value = values.map(|parameter| &parameter.ty).chain(&signature.result).filter(|ty| self.can_name(ty));
        let may_be_large = |ty: &&syn::Type| {
            !matches!(types::bare(ty), syn::Type::Reference(_)) && !types::as_ident(ty).is_some_and(types::is_primitive)
        };
        let types = by_value.filter(may_be_large).map(|ty| copied(types::with_views(ty, root)));
        let (private, marker, name) = (root.private(), self.ty(), spelling(&signature.name));
        quote!(|| #private::ask_for_description::<#marker>(#name, &[#(::core::mem::size_of::<#types>()),*], || #call))
    }

    /// Replaces `Self` by its type. With `elides`, also replaces the function's lifetimes by `'_`, since the bounds that
    /// its signature implies for them do not hold elsewhere.
    fn detach(&self, tokens: TokenStream, elides: bool) -> TokenStream {
        let mut after_apostrophe = false;
        let tokens = Vec::from_iter(tokens);
        let is_associated = |position: usize| match &tokens[position + 1..] {
            [TokenTree::Punct(first), TokenTree::Punct(second), TokenTree::Ident(name), ..] => {
                [first.as_char(), second.as_char()] == [':', ':'] && self.associated.contains(name)
            }
            _ => false,
        };
        let replace = |(position, token): (usize, TokenTree)| {
            let is_lifetime =
                std::mem::replace(&mut after_apostrophe, matches!(&token, TokenTree::Punct(p) if p.as_char() == '\''));
            match (&token, &self.owner) {
                (TokenTree::Ident(name), _)
                    if elides && is_lifetime && self.generics.lifetimes().any(|own| own.lifetime.ident == *name) =>
                {
                    Ident::new("_", name.span()).into_token_stream()
                }
                (TokenTree::Ident(name), Some(owner)) if name == "Self" => match &self.of_trait {
                    Some(path) if is_associated(position) => self.detach(quote!(<#owner as #path>), elides),
                    _ => self.detach(owner.to_token_stream(), elides),
                },
                (TokenTree::Group(group), _) => {
                    let mut detached = Group::new(group.delimiter(), self.detach(group.stream(), elides));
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

/// The bound that lowering needs of each type parameter.
pub fn needed_bound(signature: &Signature, root: &Root) -> Option<TokenStream> {
    (!signature.has_bad_type).then(|| match signature.role {
        Role::Kernel => quote!(#root::DeviceCopy),
        Role::Device => quote!(#root::__private::Owned),
    })
}

/// Adds to `generics` the `bound` for each type parameter of `all`, unless its bounds there imply it.
pub fn add_needed_bounds(generics: &mut syn::Generics, all: &syn::Generics, bound: Option<TokenStream>) {
    let is_bounded = |name: &Ident| {
        bounds_of(all, name).iter().any(|bound| matches!(&**bound, "DeviceCopy" | "Scalar" | "Float" | "Int"))
    };
    let Some(bound) = bound else { return };
    for name in all.type_params().map(|parameter| &parameter.ident).filter(|name| !is_bounded(name)) {
        let name = copied(name);
        generics.make_where_clause().predicates.push(parse_quote!(#name: #bound));
    }
}
