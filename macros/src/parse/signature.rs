//! A function's parameters and generics.

use crate::errors::{Errors, snippet};
use crate::names::ends;
use crate::types;
use proc_macro2::{Ident, TokenStream};
use syn::{FnArg, Pat, Type, parse_quote};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Kernel,
    Device,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    Slice { mutable: bool },
    Specialize,
    Constant,
    Receiver { reference: bool, mutable: bool },
}

pub struct Parameter {
    /// The lints on the parameter. Our own attributes become `passing`.
    pub attributes: Vec<syn::Attribute>,
    pub pattern: Pat,
    pub ty: Type,
    pub passing: Passing,
    /// The error, if `check` has refused the parameter's type.
    pub refusal: Option<syn::Error>,
}

pub struct Signature {
    pub role: Role,
    pub name: Ident,
    pub parameters: Vec<Parameter>,
    /// The generics of the `impl`, and then the function's own.
    pub generics: syn::Generics,
    /// The type parameters with a `Scalar`, `Float` or `Int` bound.
    pub numeric_generics: Vec<Ident>,
    /// Set by `check` if it refused a type in the signature. The expansion then asks nothing more of the signature's
    /// types.
    pub has_bad_type: bool,
    pub is_in_impl: bool,
    /// Whether the function is the `eq` of a `PartialEq`.
    pub is_equality: bool,
    /// Whether `Self` is a struct or an enum. In the `impl` of an operator it may be a reference.
    pub self_is_data: bool,
    pub result: Option<Type>,
}

const NUMERIC_BOUNDS: [&str; 3] = ["Scalar", "Float", "Int"];
const OTHER_KNOWN_BOUNDS: [&str; 12] =
    ["DeviceCopy", "Copy", "Clone", "Default", "Debug", "Display", "PartialOrd", "Eq", "Ord", "Send", "Sync", "From"];

impl Signature {
    pub fn parse(role: Role, signature: &syn::Signature, outer: Option<&syn::ItemImpl>, errors: &mut Errors) -> Self {
        let parameters: Vec<_> = signature.inputs.iter().map(|input| Parameter::parse(role, input, errors)).collect();
        let mut generics = outer.map(|block| block.generics.clone()).unwrap_or_default();
        generics.params.extend(signature.generics.params.clone());
        let predicates = signature.generics.where_clause.iter().flat_map(|clause| clause.predicates.clone());
        generics.make_where_clause().predicates.extend(predicates);
        let result = match &signature.output {
            syn::ReturnType::Type(_, ty) if !matches!(types::bare(ty), Type::Never(_)) => Some((**ty).clone()),
            _ => None,
        };
        let is_numeric =
            |name: &Ident| bounds_of(&generics, name).iter().any(|bound| NUMERIC_BOUNDS.contains(&&**bound));
        let numeric_generics =
            generics.type_params().map(|parameter| parameter.ident.clone()).filter(is_numeric).collect();
        let (name, is_in_impl) = (signature.ident.clone(), outer.is_some());
        let is_equality = name == "eq" && outer.is_some_and(|block| block.trait_.is_some());
        let self_is_data = outer.is_some_and(|block| !types::holds_a_reference(&block.self_ty));
        Self {
            role,
            name,
            parameters,
            generics,
            numeric_generics,
            has_bad_type: false,
            is_in_impl,
            is_equality,
            self_is_data,
            result,
        }
    }

    /// Each bound that is named `Scalar`, `Float` or `Int`, with its type parameter.
    pub fn number_bounds(&self) -> Vec<(&Ident, &syn::Path)> {
        let is_for_numbers = |path: &&syn::Path| {
            let last = path.segments.last();
            last.is_some_and(|last| last.arguments.is_none() && NUMERIC_BOUNDS.iter().any(|known| last.ident == known))
        };
        let of = |name| paths_of_bounds(&self.generics, name).filter(is_for_numbers).map(move |path| (name, path));
        self.numeric_generics.iter().flat_map(of).collect()
    }

    /// The type parameters to which a trait of the user's could give a method with a built-in's name.
    pub fn generics_with_foreign_bounds(&self) -> Vec<&Ident> {
        let is_foreign = |bound: &String| {
            let known = NUMERIC_BOUNDS.contains(&&**bound) || OTHER_KNOWN_BOUNDS.contains(&&**bound);
            !known && crate::operators::number(bound).is_none()
        };
        let names = self.generics.type_params().map(|parameter| &parameter.ident);
        names.filter(|name| bounds_of(&self.generics, name).iter().any(is_foreign)).collect()
    }
}

/// The last name of each trait that bounds the type parameter `name`.
pub fn bounds_of(generics: &syn::Generics, name: &Ident) -> Vec<String> {
    paths_of_bounds(generics, name).filter_map(|path| path.segments.last()).map(|last| last.ident.to_string()).collect()
}

