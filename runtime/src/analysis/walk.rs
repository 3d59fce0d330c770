//! Visits to every statement or expression of a body.

use crate::ir::{Expr, Stmt};

/// Visits each statement before those inside it.
pub fn statements<'a>(body: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in body {
        visit(stmt);
        stmt.bodies().into_iter().for_each(|inner| statements(inner, visit));
    }
}

/// Visits each node of each expression.
pub fn expressions(body: &[Stmt], visit: &mut impl FnMut(&Expr)) {
    statements(body, &mut |stmt| {
        for expr in stmt.expressions() {
            expr.any(&mut |node| {
                visit(node);
                false
            });
        }
    });
}

/// Whether `test` holds for some statement, however deep.
pub fn holds_any(body: &[Stmt], mut test: impl FnMut(&Stmt) -> bool) -> bool {
    body.iter().any(|stmt| stmt.any(&mut test))
}
