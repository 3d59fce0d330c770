//! Which variables the kernel's effects depend on.

use crate::compile::ir::{Expr, ExprKind, Kernel, Space, Stmt, VarId, walk};

pub struct Usage {
    /// Whether something with an effect reads the variable, however indirectly.
    read: Vec<bool>,
    /// Whether a pointer into the variable is made.
    borrowed: Vec<bool>,
    /// Whether any check is deferred.
    pub defers: bool,
    /// Whether any check is left.
    pub checks: bool,
}

impl Usage {
    pub fn of(kernel: &Kernel) -> Self {
        let count = kernel.variables.len();
        let mut usage = Self { read: vec![false; count], borrowed: vec![false; count], defers: false, checks: false };
        // What each variable's values are computed from, and what the effects read.
        let mut sources: Vec<Vec<&Expr>> = vec![Vec::new(); count];
        let mut pending: Vec<&Expr> = Vec::new();
        walk::statements(&kernel.body, &mut |stmt| {
            let expressions = stmt.expressions();
            match (stmt, defined(stmt)) {
                (_, Some(var)) => sources[var.0].extend(expressions),
                (Stmt::Call(call), _) => call.parameters.iter().for_each(|(var, value)| sources[var.0].push(value)),
                _ => pending.extend(expressions),
            }
            if let Stmt::Check(check) = stmt {
                usage.checks = true;
                usage.defers |= check.passed.is_some();
            }
        });
        while let Some(expr) = pending.pop() {
            match expr.kind() {
                ExprKind::Var(var, _) => {
                    usage.read[var.0] = true;
                    pending.append(&mut sources[var.0]);
                }
                ExprKind::Address(place) => place.owner().into_iter().for_each(|var| usage.borrowed[var.0] = true),
                _ => {}
            }
            pending.extend(expr.operands());
        }
        usage
    }

    pub fn is_read(&self, var: VarId) -> bool {
        self.read[var.0]
    }

    pub fn is_borrowed(&self, var: VarId) -> bool {
        self.borrowed[var.0]
    }
}

/// The local variable that `stmt` declares or writes, if the statement has no other effect.
pub fn defined(stmt: &Stmt) -> Option<VarId> {
    match stmt {
        Stmt::Let(var, _) => Some(*var),
        Stmt::Assign { place, .. } if place.as_var().is_some() || place.space() == Space::Local => place.owner(),
        _ => None,
    }
}

/// Calls `note` for each variable that `stmt`, or a statement inside it, reads or writes.
pub fn mentions(stmt: &Stmt, note: &mut impl FnMut(VarId)) {
    walk::statements(std::slice::from_ref(stmt), &mut |inner| {
        if let Stmt::Call(call) = inner {
            call.results.iter().copied().for_each(&mut *note);
        }
        for expr in inner.expressions() {
            expr.visit(&mut |node| node.as_var().into_iter().for_each(&mut *note));
        }
    });
}