fn paths_of_bounds<'a>(generics: &'a syn::Generics, name: &'a Ident) -> impl Iterator<Item = &'a syn::Path> {
    let inline =
        generics.type_params().filter(move |parameter| parameter.ident == *name).flat_map(|found| &found.bounds);
    let clauses =
        generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(
            move |predicate| match predicate {
                syn::WherePredicate::Type(bounded) if types::as_ident(&bounded.bounded_ty) == Some(name) => {
                    Some(&bounded.bounds)
                }
                _ => None,
            },
        );
    inline.chain(clauses.flatten()).filter_map(|bound| match bound {
        syn::TypeParamBound::Trait(bound) => Some(&bound.path),
        _ => None,
    })
}

impl Parameter {
    fn parse(role: Role, input: &FnArg, errors: &mut Errors) -> Self {
        let typed = match input {
            FnArg::Typed(typed) => typed,
            FnArg::Receiver(receiver) => return Self::receiver(receiver, errors),
        };
        let slice = types::as_slice(&typed.ty).map(|(reference, _)| reference.mutability.is_some());
        let mut passing = slice.map_or(Passing::Value, |mutable| Passing::Slice { mutable });
        let mut attributes = Vec::new();
        for attribute in &typed.attrs {
            let name = snippet(attribute.path());
            let refusal = match name.as_str() {
                "specialize" | "constant" if !matches!(attribute.meta, syn::Meta::Path(_)) => {
                    format!("#[{name}] takes no arguments")
                }
                "specialize" if !matches!(types::bare(&typed.ty), Type::Path(_)) => {
                    "#[specialize] is for a number or a \
                    `bool`: for a small table, use `#[constant] name: &[T]` on the kernel"
                        .into()
                }
                "specialize" if !matches!(&*typed.pat, Pat::Ident(name) if name.mutability.is_none()) => {
                    "a #[specialize] parameter is a constant, so it is a plain name without `mut`".into()
                }
                "constant" if role == Role::Device => "#[constant] is for a kernel's parameter: here a plain `&[T]` \
                    accepts constant memory"
                    .into(),
                "constant" if slice == Some(true) => {
                    "device code cannot write to constant memory, which only the host sets: make this a `&[T]`".into()
                }
                "constant" if slice.is_none() => "#[constant] is for a slice, `&[T]`: any other parameter already \
                    travels in constant memory, and #[specialize] compiles a number in"
                    .into(),
                "specialize" | "constant" => {
                    passing = if name == "constant" { Passing::Constant } else { Passing::Specialize };
                    continue;
                }
                "allow" | "expect" | "warn" | "deny" | "forbid" => {
                    attributes.push(attribute.clone());
                    continue;
                }
                "cfg" | "cfg_attr" => {
                    format!("#[{name}] is not supported on a parameter: put it on the whole function")
                }
                _ => format!("unknown attribute #[{name}]: a parameter can be #[specialize] or #[constant]"),
            };
            errors.add(attribute, refusal);
            // After a mistake, going on with the likeliest meaning spares the user the errors that would follow from
            // the mistake.
            match slice {
                None if name.starts_with("spec") || name.starts_with("const") => passing = Passing::Specialize,
                Some(false) if role == Role::Kernel && name.starts_with("const") => passing = Passing::Constant,
                _ => {}
            }
        }
        Self { attributes, pattern: (*typed.pat).clone(), ty: (*typed.ty).clone(), passing, refusal: None }
    }

    fn receiver(receiver: &syn::Receiver, errors: &mut Errors) -> Self {
        let (reference, mutable) = match types::bare(&receiver.ty) {
            Type::Reference(reference) => (true, reference.mutability.is_some()),
            _ => (false, receiver.mutability.is_some()),
        };
        if let Some(attribute) = receiver.attrs.first() {
            errors.add(attribute, "`self` takes no attributes in device code");
        }
        let pattern = Pat::Ident(syn::PatIdent {
            attrs: Vec::new(),
            by_ref: None,
            mutability: receiver.mutability.filter(|_| !reference),
            ident: Ident::new("self", receiver.self_token.span),
            subpat: None,
        });
        Self {
            attributes: Vec::new(),
            pattern,
            ty: (*receiver.ty).clone(),
            passing: Passing::Receiver { reference, mutable },
            refusal: None,
        }
    }

    /// The parameter's name, if its pattern is only a name.
    pub fn name(&self) -> Option<&Ident> {
        if let Pat::Ident(pattern) = &self.pattern { Some(&pattern.ident) } else { None }
    }

    /// A slice's element type, or else the whole type.
    pub fn element(&self) -> &Type {
        types::as_slice(&self.ty).map_or(&self.ty, |(_, element)| element)
    }

    /// The parameter of the function that the simulator runs.
    pub fn declaration(&self, ty: &Type) -> FnArg {
        if self.refusal.is_some() {
            return parse_quote!(_: impl ::core::marker::Sized);
        }
        let Self { attributes, pattern, .. } = self;
        let colon = syn::Token![:](ends(pattern).1);
        parse_quote!(#(#attributes)* #pattern #colon #ty)
    }

    /// The `let` that reports a refused type. It leaves the parameter without a type, so its uses give no more errors.
    pub fn stand_in(&self) -> Option<TokenStream> {
        let (pattern, error) = (&self.pattern, self.refusal.as_ref()?.to_compile_error());
        Some(quote::quote!(let #pattern = (#error);))
    }
}
