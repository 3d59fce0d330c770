//! The `impl` or the trait around a function.

use crate::{operators, types};
use syn::{Generics, ItemImpl, ItemTrait, Type};

#[derive(Clone, Copy)]
pub enum Outer<'a> {
    Module,
    Impl(&'a ItemImpl),
    Trait(&'a ItemTrait),
}

impl<'a> Outer<'a> {
    pub fn generics(self) -> Generics {
        match self {
            Self::Module => Generics::default(),
            Self::Impl(block) => block.generics.clone(),
            Self::Trait(declared) => declared.generics.clone(),
        }
    }

    /// The type of an `impl`.
    pub fn self_type(self) -> Option<&'a Type> {
        if let Self::Impl(block) = self { Some(&block.self_ty) } else { None }
    }

    /// The trait of an `impl`.
    pub fn implemented(self) -> Option<&'a syn::Path> {
        let Self::Impl(block) = self else { return None };
        block.trait_.as_ref().map(|(_, path, _)| path)
    }

    /// The path of the trait, with its generic arguments, both in the trait itself and in an `impl`.
    pub fn trait_path(self) -> Option<syn::Path> {
        let Self::Trait(declared) = self else { return self.implemented().cloned() };
        let (name, (_, arguments, _)) = (&declared.ident, declared.generics.split_for_impl());
        Some(syn::parse_quote!(#name #arguments))
    }

    /// For the `impl` of a standard trait, the trait's number and its type argument, which is `Self` if it has none.
    pub fn operator(self) -> Option<(usize, &'a Type)> {
        let name = self.implemented()?.segments.last()?;
        Some((operators::number(&name.ident.to_string())?, types::first_type_argument(name).or(self.self_type())?))
    }

    /// Whether this is a `#[device]` trait, or an `impl` of one.
    pub fn is_of_device_trait(self) -> bool {
        matches!(self, Self::Trait(_)) || (self.implemented().is_some() && self.operator().is_none())
    }
}
