//! The temporaries that a `let` keeps alive until its block ends. It drops all others with the statement.

use super::ownership::owners_in;
use super::value::Value;
use super::{Flow, Lowering};
use crate::compile::input::syntax::Expr;
use crate::compile::ir::VarId;

/// Those of the `let` that is being lowered.
#[derive(Default)]
pub struct Extended {
    expressions: Vec<&'static Expr>,
    /// The scope of the statement.
    scope: usize,
    /// The owners of the arrays in them so far.
    owners: Vec<VarId>,
}

impl Lowering {
    /// Lowers a `let` of `value`, whose pattern `borrows` from that value or not.
    pub(super) fn extending_temporaries(
        &mut self,
        value: &'static Expr,
        borrows: bool,
        lower: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        let mut expressions = borrowed_temporaries(value);
        expressions.extend(borrows.then(|| base_of(value)));
        let scope = self.scopes.innermost();
        let outer = std::mem::replace(&mut self.extended, Extended { expressions, scope, owners: Vec::new() });
        let outcome = lower(self);
        let own = std::mem::replace(&mut self.extended, outer);
        own.owners.into_iter().for_each(|owner| self.scopes.pass(owner, scope, scope - 1));
        outcome
    }

    /// Notes that the temporary `expr` holds `value`.
    pub(super) fn note_temporary(&mut self, expr: &Expr, value: &Value) {
        if self.extended.expressions.iter().any(|extended| std::ptr::eq(*extended, expr)) {
            let (owners, innermost) = (owners_in(value, false), self.scopes.innermost());
            owners.iter().for_each(|owner| self.scopes.pass(*owner, innermost, self.extended.scope));
            self.extended.owners.extend(owners);
        }
    }
}

fn borrowed_temporaries(value: &Expr) -> Vec<&Expr> {
    match value {
        Expr::Borrow(_, place) => [vec![base_of(place)], borrowed_temporaries(place)].concat(),
        Expr::Slice(_, inner) => borrowed_temporaries(inner),
        Expr::Some(parts) | Expr::Tuple(parts) => parts.iter().flat_map(borrowed_temporaries).collect(),
        Expr::Block(block) => block.tail.as_ref().map(|(_, tail)| borrowed_temporaries(tail)).unwrap_or_default(),
        _ => Vec::new(),
    }
}

/// The expression that `place` is a part of.
fn base_of(place: &Expr) -> &Expr {
    match place {
        Expr::Field(base, _) | Expr::Index(_, _, base, _) | Expr::Deref(base) | Expr::Borrow(_, base) => base_of(base),
        _ => place,
    }
}
