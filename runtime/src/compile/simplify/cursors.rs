//! The test before a `while` whose cursors move by data, as in a merge of two lists or a search in a part of one.

use super::counted::Invariants;
use crate::compile::ir::BinaryOp::*;
use crate::compile::ir::Scalar::U64;
use crate::compile::ir::{DataFlow, Expr, ExprKind, Label, Stmt, VarId, exit_test, walk};

/// For a loop that goes on while `cursor < end`, with an `end` from data, the conditions that `end` lies within each slice
/// which the cursor indexes.
pub fn tests_of_cursors(flow: &DataFlow, label: Label, body: &[Stmt]) -> Vec<Expr> {
    let first = body.iter().find(|stmt| !matches!(stmt, Stmt::Line(_)));
    let Some(exit) = first.and_then(|stmt| exit_test(stmt, label)) else { return Vec::new() };
    let (invariants, mut tests) = (Invariants::of(flow, body), Vec::new());
    for (cursor, end) in comparisons(&exit.not()).into_iter().filter(|(_, end)| flow.is_data(end)) {
        let mut followers = Vec::from_iter([&cursor, &end].into_iter().filter_map(Expr::as_var));
        let follows = |followers: &[VarId], value: &Expr| {
            let variables = value.variables();
            !variables.is_empty() && !value.reads_memory() && variables.iter().all(|var| followers.contains(var))
        };
        walk::statements(body, &mut |stmt| {
            for (var, value) in stmt.assignments().into_iter().filter(|(var, _)| flow.is_fixed(*var)) {
                followers.extend(follows(&followers, value).then_some(var));
            }
            if let Stmt::Check(check) = stmt
                && let ExprKind::Binary { op: Lt, left: index, right: len, .. } = check.holds.kind()
                && index.scalar() == U64
                && follows(&followers, index)
                && (len.as_var().is_some() || len.as_word().is_some())
                && invariants.hold(len)
            {
                let not_negative =
                    cursor.scalar().is_signed().then(|| cursor.binary(Ge, &Expr::int(cursor.scalar(), 0)));
                for test in not_negative.into_iter().chain([end.cast(U64).binary(Le, len)]) {
                    tests.extend((!tests.contains(&test)).then_some(test));
                }
            }
        });
    }
    tests
}

/// The pairs of integer variables of which `condition` says that the first is the smaller.
fn comparisons(condition: &Expr) -> Vec<(Expr, Expr)> {
    let ExprKind::Binary { op, left, right, .. } = condition.kind() else { return Vec::new() };
    let are_variables = left.as_var().and(right.as_var()).is_some() && left.scalar().is_integer() && !left.is_pointer();
    match op {
        And => [comparisons(left), comparisons(right)].concat(),
        Lt if are_variables => vec![(left.clone(), right.clone())],
        Gt if are_variables => vec![(right.clone(), left.clone())],
        _ => Vec::new(),
    }
}
