//! Which variables the survey follows, and what they hold at one point.
//!
//! Only integers that bear on an index, a condition or a division are followed. Following a seed or a factor that only
//! flows into the data would make more variants, and none of them faster.

use crate::compile::ir::{BinaryOp, Expr, ExprKind, Init, Kernel, Scalar, Space, Stmt, Type, VarId, walk};
use crate::compile::prove::symbolic::ValueId;

pub fn integer_type(expr: &Expr) -> Option<Scalar> {
    expr.ty().as_scalar().filter(|ty| !ty.is_float())
}

/// Whether the ranges in `expr` matter, wherever its value goes.
pub fn always_matters(expr: &Expr) -> bool {
    let ExprKind::Binary { op, left, .. } = expr.kind() else { return false };
    let decides = op.is_comparison() || matches!(op, BinaryOp::And | BinaryOp::Or);
    integer_type(left).is_some() && (decides || matches!(op, BinaryOp::Div | BinaryOp::Rem | BinaryOp::RemEuclid))
}

/// The operand whose ranges matter, even if the ranges of `expr` itself do not.
pub fn operand_that_matters(expr: &Expr) -> Option<&Expr> {
    match expr.kind() {
        ExprKind::Index { index: operand, .. } | ExprKind::Select { condition: operand, .. } => Some(operand),
        ExprKind::Cast(operand) if integer_type(expr).is_none() && integer_type(operand).is_some() => Some(operand),
        _ => None,
    }
}

pub struct Variables {
    tracked: Vec<bool>,
    /// For each variable, whether anything may change it after its declaration.
    written: Vec<bool>,
    slots: Vec<Slot>,
    undo: Vec<(VarId, Slot)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Undeclared,
    Unassigned,
    Holds(ValueId),
}

impl Variables {
    pub fn of(kernel: &Kernel) -> Self {
        let count = kernel.variables.len();
        let (mut written, mut escapes) = (vec![false; count], vec![false; count]);
        let is_pointer = |var: VarId| matches!(kernel.variable(var).ty, Type::Pointer(..));
        walk::statements(&kernel.body, &mut |stmt| {
            if let Stmt::Assign { place, .. } = stmt {
                let root = place.root().filter(|root| place.as_var().is_some() || !is_pointer(*root));
                root.into_iter().for_each(|root| written[root.0] = true);
            }
        });
        walk::expressions(&kernel.body, &mut |expr| {
            if let (ExprKind::Address(_), Some(root)) = (expr.kind(), expr.root().filter(|root| !is_pointer(*root))) {
                (written[root.0], escapes[root.0]) = (true, true);
            }
        });
        let mut tracked = that_matter(kernel);
        for (index, variable) in kernel.variables.iter().enumerate() {
            let is_integer = variable.ty.as_scalar().is_some_and(|ty| !ty.is_float());
            tracked[index] &= is_integer && variable.space == Space::Local && !escapes[index];
        }
        Self { tracked, written, slots: vec![Slot::Undeclared; count], undo: Vec::new() }
    }

    pub fn is_tracked(&self, var: VarId) -> bool {
        self.tracked[var.0]
    }

    pub fn is_written(&self, var: VarId) -> bool {
        self.written[var.0]
    }

    pub fn slot(&self, var: VarId) -> Slot {
        self.slots[var.0]
    }

    pub fn value(&self, var: VarId) -> Option<ValueId> {
        if let Slot::Holds(value) = self.slot(var) { Some(value) } else { None }
    }

    pub fn set(&mut self, var: VarId, slot: Slot) {
        self.undo.push((var, std::mem::replace(&mut self.slots[var.0], slot)));
    }

    pub fn mark(&self) -> usize {
        self.undo.len()
    }

    pub fn restore(&mut self, mark: usize) {
        self.undo.drain(mark..).rev().for_each(|(var, slot)| self.slots[var.0] = slot);
    }

    /// The variables that were declared at `mark` and have been assigned since, in order.
    pub fn assigned_since(&self, mark: usize) -> Vec<VarId> {
        let mut changes = self.undo[mark..].to_vec();
        changes.sort_by_key(|change| change.0);
        changes.dedup_by_key(|change| change.0);
        changes.into_iter().filter(|(_, first)| *first != Slot::Undeclared).map(|change| change.0).collect()
    }
}

fn that_matter(kernel: &Kernel) -> Vec<bool> {
    let mut sources: Vec<Vec<&Expr>> = vec![Vec::new(); kernel.variables.len()];
    let mut found = Vec::new();
    walk::statements(&kernel.body, &mut |stmt| {
        match stmt {
            Stmt::Let(var, Init::Value(_) | Init::List(_)) => sources[var.0].extend(stmt.expressions()),
            Stmt::Assign { place, value } => place.as_var().into_iter().for_each(|var| sources[var.0].push(value)),
            Stmt::Call(call) => call.parameters.iter().for_each(|(var, value)| sources[var.0].push(value)),
            Stmt::For(counted) => found.push(counted.counter),
            Stmt::Check(check) => found.extend(check.passed),
            _ => {}
        }
        let steers = matches!(stmt, Stmt::If { .. } | Stmt::For(_) | Stmt::Check(_));
        stmt.expressions().into_iter().for_each(|expr| collect(expr, steers, &mut found));
    });
    let mut matters = vec![false; kernel.variables.len()];
    while let Some(var) = found.pop() {
        matters[var.0] = true;
        std::mem::take(&mut sources[var.0]).into_iter().for_each(|source| collect(source, true, &mut found));
    }
    matters
}

fn collect(expr: &Expr, matters: bool, found: &mut Vec<VarId>) {
    let matters = (matters && integer_type(expr).is_some()) || always_matters(expr);
    match expr.kind() {
        ExprKind::Var(var, _) if matters => found.push(*var),
        ExprKind::Index { base, .. } if matters => found.extend(base.as_var().filter(|_| base.space() == Space::Local)),
        _ => {}
    }
    let special = operand_that_matters(expr);
    for operand in expr.operands() {
        collect(operand, matters || special.is_some_and(|special| std::ptr::eq(special, operand)), found);
    }
}
