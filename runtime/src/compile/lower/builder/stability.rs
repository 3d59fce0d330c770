//! Which expressions later statements can change, and copies of those that must not change.

use super::Builder;
use crate::compile::ir::*;

impl Builder {
    /// Whether no later statement can change the value of `expr`.
    pub fn is_stable(&self, expr: &Expr) -> bool {
        match expr.kind() {
            ExprKind::Var(var, _) => !self.states[var.0].changing,
            ExprKind::Address(place) => self.is_pinned(place),
            ExprKind::Index { base, .. } if matches!(base.ty(), Type::Pointer(_, space) if !matches!(space, Space::ReadOnly | Space::Constant)) => {
                false
            }
            _ => expr.operands().into_iter().all(|operand| self.is_stable(operand)),
        }
    }

    /// Whether no later statement can change which memory `place` names, by changing an index or a pointer in it.
    pub fn is_pinned(&self, place: &Expr) -> bool {
        match place.kind() {
            ExprKind::Index { base, index } if matches!(base.ty(), Type::Pointer(..)) => {
                self.is_stable(base) && self.is_stable(index)
            }
            ExprKind::Index { base, index } => self.is_pinned(base) && self.is_stable(index),
            ExprKind::Field { base, .. } => self.is_pinned(base),
            _ => true,
        }
    }

    pub fn pin(&mut self, place: &Expr) -> Expr {
        match place.kind() {
            _ if self.is_pinned(place) => place.clone(),
            ExprKind::Index { base, index } => {
                let base = if let Type::Pointer(..) = base.ty() { self.frozen(base.clone()) } else { self.pin(base) };
                base.index(&self.frozen_as("index", index.clone()))
            }
            _ => place.map_operands(|base| self.pin(base)),
        }
    }

    /// Gives `expr`, or a variable that holds it if it is too costly to evaluate twice.
    pub fn repeatable(&mut self, name: &str, expr: Expr) -> Expr {
        if is_cheap(&expr) { expr } else { self.temporary(name, expr) }
    }

    pub fn frozen(&mut self, expr: Expr) -> Expr {
        self.frozen_as("value", expr)
    }

    pub fn frozen_as(&mut self, name: &str, expr: Expr) -> Expr {
        if is_cheap(&expr) && self.is_stable(&expr) { expr } else { self.temporary(name, expr) }
    }
}

pub fn is_cheap(expr: &Expr) -> bool {
    const MOST_NODES: usize = 32;
    let mut nodes = 0;
    let is_memory = |node: &Expr| matches!(node.kind(), ExprKind::Index { .. } | ExprKind::Native(..));
    let mut is_costly = |node: &Expr| {
        nodes += 1;
        nodes > MOST_NODES || is_memory(node)
    };
    match expr.kind() {
        ExprKind::Address(place) => is_cheap_place(place),
        _ => !expr.any(&mut is_costly),
    }
}

fn is_cheap_place(place: &Expr) -> bool {
    match place.kind() {
        ExprKind::Index { base, index } => is_cheap_place(base) && is_cheap(index),
        ExprKind::Field { base, .. } => is_cheap_place(base),
        _ => true,
    }
}
