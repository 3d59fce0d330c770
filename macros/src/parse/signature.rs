//! A function's parameters and generics.

use super::bounds::{self, CallTypes, bounds_of, paths_of_bounds};
use super::composite::Composite;
use super::outer::Outer;
use crate::errors::{Errors, snippet};
use crate::names::{Root, ends};
use crate::types;
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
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
    Composite,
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
    /// The `Fn` bound, if the parameter of a device function is a closure or a reference to one.
    pub closure: Option<CallTypes>,
    /// The error, if `check` has refused the parameter's type.
    pub refusal: Option<syn::Error>,
}

pub struct Signature {
    pub role: Role,
    pub name: Ident,
    pub parameters: Vec<Parameter>,
    /// The generics of the `impl` or the trait, and then the function's own, but for those of closures.
    pub generics: syn::Generics,
    /// The function's type parameters that stand for closures. Lowering gets a closure as a value, and needs no type.
    pub closure_generics: Vec<Ident>,
    /// The type parameters with a `Scalar`, `Float` or `Int` bound.
    pub numeric_generics: Vec<Ident>,
    /// Set by `check` if it refused a type in the signature. The expansion then asks nothing more of the signature's
    /// types.
    pub has_bad_type: bool,
    /// What `Self` is, if the function is a method.
    pub owner: Option<Owner>,
    /// For the method of a standard trait, the trait's number and its type argument, which is `Self` if it has none.
    pub operator: Option<(usize, Type)>,
    pub result: Option<Type>,
}

/// What the spelling tells of a method's `Self`.
#[derive(PartialEq)]
pub enum Owner {
    Number,
    /// A type without generics, which so holds no references.
    Simple,
    /// Any type that implements the trait around the method. The name is `Self`.
    Implementor(Ident),
    Other,
}

impl Owner {
    fn of(outer: Outer) -> Option<Self> {
        let generics = outer.generics();
        let is_generic = |name: &Ident| generics.type_params().any(|generic| generic.ident == *name);
        Some(match outer {
            Outer::Module => return None,
            Outer::Trait(_) => Self::Implementor(Ident::new("Self", Span::call_site())),
            Outer::Impl(block) => match types::as_ident(&block.self_ty) {
                Some(name) if types::is_primitive(name) => Self::Number,
                Some(name) if !is_generic(name) => Self::Simple,
                _ => Self::Other,
            },
        })
    }
}

const NUMERIC_BOUNDS: [&str; 3] = ["Scalar", "Float", "Int"];
const OTHER_KNOWN_BOUNDS: [&str; 9] = ["DeviceCopy", "Copy", "Clone", "Debug", "Display", "Eq", "Ord", "Send", "Sync"];

impl Signature {
    pub fn parse(role: Role, signature: &syn::Signature, outer: Outer, errors: &mut Errors) -> Self {
        let parameters = Vec::from_iter(signature.inputs.iter().map(|input| {
            let parameter = Parameter::parse(role, input, errors);
            let closure = bounds::closure_bound(&parameter.ty, &signature.generics).filter(|_| role == Role::Device);
            Parameter { closure, ..parameter }
        }));
        let closure_generics = bounds::closure_generics(&signature.generics);
        let (mut generics, own) = (outer.generics(), bounds::without(&signature.generics, &closure_generics));
        generics.params.extend(own.params);
        generics
            .make_where_clause()
            .predicates
            .extend(own.where_clause.into_iter().flat_map(|clause| clause.predicates));
        let result = match &signature.output {
            syn::ReturnType::Type(_, ty) if !matches!(types::bare(ty), Type::Never(_)) => Some((**ty).clone()),
            _ => None,
        };
        let is_numeric =
            |name: &Ident| bounds_of(&generics, name).iter().any(|bound| NUMERIC_BOUNDS.contains(&&**bound));
        let numeric_generics =
            generics.type_params().map(|parameter| parameter.ident.clone()).filter(is_numeric).collect();
        Self {
            role,
            name: signature.ident.clone(),
            parameters,
            generics,
            closure_generics,
            numeric_generics,
            has_bad_type: false,
            owner: Owner::of(outer),
            operator: outer.operator().map(|(number, right)| (number, right.clone())),
            result,
        }
    }

    /// Whether the function is the `eq` of a `PartialEq`.
    pub fn is_equality(&self) -> bool {
        self.operator.is_some() && self.name == "eq"
    }

