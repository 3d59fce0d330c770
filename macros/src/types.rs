//! What can be told of a type from its spelling, and how types are respelt for the simulator.

use crate::names::{Root, ends};
use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Type, parse_quote_spanned};

pub const PRIMITIVES: [&str; 15] =
    ["bool", "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize", "f16", "bf16", "f32", "f64"];

pub fn is_primitive(ident: &Ident) -> bool {
    PRIMITIVES.iter().any(|name| ident == name)
}

/// Looks through parentheses, and through the invisible groups that `macro_rules!` puts around a `$ty`.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Paren(inner) => bare(&inner.elem),
        Type::Group(inner) => bare(&inner.elem),
        _ => ty,
    }
}

pub fn as_ident(ty: &Type) -> Option<&Ident> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// The `T` of `&T` or `&mut T`, or else all of `ty`.
pub fn referent(ty: &Type) -> &Type {
    if let Type::Reference(reference) = bare(ty) { bare(&reference.elem) } else { bare(ty) }
}

pub fn referent_mut(ty: &mut Type) -> &mut Type {
    match ty {
        Type::Reference(syn::TypeReference { elem, .. })
        | Type::Paren(syn::TypeParen { elem, .. })
        | Type::Group(syn::TypeGroup { elem, .. }) => referent_mut(elem),
        other => other,
    }
}

/// The `Name` of `path::Name<..>`.
pub fn last_name(ty: &Type) -> Option<String> {
    let Type::Path(path) = bare(ty) else { return None };
    path.path.segments.last().map(|last| last.ident.to_string())
}

/// The reference and the element type of `&[T]` or `&mut [T]`.
pub fn as_slice(ty: &Type) -> Option<(&syn::TypeReference, &Type)> {
    let Type::Reference(reference) = bare(ty) else { return None };
    let Type::Slice(slice) = bare(&reference.elem) else { return None };
    Some((reference, &slice.elem))
}

/// The `T` of `&[T]` or `&mut [T]`, or else all of `ty`.
pub fn element_mut(ty: &mut Type) -> &mut Type {
    if as_slice(ty).is_none() {
        return ty;
    }
    let mut inner = ty;
    loop {
        inner = match inner {
            Type::Slice(slice) => return &mut slice.elem,
            Type::Reference(syn::TypeReference { elem, .. })
            | Type::Paren(syn::TypeParen { elem, .. })
            | Type::Group(syn::TypeGroup { elem, .. }) => elem,
            _ => unreachable!("only these stand around a slice"),
        };
    }
}

/// Whether the type surely holds none of the user's structs, so that its operators are the built-in ones.
pub fn is_plain(ty: &Type, numeric_generics: &[Ident]) -> bool {
    let plain = |ty: &Type| is_plain(ty, numeric_generics);
    match bare(ty) {
        Type::Reference(inner) => plain(&inner.elem),
        Type::Slice(inner) => plain(&inner.elem),
        Type::Array(inner) => plain(&inner.elem),
        Type::Tuple(tuple) => tuple.elems.iter().all(plain),
        Type::Path(path) => path.path.segments.last().is_some_and(|last| match first_type_argument(last) {
            Some(inner) => {
                ["Option", "Array1", "Array2", "Array3"].iter().any(|name| last.ident == name) && plain(inner)
            }
            None => is_primitive(&last.ident) || numeric_generics.contains(&last.ident),
        }),
        _ => false,
    }
}

pub fn first_type_argument(segment: &syn::PathSegment) -> Option<&Type> {
    let syn::PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    arguments
        .args
        .iter()
        .find_map(|argument| if let syn::GenericArgument::Type(ty) = argument { Some(ty) } else { None })
}

pub fn holds_a_reference(ty: &Type) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_type_reference(&mut self, _: &syn::TypeReference) {
            self.0 = true;
        }

        fn visit_expr(&mut self, _length: &syn::Expr) {}
    }
    let mut search = Search(false);
    search.visit_type(ty);
    search.0
}

