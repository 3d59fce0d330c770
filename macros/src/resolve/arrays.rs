//! Recognises the calls that declare a local or a shared array.

use super::paths::last_two;
use crate::names::spelling;
use crate::parse::unfold::bare;
use crate::types;
use proc_macro2::Ident;
use syn::{Expr, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum ArrayKind {
    Local,
    Shared,
    /// A shared array whose shape the launch gives, with `.dynamic_shared(..)`.
    Dynamic {
        rank: usize,
    },
}

impl ArrayKind {
    pub fn of(path: &syn::ExprPath) -> Option<Self> {
        let (Some(module), Some(function)) = last_two(path) else { return None };
        match (&*spelling(module), &*spelling(function)) {
            ("local", "array") => Some(Self::Local),
            ("shared", "array") => Some(Self::Shared),
            ("shared", "dynamic") => Some(Self::Dynamic { rank: 1 }),
            ("shared", "dynamic_2d") => Some(Self::Dynamic { rank: 2 }),
            _ => None,
        }
    }
}

pub struct Declaration<'a> {
    pub expr: &'a Expr,
    pub call: &'a syn::ExprCall,
    pub kind: ArrayKind,
    /// `local` or `shared`.
    pub module: &'a Ident,
    pub element: Option<&'a Type>,
}

impl<'a> Declaration<'a> {
    pub fn of(expr: &'a Expr) -> Option<Self> {
        let Expr::Call(call) = expr else { return None };
        let Expr::Path(path) = bare(&call.func) else { return None };
        let element = types::first_type_argument(path.path.segments.last()?);
        Some(Self { expr, call, kind: ArrayKind::of(path)?, module: last_two(path).0?, element })
    }

    pub fn dynamic_rank(&self) -> Option<usize> {
        if let ArrayKind::Dynamic { rank } = self.kind { Some(rank) } else { None }
    }
}
