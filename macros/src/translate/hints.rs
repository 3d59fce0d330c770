//! Notes that the translation of one node leaves for the translation of another.

use super::coercion::tail;
use super::facts::Facts;
use crate::key::Key;
use crate::names::spelling;
use crate::parse::unfold::bare;
use crate::types;
use std::collections::HashMap;
use syn::{Expr, Pat, Type};

#[derive(Default)]
pub struct Hints<'a> {
    /// The literals that take their type from a cast, each with the cast's target type.
    pub cast_literals: HashMap<Key, syntax::TypeName>,
    /// Expressions of which a slice is expected, and whether the slice is mutable.
    pub slices: HashMap<Key, bool>,
    /// The facts of each part of a tuple, for the pattern that takes the tuple apart.
    pub tuples: HashMap<Key, Vec<Facts<'a>>>,
    /// The names that `let`s give to the results of calls, since reports name the arrays among those results.
    pub array_names: HashMap<Key, String>,
    /// The probes that know the types of number variables.
    pub variable_probes: HashMap<syntax::LocalId, proc_macro2::Ident>,
}

impl Hints<'_> {
    /// Notes the name that `let pattern = value` gives to each call in `value`.
    pub fn name_parts(&mut self, pattern: &Pat, value: &Expr) {
        match (pattern, bare(value)) {
            (Pat::Ident(name), call @ Expr::Call(_)) => {
                _ = self.array_names.insert(Key::of(call), spelling(&name.ident))
            }
            (Pat::Tuple(names), Expr::Tuple(parts)) if names.elems.len() == parts.elems.len() => {
                names.elems.iter().zip(&parts.elems).for_each(|(name, part)| self.name_parts(name, part));
            }
            _ => {}
        }
    }

    /// If `ty` is a slice, marks `value` for a coercion to it. Of an `if`, a `match` or a block, marks each branch's
    /// tail.
    pub fn expect_type(&mut self, ty: Option<&Type>, value: Option<&Expr>) {
        let (Some((reference, _)), Some(value)) = (ty.and_then(types::as_slice), value.map(bare)) else { return };
        let branches = match value {
            Expr::If(branch) => vec![tail(&branch.then_branch), branch.else_branch.as_ref().map(|(_, other)| &**other)],
            Expr::Match(choice) => choice.arms.iter().map(|arm| Some(&*arm.body)).collect(),
            Expr::Block(block) if block.label.is_none() => vec![tail(&block.block)],
            Expr::Reference(_) | Expr::Path(_) | Expr::Field(_) => {
                self.slices.insert(Key::of(value), reference.mutability.is_some());
                return;
            }
            _ => return,
        };
        branches.into_iter().for_each(|branch| self.expect_type(ty, branch));
    }
}
