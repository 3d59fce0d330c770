//! The temporaries that a `let` keeps alive until its block ends. All other temporaries are dropped when the statement
//! ends.

use super::memory::{ScopeId, owners_in};
use super::syntax_id::SyntaxId;
use super::value::Value;
use super::{Flow, Lowering};
use crate::compile::ir::{Init, VarId};
use warpsmith_syntax::{Expr, Pattern};

/// The extended temporaries of the `let` that is being lowered.
#[derive(Default)]
pub struct Extended {
    expressions: Vec<SyntaxId>,
    /// The scope of the statement, and the depth of its list.
    scope: ScopeId,
    depth: usize,
    /// The owners of the arrays in those temporaries so far.
    owners: Vec<VarId>,
}

impl Lowering {
    /// Lowers `let pattern = value`.
    pub(super) fn extending_temporaries(
        &mut self,
        pattern: &Pattern,
        value: &'static Expr,
        lower: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        let mut expressions = borrowed_temporaries(value);
        expressions.extend(borrows_its_subject(pattern).then(|| base_of(value)));
        let expressions = expressions.into_iter().map(SyntaxId::of).collect();
        let (scope, depth) = (self.memory.scopes.innermost(), self.memory.builder.depth());
        let outer = std::mem::replace(&mut self.extended, Extended { expressions, scope, depth, owners: Vec::new() });
        let outcome = lower(self);
        let own = std::mem::replace(&mut self.extended, outer);
        own.owners.into_iter().for_each(|owner| self.memory.scopes.pass(owner, scope, scope.outer()));
        outcome
    }

    /// Notes that the temporary `expr` holds `value`.
    pub(super) fn note_temporary(&mut self, expr: &'static Expr, value: &Value) {
        let Extended { scope, depth, .. } = self.extended;
        if !self.extended.expressions.contains(&SyntaxId::of(expr)) {
            return;
        }
        for mut owner in owners_in(value, false) {
            if self.memory.builder.depth() == depth {
                self.memory.scopes.pass(owner, self.memory.scopes.innermost(), scope);
            } else {
                // An owner in a branch ends with the branch's braces.
                let in_branch = self.memory.builder.place(owner);
                owner = self.memory.builder.declare_at(depth, "extended", in_branch.ty().clone(), Init::Zero);
                self.memory.note_owner(owner, scope);
                self.memory.hand_over(&self.memory.builder.place(owner), &in_branch);
            }
            self.extended.owners.push(owner);
        }
    }
}

/// Whether `pattern` has a `ref` that borrows the subject itself. A `ref` behind a `&` borrows the referent instead.
fn borrows_its_subject(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Bind(binder) => binder.by_reference,
        Pattern::Deref(_) => false,
        _ => pattern.inner().into_iter().any(borrows_its_subject),
    }
}

fn borrowed_temporaries(value: &Expr) -> Vec<&Expr> {
    match value {
        Expr::Borrow { place, .. } => [vec![base_of(place)], borrowed_temporaries(place)].concat(),
        Expr::Slice { value: inner, .. } => borrowed_temporaries(inner),
        Expr::Some(parts) | Expr::Tuple(parts) | Expr::Struct { values: parts, .. } => {
            parts.iter().flat_map(borrowed_temporaries).collect()
        }
        Expr::Block(block) => block.tail.as_ref().map(|tail| borrowed_temporaries(&tail.expr)).unwrap_or_default(),
        Expr::If { then, otherwise, .. } => {
            [&**then].into_iter().chain(otherwise.as_deref()).flat_map(borrowed_temporaries).collect()
        }
        Expr::Match { arms, .. } => arms.iter().flat_map(|arm| borrowed_temporaries(&arm.body)).collect(),
        _ => Vec::new(),
    }
}

/// The expression that `place` is a part of.
fn base_of(place: &Expr) -> &Expr {
    match place {
        Expr::Field { base, .. } | Expr::Index { base, .. } | Expr::Deref(base) | Expr::Borrow { place: base, .. } => {
            base_of(base)
        }
        _ => place,
    }
}