/// Whether a value of this type may hold a reference. Any name but a number's may be an alias of a reference.
pub fn may_borrow(ty: &Type) -> bool {
    holds_a_group(ty) || (!matches!(bare(ty), Type::Array(_)) && !as_ident(ty).is_some_and(is_primitive))
}

/// Whether `ty` is or holds an array of references.
pub fn holds_a_group(ty: &Type) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_type_array(&mut self, array: &syn::TypeArray) {
            self.0 |= holds_a_reference(&array.elem);
        }
    }
    let mut search = Search(false);
    search.visit_type(ty);
    search.0
}

/// Whether a part of `ty`, or a length in it, is `_`.
pub fn has_blank(ty: &Type) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_type_infer(&mut self, _: &syn::TypeInfer) {
            self.0 = true;
        }

        fn visit_expr(&mut self, length: &syn::Expr) {
            self.0 |= matches!(length, syn::Expr::Infer(_));
        }
    }
    let mut search = Search(false);
    search.visit_type(ty);
    search.0
}

/// The generic arguments of `path::Name<..>`.
pub fn generic_arguments(ty: &Type) -> Vec<&syn::GenericArgument> {
    let Type::Path(path) = bare(ty) else { return Vec::new() };
    match path.path.segments.last().map(|last| &last.arguments) {
        Some(syn::PathArguments::AngleBracketed(list)) => list.args.iter().collect(),
        _ => Vec::new(),
    }
}

fn is_borrowing(argument: &syn::GenericArgument) -> bool {
    matches!(argument, syn::GenericArgument::Lifetime(lifetime) if lifetime.ident != "static")
}

/// Makes rustc warn if `ty` is an alias that hides a slice from [`with_views`]. It is no error, since such a slice
/// still takes a plain array or a constant.
pub fn warn_of_hidden_slice(ty: &Type, root: &Root) -> Option<TokenStream> {
    let is_known = as_ident(ty).is_some_and(|name| is_primitive(name) || name == "Self");
    let may_be_table = !generic_arguments(ty).into_iter().any(is_borrowing);
    let (span, viewed) = (ends(ty).0, with_views(ty, root));
    let root = root.at(span);
    let check = quote_spanned!(span=> #root::__private::Alias::<#viewed, #may_be_table>::NEW.of_slice(););
    (matches!(bare(ty), Type::Path(_)) && !is_known).then_some(check)
}

/// `ty` with `Mem<T>` for each `[T]`, since simulated threads cannot share a real `&mut [T]`.
pub fn with_views(ty: &Type, root: &Root) -> Type {
    let mut ty = ty.clone();
    Views(root).visit_type_mut(&mut ty);
    ty
}

/// Puts `Mem<T>` for each `[T]` in what it visits.
pub struct Views<'a>(pub &'a Root);

impl VisitMut for Views<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        if let Type::Slice(slice) = ty {
            let (span, element) = (ends(&slice).0, &slice.elem);
            let root = self.0.at(span);
            *ty = parse_quote_spanned!(span=> #root::Mem<#element>);
        }
    }

    fn visit_expr_mut(&mut self, _length: &mut syn::Expr) {}
}

/// `ty` with `'_` for each lifetime but `'static`, so that code outside the scope of those lifetimes can name it.
pub fn with_elided_lifetimes(ty: &Type) -> Type {
    struct Elide;
    impl VisitMut for Elide {
        fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
            if lifetime.ident != "static" {
                lifetime.ident = Ident::new("_", lifetime.ident.span());
            }
        }
    }
    let mut ty = ty.clone();
    Elide.visit_type_mut(&mut ty);
    ty
}

/// Another spelling of `ty`, which is an error if device code cannot hold `ty`. Values of it then give no more errors.
pub fn if_holdable(ty: &Type, root: &Root) -> Type {
    if as_ident(ty).is_some_and(is_primitive) {
        return ty.clone();
    }
    let (first, last) = ends(ty);
    let (root, itself) = (root.at(first), Ident::new("Itself", last));
    parse_quote_spanned!(first=> <#ty as #root::DeviceValue>::#itself)
}
