//! Puts `&&` and `||` back together. Lowering splits such an operator into a flag and an `if` when its right side has a
//! check, and a proof may then drop that check.

use super::tidy::{is_empty, only};
use crate::compile::ir::{BinaryOp, Expr, Init, Kernel, Stmt, VarId, walk};

/// How often a flag is mentioned if it is used just once: its `if` tests it and assigns it, and one statement reads it.
const FEWEST_MENTIONS: usize = 3;

pub fn rejoin(kernel: &mut Kernel) {
    let mut mentions = vec![0; kernel.variables.len()];
    walk::expressions(&kernel.body, &mut |expr| expr.as_var().into_iter().for_each(|var| mentions[var.0] += 1));
    rejoin_list(&mut kernel.body, &mentions);
}

fn rejoin_list(list: &mut Vec<Stmt>, mentions: &[usize]) {
    list.iter_mut().flat_map(Stmt::bodies_mut).for_each(|body| rejoin_list(body, mentions));
    let mut rest = std::mem::take(list).into_iter();
    loop {
        let Some((flag, value)) = joined(rest.as_slice()) else {
            let Some(stmt) = rest.next() else { return };
            list.push(stmt);
            continue;
        };
        rest.nth(1);
        let next = rest.as_mut_slice().first_mut().filter(|_| mentions[flag.0] == FEWEST_MENTIONS);
        if !next.is_some_and(|next| forward(flag, &value, next)) {
            list.push(Stmt::Let(flag, Init::Value(value)));
        }
    }
}

/// Reads `let flag = a; if flag { flag = b }` as `a && b`, and the same with `!flag` as `a || b`.
fn joined(list: &[Stmt]) -> Option<(VarId, Expr)> {
    let [Stmt::Let(flag, Init::Value(left)), Stmt::If { condition, then, otherwise }, ..] = list else { return None };
    let Stmt::Assign { place, value: right } = only(then)? else { return None };
    if place.as_var() != Some(*flag) || !is_empty(otherwise) || right.mentions(*flag) {
        return None;
    }
    let op = match condition {
        _ if condition == place => BinaryOp::And,
        _ if condition.not() == *place => BinaryOp::Or,
        _ => return None,
    };
    Some((*flag, left.binary(op, right)))
}

/// Replaces `flag` by `value` in `next`, if the condition or value of `next` is just `flag` or `!flag`. Says whether it
/// did.
fn forward(flag: VarId, value: &Expr, next: &mut Stmt) -> bool {
    let read = match next {
        Stmt::If { condition: read, .. } | Stmt::Let(_, Init::Value(read)) | Stmt::Assign { value: read, .. } => read,
        _ => return false,
    };
    *read = match read.as_var() {
        Some(var) if var == flag => value.clone(),
        None if *read.ty() == *value.ty() && read.not().as_var() == Some(flag) => value.not(),
        _ => return false,
    };
    true
}