    /// The element of `parameter`, in the tokens of the first parameter with that element. A type that cannot be passed
    /// then gives all its errors in one place, and rustc prints only the first.
    pub fn first_alike<'a>(&'a self, parameter: &'a Parameter) -> &'a Type {
        let text_of = |parameter: &Parameter| parameter.element().to_token_stream().to_string();
        // Types with a `$` or a macro are never merged: one spelling of `$crate` or `line!()` can mean two types.
        let text = Some(text_of(parameter)).filter(|text| !text.contains(['$', '!']));
        self.parameters.iter().find(|other| Some(text_of(other)) == text).unwrap_or(parameter).element()
    }

    /// Whether a parameter or the result holds an array of slices, so that an index may give a slice.
    pub fn has_groups(&self) -> bool {
        self.parameters.iter().map(|parameter| &parameter.ty).chain(&self.result).any(types::holds_a_group)
    }

    /// The names of the type parameters, with `Self` in a trait.
    pub fn type_parameters(&self) -> impl Iterator<Item = &Ident> {
        let implementor = if let Some(Owner::Implementor(name)) = &self.owner { Some(name) } else { None };
        self.generics.type_params().map(|parameter| &parameter.ident).chain(implementor)
    }

    /// Whether a type parameter may have operators that are no number's.
    pub fn may_have_operator_bounds(&self) -> bool {
        let has_operator = |name| {
            bounds_of(&self.generics, name)
                .iter()
                .any(|it| crate::operators::number(it).is_some_and(|number| number < syntax::traits::PARTIAL_EQ))
        };
        let predicates = self.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let bounds_other_types = predicates
            .into_iter()
            .any(|it| matches!(it, syn::WherePredicate::Type(it) if types::as_ident(&it.bounded_ty).is_none()));
        bounds_other_types
            || self.type_parameters().any(has_operator)
            || !self.generics_with_foreign_bounds().is_empty()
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
        let is_open = |name: &&Ident| *name == "Self" || bounds_of(&self.generics, name).iter().any(is_foreign);
        self.type_parameters().filter(is_open).collect()
    }
}

impl Parameter {
    fn parse(role: Role, input: &FnArg, errors: &mut Errors) -> Self {
        let typed = match input {
            FnArg::Typed(typed) => typed,
            FnArg::Receiver(receiver) => return Self::receiver(receiver, errors),
        };
        let slice = types::as_slice(&typed.ty).map(|(reference, _)| reference.mutability.is_some());
        let mut passing = slice.map_or(Passing::Value, |mutable| Passing::Slice { mutable });
        if role == Role::Kernel && Composite::of(&typed.ty).is_some() {
            passing = Passing::Composite;
        }
        let mut attributes = Vec::new();
        for attribute in &typed.attrs {
            let name = snippet(attribute.path());
            let refusal = match name.as_str() {
                "specialize" | "constant" if !matches!(attribute.meta, syn::Meta::Path(_)) => {
                    format!("#[{name}] takes no arguments")
                }
                "specialize" if !matches!(types::bare(&typed.ty), Type::Path(_)) => {
                    "#[specialize] is for an enum, a number or a \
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
        Self {
            attributes,
            pattern: (*typed.pat).clone(),
            ty: (*typed.ty).clone(),
            passing,
            closure: None,
            refusal: None,
        }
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
            closure: None,
            refusal: None,
        }
    }

    /// The parameter's name, if its pattern is only a name.
    pub fn name(&self) -> Option<&Ident> {
        if let Pat::Ident(pattern) = &self.pattern { Some(&pattern.ident) } else { None }
    }

    pub fn composite(&self) -> Option<Composite<'_>> {
        Composite::of(&self.ty).filter(|_| self.passing == Passing::Composite)
    }

    /// The element type of a slice or a composite, or else the whole type.
    pub fn element(&self) -> &Type {
        let of_composite = self.composite().map(|composite| composite.element());
        types::as_slice(&self.ty).map(|(_, element)| element).or(of_composite).unwrap_or(&self.ty)
    }

    /// The parameter's type with `element` as its element, spelt so that it is no type if device code cannot hold that.
    pub fn with_holdable_element(&self, element: &Type, root: &Root) -> Type {
        let mut ty = self.ty.clone();
        let slot = if self.passing == Passing::Composite {
            Composite::element_mut(&mut ty)
        } else {
            types::element_mut(&mut ty)
        };
        *slot = types::if_holdable(element, root);
        ty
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
