//! The rules for a function's signature.

use super::types::{NO_KEPT_CLOSURES, is_closure, refusal};
use crate::errors::Errors;
use crate::names::mentions;
use crate::parse::bounds::closure_generics;
use crate::parse::signature::{Parameter, Passing, Role, Signature};
use crate::types;
use quote::ToTokens;
use syn::Type;

const NO_CLOSURES_FROM_THE_HOST: &str = "a kernel cannot take a closure, since the host's code does not run on a GPU: \
    take a type parameter that is bound by a #[device] trait";

/// Checks a signature. A parameter's refused type is stored in its `refusal`, not in `errors`: `Parameter::stand_in`
/// reports it, so that the parameter's uses give no more errors.
pub fn check(signature: &mut Signature, written: &syn::Signature, errors: &mut Errors) {
    let mut type_errors = Errors::default();
    for parameter in &mut signature.parameters {
        match (parameter_type(parameter, signature.role), parameter.passing) {
            (Some(error), Passing::Receiver { .. }) => type_errors.push(error),
            (refusal, _) => parameter.refusal = refusal,
        }
    }
    qualifiers(signature.role, written, errors);
    closure_bounds(signature, &mut type_errors);
    result_type(signature.role, written, &mut type_errors);

    let has_refused_parameter = signature.parameters.iter().any(|parameter| parameter.refusal.is_some());
    signature.has_bad_type = has_refused_parameter || !type_errors.is_empty();
    errors.append(type_errors);
}

/// `fn f(x: Vec<f32>)`, or `#[kernel] fn k(x: &f32)`
fn parameter_type(parameter: &Parameter, role: Role) -> Option<syn::Error> {
    if let Some(bound) = &parameter.closure {
        let output = if let syn::ReturnType::Type(_, output) = &bound.output { Some(&**output) } else { None };
        return bound.inputs.iter().chain(output).find_map(refusal);
    }
    let referent = types::referent(&parameter.ty);
    let message = match (types::bare(&parameter.ty), parameter.passing) {
        _ if matches!(types::last_name(referent).as_deref(), Some("Vec" | "Buffer" | "CudaSlice")) => {
            "in device code an array is a slice: write `&[T]` or `&mut [T]`, and pass a `Buffer` at the launch"
        }
        (Type::ImplTrait(opaque), _) if role == Role::Kernel && is_closure(opaque) => NO_CLOSURES_FROM_THE_HOST,
        (Type::Slice(_), _) => "a slice is passed by reference: write `&[T]` or `&mut [T]`",
        _ if role == Role::Device || refusal(&parameter.ty).is_some() => return refusal(&parameter.ty),
        (Type::Reference(_), Passing::Value) => {
            "a kernel takes references only to slices: pass this by value, or use a `&mut [T]` to get a result out"
        }
        _ if types::holds_a_reference(parameter.element()) => {
            "a kernel takes a slice as `&[T]`, `Option<&[T]>` or `[&[T]; N]`, each also with `mut`: make any other a \
             parameter of its own"
        }
        (Type::Tuple(_), _) => {
            "a tuple has no fixed layout: use separate parameters, an array, or a struct with #[derive(DeviceCopy)]"
        }
        _ => return None,
    };
    Some(syn::Error::new_spanned(&parameter.ty, message))
}

/// `async fn f()`
fn qualifiers(role: Role, signature: &syn::Signature, errors: &mut Errors) {
    if let Some(token) = signature.asyncness {
        errors.add(token, "device code cannot be `async`: `.launch(&dev)` starts a kernel without waiting for it");
    }
    if let Some(token) = signature.constness {
        errors.add(
            token,
            "device code cannot be `const`: remove that. To call it only on constants, in a size or in `const { .. }`, \
             remove the attribute instead",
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

/// `fn f<F: Fn()>(f: F) -> F`, or `#[kernel] fn k<F: Fn()>(f: F)`
fn closure_bounds(signature: &Signature, errors: &mut Errors) {
    closure_generics(&signature.generics).iter().for_each(|name| errors.add(name, NO_KEPT_CLOSURES));
    for name in &signature.closure_generics {
        let holds_it = |ty: &Type| mentions(ty.to_token_stream(), &|found| found == name);
        let mut holders = signature.parameters.iter().filter(|parameter| holds_it(&parameter.ty));
        let message = match (holders.next(), holders.next()) {
            _ if signature.role == Role::Kernel => NO_CLOSURES_FROM_THE_HOST,
            _ if signature.result.as_ref().is_some_and(holds_it) => NO_KEPT_CLOSURES,
            (Some(only), None) if only.closure.is_some() => continue,
            _ => "the type of a closure is that of one parameter, as in `f: F` or `f: &mut F`",
        };
        errors.add(name, message);
    }
}

/// `#[kernel] fn k() -> u32`
fn result_type(role: Role, signature: &syn::Signature, errors: &mut Errors) {
    let syn::ReturnType::Type(_, ty) = &signature.output else { return };
    if role == Role::Kernel && !matches!(types::bare(ty), Type::Tuple(unit) if unit.elems.is_empty()) {
        errors.add(
            ty,
            "a kernel cannot return a value, since many threads run it: write results to a `&mut [T]` parameter",
        );
    } else if let Some(error) = refusal(ty) {
        errors.push(error);
    }
}
