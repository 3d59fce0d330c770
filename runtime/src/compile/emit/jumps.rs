//! Rewrites jumps into the branches, `break`s, `continue`s and `return`s that C has, so that few need a `goto`.

use super::tidy::{code, is_empty};
use crate::compile::ir::{Jump, Stmt};

/// A block with more `break`s than this keeps them as jumps, since each would become an `else` that nests deeper.
const MOST_BRANCHES: usize = 17;

/// Whether control never gets past `stmt`.
pub fn diverges(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::If { then, otherwise, .. } => then.iter().any(diverges) && otherwise.iter().any(diverges),
        Stmt::Loop { label, body } => !Jump::Break(*label).occurs_in(body),
        Stmt::Check(check) => check.passed.is_none() && check.holds.as_bool() == Some(false),
        _ => Jump::of(stmt).is_some(),
    }
}

/// Simplifies the jumps in `list`. `at_end` is the jump, if any, that has the same effect as running off the list's
/// end.
pub fn simplify(list: &mut Vec<Stmt>, at_end: Option<Jump>) {
    if let Some(last) = list.iter().position(diverges) {
        list.truncate(last + 1);
    }
    // The walk goes backwards, so that it knows what follows each statement.
    let mut next = at_end;
    let mut reversed = Vec::new();
    while let Some(mut stmt) = list.pop() {
        match &mut stmt {
            Stmt::If { condition, then, otherwise } => {
                if let Some(holds) = condition.as_bool() {
                    list.append(if holds { then } else { otherwise });
                    continue;
                }
                simplify(then, next);
                simplify(otherwise, next);
            }
            Stmt::Block { label, body } => {
                let leave = Jump::Break(*label);
                if leave.count_in(body) <= MOST_BRANCHES {
                    branch_instead(body, leave);
                }
                simplify(body, Some(leave));
                if let Some(next) = next {
                    leave.replace_in(body, next);
                }
                if !leave.occurs_in(body) {
                    list.append(body);
                    continue;
                }
            }
            Stmt::For(counted) => simplify(&mut counted.body, Some(Jump::Continue(counted.label))),
            Stmt::Loop { label, body } => simplify(body, Some(Jump::Continue(*label))),
            Stmt::Call(call) => simplify(&mut call.body, Some(Jump::Break(call.label))),
            _ => {}
        }
        let jump = Jump::of(&stmt);
        if jump.is_some() && jump == next {
            continue;
        }
        if !matches!(stmt, Stmt::Line(_)) {
            next = jump;
        }
        reversed.push(stmt);
    }
    list.extend(reversed.into_iter().rev());
}

/// Turns `if c { a; leave } b` into `if c { a; leave } else { b }`, where the jump then has nothing to skip.
fn branch_instead(list: &mut Vec<Stmt>, leave: Jump) {
    let leaves = |stmt: &Stmt| matches!(stmt, Stmt::If { then, otherwise, .. } if ends_with(then, leave) || ends_with(otherwise, leave));
    let last = || list.iter().rposition(|stmt| !matches!(stmt, Stmt::Line(_)));
    let Some(position) = list.iter().position(leaves).or_else(last) else { return };
    let mut rest = list.split_off(position + 1);
    if let Stmt::If { then, otherwise, .. } = &mut list[position] {
        if !is_empty(&rest) {
            if ends_with(then, leave) { &mut *otherwise } else { &mut *then }.append(&mut rest);
        }
        branch_instead(then, leave);
        branch_instead(otherwise, leave);
    }
}

fn ends_with(list: &[Stmt], jump: Jump) -> bool {
    code(list).next_back().and_then(Jump::of) == Some(jump)
}
