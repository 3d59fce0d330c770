//! Visits to every statement or expression of a body.

use super::{Expr, Stmt, VarId};
use rustc_hash::FxHashSet;

/// Visits each statement, and then the statements inside it.
pub fn statements<'a>(body: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in body {
        visit(stmt);
        stmt.bodies().into_iter().for_each(|inner| statements(inner, visit));
    }
}

pub fn statements_mut(body: &mut [Stmt], visit: &mut impl FnMut(&mut Stmt)) {
    for stmt in body {
        visit(stmt);
        stmt.bodies_mut().into_iter().for_each(|inner| statements_mut(inner, visit));
    }
}

/// The variables that `body` assigns, whole or in part, other than through pointers.
pub fn assigned_variables(body: &[Stmt]) -> FxHashSet<VarId> {
    let mut assigned = FxHashSet::default();
    statements(body, &mut |stmt| {
        if let Stmt::Assign { place, .. } = stmt {
            assigned.extend(place.owner());
        }
    });
    assigned
}

/// The variables that `body` declares, however deep.
pub fn declared_variables(body: &[Stmt]) -> FxHashSet<VarId> {
    let mut declared = FxHashSet::default();
    statements(body, &mut |stmt| declared.extend(stmt.declared().into_iter().chain(stmt.declared_inside())));
    declared
}

/// Visits each node of each expression.
pub fn expressions(body: &[Stmt], visit: &mut impl FnMut(&Expr)) {
    statements(body, &mut |stmt| stmt.expressions().into_iter().for_each(|expr| expr.visit(visit)));
}

/// Whether `test` holds for some statement, however deep.
pub fn holds_any(body: &[Stmt], mut test: impl FnMut(&Stmt) -> bool) -> bool {
    body.iter().any(|stmt| stmt.any(&mut test))
}

/// Replaces each statement by the statements that `replace` pushes. Inner statements are replaced first.
pub fn replace_statements(body: &mut Vec<Stmt>, replace: &mut impl FnMut(Stmt, &mut Vec<Stmt>)) {
    for mut stmt in std::mem::take(body) {
        stmt.bodies_mut().into_iter().for_each(|inner| replace_statements(inner, replace));
        replace(stmt, body);
    }
}

/// Replaces each outermost node of each expression for which `by` gives something.
pub fn replace_expressions(body: &mut [Stmt], by: &mut impl FnMut(&Expr) -> Option<Expr>) {
    for stmt in body {
        for expr in stmt.expressions_mut() {
            if let Some(replaced) = expr.replacing(by) {
                *expr = replaced;
            }
        }
        stmt.bodies_mut().into_iter().for_each(|inner| replace_expressions(inner, by));
    }
}
