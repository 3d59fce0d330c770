//! Finds the `let`s that a `const` block must repeat, so that a `const fn` in it can take their variables.

use super::{Definition, Sizes};
use std::collections::BTreeMap;
use syn::Expr;
use syn::visit::{self, Visit};
use syntax::LocalId;

struct Mentions<'s, 'a> {
    sizes: &'s Sizes<'a>,
    found: Vec<(LocalId, &'a Expr)>,
}

impl<'a> Visit<'a> for Mentions<'_, 'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        match self.sizes.names.named_by(expr) {
            Some(id) => self.found.push((id, expr)),
            None => visit::visit_expr(self, expr),
        }
    }
}

impl<'a> Sizes<'a> {
    /// Each mention in `expr` of a variable that was declared before it.
    pub fn mentions_in(&self, expr: &'a Expr) -> Vec<(LocalId, &'a Expr)> {
        let mut mentions = Mentions { sizes: self, found: Vec::new() };
        mentions.visit_expr(expr);
        mentions.found.retain(|(id, _)| self.variables.contains_key(id));
        mentions.found
    }

    /// The variables that `expr` uses, however indirectly, in order of declaration.
    pub fn lets_of(&self, expr: &'a Expr) -> BTreeMap<LocalId, Definition<'a>> {
        let (mut lets, mut pending) = (BTreeMap::new(), self.mentions_in(expr));
        while let Some((id, _)) = pending.pop() {
            let definition = self.variables[&id];
            if lets.insert(id, definition).is_none() {
                pending.extend(definition.value.into_iter().flat_map(|value| self.mentions_in(value)));
            }
        }
        lets
    }
}
