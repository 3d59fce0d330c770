//! Coercions. Rust turns a reference to an array into a slice by itself, but not into the view that stands for a slice
//! in device code. Rust also turns a `&&T` into a `&T`, which lowering can tell only from the declared type.

use super::{Node, Translator};
use crate::instrument::edit::Edit;
use crate::key::Key;

use crate::parse::signature::{Parameter, Signature};

use crate::types;
use proc_macro2::Span;
use quote::quote;
use syn::{Expr, Stmt, Type, parse_quote};
use syntax::{HoleId, Passing, Pattern};

pub fn tail(block: &syn::Block) -> Option<&Expr> {
    if let Some(Stmt::Expr(tail, None)) = block.stmts.last() { Some(tail) } else { None }
}

/// Whether `ty` may hold a reference to something other than a slice. Any name but a number's or a generic's may be an
/// alias.
fn may_hold_thin_reference(ty: &Type, signature: &Signature) -> bool {
    match types::bare(ty) {
        Type::Reference(_) => types::as_slice(ty).is_none(),
        Type::Tuple(tuple) => tuple.elems.iter().any(|part| may_hold_thin_reference(part, signature)),
        Type::Path(path) => path.path.segments.last().is_some_and(|last| match types::first_type_argument(last) {
            Some(payload) if last.ident == "Option" => may_hold_thin_reference(payload, signature),
            _ => {
                let is_generic = signature.generics.type_params().any(|generic| generic.ident == last.ident);
                !is_generic && !types::is_primitive(&last.ident)
            }
        }),
        _ => false,
    }
}

/// `ty` with `()` for each part that is left to inference, since a hole must name its type in full.
fn without_blanks(ty: &Type) -> Type {
    let mut ty = types::bare(ty).clone();
    let has_blank = types::has_blank(&ty);
    match &mut ty {
        _ if !has_blank => {}
        Type::Reference(reference) => *reference.elem = without_blanks(&reference.elem),
        Type::Tuple(tuple) => tuple.elems.iter_mut().for_each(|part| *part = without_blanks(part)),
        Type::Array(_) | Type::Slice(_) => ty = parse_quote!([(); 0]),
        Type::Path(path) => {
            let option = path.path.segments.last().filter(|last| last.ident == "Option");
            let payload = option.and_then(types::first_type_argument).map(without_blanks);
            ty = payload.map_or(parse_quote!(()), |payload| parse_quote!(::core::option::Option<#payload>));
        }
        _ => ty = parse_quote!(()),
    }
    ty
}

impl<'a> Translator<'a> {
    /// Adds a hole for a type that the user wrote, if a coercion to that type may dereference, as from `&&T` to `&T`.
    pub(super) fn declared_type(&mut self, ty: &Type) -> Option<HoleId> {
        if self.signature.has_bad_type
            || crate::check::types::refusal(ty).is_some()
            || !may_hold_thin_reference(ty, self.signature)
        {
            return None;
        }
        let (private, ty) = (self.root.private(), without_blanks(ty));
        // Lints have already reported the type where the user wrote it.
        let described =
            self.holes.among_items(quote!({ #[allow(warnings)] (#private::Probe::<#ty>::NEW.__declared()) }));
        Some(self.holes.add(Span::call_site(), quote!(declared(#described))))
    }

    /// Adds a hole for the type of a kernel's composite parameter.
    pub(super) fn composite_type(&mut self, parameter: &Parameter) -> HoleId {
        let element = self.signature.first_alike(parameter);
        let ty = match self.signature.has_bad_type {
            true => parse_quote!(()),
            false => types::with_views(&parameter.with_holdable_element(element, self.root), self.root),
        };
        self.holes.add(Span::call_site(), quote!(of::<#ty>()))
    }

    /// How a parameter that is a closure is passed. The `Fn` bound may bind lifetimes, which a hole cannot name.
    pub(super) fn closure_passing(&mut self, parameter: &Parameter) -> Passing {
        let mut hole = |ty: &Type| self.declared_type(&types::with_elided_lifetimes(ty));
        let inputs = parameter.closure.iter().flat_map(|bound| &bound.inputs).map(&mut hole).collect();
        let output = match parameter.closure.as_ref().map(|bound| &bound.output) {
            Some(syn::ReturnType::Type(_, output)) => hole(output),
            _ => None,
        };
        Passing::Closure { inputs, output }
    }

    pub(super) fn with_declared_type(&mut self, pattern: Pattern, ty: &Type) -> Pattern {
        match self.declared_type(ty) {
            Some(ty) => Pattern::Typed { ty, inner: pattern.into() },
            None => pattern,
        }
    }
    /// Translates `expr` with a coercion to a slice, if its context declares a slice type.
    pub(super) fn as_expected_slice(&mut self, expr: &'a Expr) -> Option<Node<'a>> {
        let mutable = self.hints.slices.remove(&Key::of(expr))?;
        let node = self.expr(expr);
        match expr {
            Expr::Reference(reference) => self.edits.add(&reference.expr, Edit::Whole),
            _ => self.edits.add(expr, Edit::View { mutable }),
        }
        Some(Node { syntax: syntax::Expr::Slice { mutable, value: node.syntax.into() }, ..node })
    }
}
