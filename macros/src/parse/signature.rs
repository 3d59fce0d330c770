//! A function's parameters and generics, and the rules for them.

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
    /// Those that are not ours.
    pub attributes: Vec<syn::Attribute>,
    pub pattern: Pat,
    pub ty: Type,
    pub passing: Passing,
    /// Why it cannot have its type.
    pub refusal: Option<syn::Error>,
}

pub struct Signature {
    pub role: Role,
    pub name: Ident,
    pub parameters: Vec<Parameter>,
    /// The function's, after those of its `impl`.
    pub generics: syn::Generics,
    /// Whether a type in it was refused, so that nothing more should be asked of those types.
    pub has_bad_type: bool,
    pub is_in_impl: bool,
    /// Whether `Self` is a struct or an enum. In the `impl` of an operator it may be a reference.
    pub self_is_data: bool,
    pub result: Option<Type>,
}

const NUMERIC_BOUNDS: [&str; 3] = ["Scalar", "Float", "Int"];
const OTHER_KNOWN_BOUNDS: [&str; 12] =
    ["DeviceCopy", "Copy", "Clone", "Default", "Debug", "Display", "PartialOrd", "Eq", "Ord", "Send", "Sync", "From"];

impl Signature {
    pub fn parse(role: Role, signature: &syn::Signature, outer: Option<&syn::ItemImpl>, errors: &mut Errors) -> Self {
        let mut parameters: Vec<_> =
            signature.inputs.iter().map(|input| Parameter::parse(role, input, errors)).collect();
        let mut type_errors = Errors::default();
        for parameter in &mut parameters {
            match (parameter.type_refusal(role), parameter.passing) {
                (Some(error), Passing::Receiver { .. }) => type_errors.push(error),
                (refusal, _) => parameter.refusal = refusal,
            }
        }
        check_qualifiers(role, signature, errors);
        check_closure_bounds(&signature.generics, &mut type_errors);
        check_result(role, signature, &mut type_errors);
        let has_bad_type = !type_errors.is_empty() || parameters.iter().any(|parameter| parameter.refusal.is_some());
        errors.append(type_errors);

        let mut generics = outer.map(|block| block.generics.clone()).unwrap_or_default();
        generics.params.extend(signature.generics.params.clone());
        let predicates = signature.generics.where_clause.iter().flat_map(|clause| clause.predicates.clone());
        generics.make_where_clause().predicates.extend(predicates);
        let result = match &signature.output {
            syn::ReturnType::Type(_, ty) if !matches!(types::bare(ty), Type::Never(_)) => Some((**ty).clone()),
            _ => None,
        };
        let (name, is_in_impl) = (signature.ident.clone(), outer.is_some());
        let self_is_data = outer.is_some_and(|block| !types::holds_a_reference(&block.self_ty));
        Self { role, name, parameters, generics, has_bad_type, is_in_impl, self_is_data, result }
    }

    /// The type parameters that are bound to be numbers.
    pub fn numeric_generics(&self) -> Vec<Ident> {
        let names = self.generics.type_params().map(|parameter| parameter.ident.clone());
        names
            .filter(|name| bounds_of(&self.generics, name).iter().any(|bound| NUMERIC_BOUNDS.contains(&&**bound)))
            .collect()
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
    let inline = generics.type_params().filter(|parameter| parameter.ident == *name).flat_map(|found| &found.bounds);
    let clauses =
        generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(|predicate| match predicate {
            syn::WherePredicate::Type(bounded) if types::as_ident(&bounded.bounded_ty) == Some(name) => {
                Some(&bounded.bounds)
            }
            _ => None,
        });
    let last_name = |bound: &syn::TypeParamBound| match bound {
        syn::TypeParamBound::Trait(bound) => bound.path.segments.last().map(|last| last.ident.to_string()),
        _ => None,
    };
    inline.chain(clauses.flatten()).filter_map(last_name).collect()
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
            // Taking the likeliest meaning spares the user errors that only follow from this one.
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

    fn type_refusal(&self, role: Role) -> Option<syn::Error> {
        let referent = if let Type::Reference(reference) = types::bare(&self.ty) { &reference.elem } else { &self.ty };
        let message = match (types::bare(&self.ty), self.passing) {
            _ if matches!(types::last_name(referent).as_deref(), Some("Vec" | "Buffer" | "CudaSlice")) => {
                "in device code an array is a slice: write `&[T]` or `&mut [T]`, and pass a `Buffer` at the launch"
            }
            (Type::Slice(_), _) => "a slice is passed by reference: write `&[T]` or `&mut [T]`",
            _ if role == Role::Device || types::refusal(&self.ty).is_some() => return types::refusal(&self.ty),
            (Type::Reference(_), Passing::Value) => {
                "a kernel takes references only to slices: pass this by value, or use a `&mut [T]` to get a result out"
            }
            _ if types::holds_a_reference(self.element()) => {
                "a kernel takes each slice as a parameter of its own: write `a: &[T], b: &[T]`, and pass an empty \
                 buffer for one that is absent"
            }
            (Type::Tuple(_), _) => {
                "a tuple has no fixed layout: use separate parameters, an array, or a struct with #[derive(DeviceCopy)]"
            }
            _ => return None,
        };
        Some(syn::Error::new_spanned(&self.ty, message))
    }

    /// The name that it has, if its pattern is just that.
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

fn check_qualifiers(role: Role, signature: &syn::Signature, errors: &mut Errors) {
    if let Some(token) = signature.asyncness {
        errors.add(token, "device code cannot be `async`: `.launch(&dev)` starts a kernel without waiting for it");
    }
    if let Some(token) = signature.constness {
        errors.add(
            token,
            "device code cannot be `const`: remove that, or call a plain `const fn` in a size or in `const { .. }`",
        );
    }
    if let Some(abi) = &signature.abi {
        errors.add(abi, "device code has no `extern` ABI: remove it");
    }
    if let Some(dots) = &signature.variadic {
        errors.add(dots, "device code takes a fixed number of parameters");
    }
    if let (Role::Kernel, Some(token)) = (role, signature.unsafety) {
        errors.add(token, "a kernel is safe to launch, so it cannot be `unsafe`: use an `unsafe` block inside it");
    }
}

fn check_closure_bounds(generics: &syn::Generics, errors: &mut Errors) {
    let is_closure = |bound: &String| matches!(&**bound, "Fn" | "FnMut" | "FnOnce");
    for parameter in generics.type_params() {
        if bounds_of(generics, &parameter.ident).iter().any(is_closure) {
            errors
                .add(&parameter.ident, "a closure cannot leave its function: use a const generic or an enum to choose");
        }
    }
}

fn check_result(role: Role, signature: &syn::Signature, errors: &mut Errors) {
    let syn::ReturnType::Type(_, ty) = &signature.output else { return };
    if role == Role::Kernel && !matches!(types::bare(ty), Type::Tuple(unit) if unit.elems.is_empty()) {
        errors.add(
            ty,
            "a kernel cannot return a value, since many threads run it: write results to a `&mut [T]` parameter",
        );
    } else if let Some(error) = types::refusal(ty) {
        errors.push(error);
    }
}
