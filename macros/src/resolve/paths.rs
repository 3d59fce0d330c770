//! What the spelling of a path tells.

use crate::parse::signature::{Owner, Signature};
use crate::parse::unfold::{as_string, bare};
use crate::types;
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::Expr;
use syntax::methods::may_be_of_numbers;

pub fn as_ident(expr: &Expr) -> Option<&Ident> {
    match bare(expr) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// The last name of a path, and the one before it: a module, or a type also when written `<T>::name`.
pub fn last_two(path: &syn::ExprPath) -> (Option<&Ident>, Option<&Ident>) {
    let mut names = path.path.segments.iter().rev().map(|segment| &segment.ident);
    let last = names.next();
    (names.next().or(path.qself.as_ref().and_then(|qself| types::as_ident(&qself.ty))), last)
}

pub fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|last| crate::names::spelling(&last.ident)).unwrap_or_default()
}

/// The type in `Type::name`, `<Type>::name` or `<Type as Trait>::name`.
pub fn owner_tokens(path: &syn::ExprPath) -> TokenStream {
    let mut owner = syn::TypePath { qself: path.qself.clone(), path: path.path.clone() };
    owner.path.segments.pop();
    owner.path.segments.pop_punct();
    match &path.qself {
        Some(qself) if qself.position == owner.path.segments.len() => qself.ty.to_token_stream(),
        _ => owner.into_token_stream(),
    }
}

/// Whether `path` is spelt like a built-in of `thread`, `block`, `grid` or `warp`. A user's module may have such a name.
pub fn is_about_threads(path: &syn::ExprPath) -> bool {
    const FUNCTIONS: &str = "idx global_idx dim threads lane masked sync sync_count sync_all sync_any sum min max \
        shuffle shuffle_up shuffle_down shuffle_xor ballot all any";
    let (Some(module), Some(name)) = last_two(path) else { return false };
    ["thread", "block", "grid", "warp"].iter().any(|known| module == known)
        && FUNCTIONS.split_whitespace().any(|known| name == known)
}

pub fn is_number_type(signature: &Signature, name: &Ident) -> bool {
    types::is_primitive(name) || signature.numeric_generics.contains(name)
}

/// Whether `path` is a function of a number type, such as `f32::sqrt`, or may be one.
///
/// A user's trait may imply `Scalar`, `Float` or `Int`, for a type parameter and for its associated types.
pub fn is_number_function(signature: &Signature, path: &syn::ExprPath) -> bool {
    let (owner, name) = last_two(path);
    let may_be_number = owner.is_some_and(|owner| is_number_type(signature, owner)) || has_open_owner(signature, path);
    may_be_number && name.is_some_and(|name| may_be_of_numbers(&crate::names::spelling(name)))
}

/// Whether the type in `Type::function` may be a number, and may also have functions from a `#[device]` trait.
pub fn has_open_owner(signature: &Signature, path: &syn::ExprPath) -> bool {
    let is_open = |owner: &Ident| {
        signature.generics_with_foreign_bounds().contains(&owner)
            || (owner == "Self" && signature.owner == Some(Owner::Number))
    };
    last_two(path).0.is_some_and(is_open) || is_associated_function(signature, path)
}

/// Whether `path` is `T::Name::function` for a type parameter `T`, however that is spelt.
pub fn is_associated_function(signature: &Signature, path: &syn::ExprPath) -> bool {
    let is_parameter = |name: &Ident| signature.type_parameters().any(|known| known == name);
    let Ok(mut owner) = syn::parse2::<syn::TypePath>(owner_tokens(path)) else { return false };
    let is_projection = owner.qself.is_some() || owner.path.segments.len() > 1;
    while let Some(syn::Type::Path(inner)) = owner.qself.as_ref().map(|qself| types::bare(&qself.ty)) {
        owner = inner.clone();
    }
    is_projection && owner.qself.is_none() && owner.path.segments.first().is_some_and(|it| is_parameter(&it.ident))
}

/// A `try_from` of a number type, or a `try_into`, that is directly followed by a method such as `unwrap` or `ok`.
pub struct Conversion<'a> {
    pub value: &'a Expr,
    /// The path of the `try_from`.
    pub function: Option<&'a syn::ExprPath>,
}

impl<'a> Conversion<'a> {
    pub fn before(call: &'a syn::ExprMethodCall) -> Option<Self> {
        let takes_result = match &*crate::names::spelling(&call.method) {
            "expect" => call.args.first().and_then(as_string).is_some(),
            name => matches!(name, "unwrap" | "unwrap_or" | "ok" | "is_ok" | "is_err"),
        };
        match bare(&call.receiver) {
            _ if !takes_result => None,
            Expr::MethodCall(inner) if inner.method == "try_into" => {
                Some(Self { value: &inner.receiver, function: None })
            }
            Expr::Call(inner) => match bare(&inner.func) {
                Expr::Path(path) if is_try_from(path) => {
                    Some(Self { value: inner.args.first()?, function: Some(path) })
                }
                _ => None,
            },
            _ => None,
        }
    }
}

pub fn is_try_from(path: &syn::ExprPath) -> bool {
    matches!(last_two(path), (Some(owner), Some(name)) if name == "try_from" && types::is_primitive(owner))
}
