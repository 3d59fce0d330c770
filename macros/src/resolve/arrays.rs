//! Recognises the calls that declare a local or a shared array.

use super::paths::last_two;
use crate::names::spelling;
use crate::parse::unfold::bare;
use crate::types;
use proc_macro2::Ident;
use syn::{Expr, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum ArrayKind {
    /// An array whose shape stands in the call. That of a `dynamic_array` need only be known at launch.
    Shaped { is_shared: bool, is_dynamic: bool },
    /// A shared array whose shape the launch gives, with `.dynamic_shared(..)`.
    Given { rank: usize },
}

impl ArrayKind {
    pub fn of(path: &syn::ExprPath) -> Option<Self> {
        let (Some(module), Some(function)) = last_two(path) else { return None };
        match (&*spelling(module), &*spelling(function)) {
            (module @ ("local" | "shared"), function @ ("array" | "dynamic_array")) => {
                Some(Self::Shaped { is_shared: module == "shared", is_dynamic: function == "dynamic_array" })
            }
            ("shared", "dynamic") => Some(Self::Given { rank: 1 }),
            ("shared", "dynamic_2d") => Some(Self::Given { rank: 2 }),
            ("shared", "dynamic_3d") => Some(Self::Given { rank: 3 }),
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

    pub fn given_rank(&self) -> Option<usize> {
        if let ArrayKind::Given { rank } = self.kind { Some(rank) } else { None }
    }
}
