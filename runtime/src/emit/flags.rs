//! Puts `&&` and `||` back together. Lowering splits one whose right side has a check, and a proof may then drop it.

use super::liveness::{expr_mentions, mentions};
use super::tidy::{is_empty, only};
use crate::ir::{BinaryOp, Expr, Init, Stmt, VarId};

pub fn rejoin(list: &mut Vec<Stmt>) {
    list.iter_mut().flat_map(Stmt::bodies_mut).for_each(rejoin);
    let mut position = 0;
    while position < list.len() {
        let Some((flag, value)) = joined(&list[position..]) else {
            position += 1;
            continue;
        };
        list.remove(position + 1);
        if forward(flag, &value, &mut list[position + 1..]) {
            list.remove(position);
        } else {
            list[position] = Stmt::Let(flag, Init::Value(value));
        }
    }
}

/// Reads `let flag = a; if flag { flag = b }` as `a && b`, and the same with `!flag` as `a || b`.
fn joined(list: &[Stmt]) -> Option<(VarId, Expr)> {
    let [Stmt::Let(flag, Init::Value(left)), Stmt::If { condition, then, otherwise }, ..] = list else { return None };
    let Stmt::Assign { place, value: right } = only(then)? else { return None };
    if place.as_var() != Some(*flag) || !is_empty(otherwise) || expr_mentions(right, *flag) {
        return None;
    }
    let op = match condition {
        _ if condition == place => BinaryOp::And,
        _ if condition.not() == *place => BinaryOp::Or,
        _ => return None,
    };
    Some((*flag, left.binary(op, right)))
}

/// Puts `value` in the place of `flag`, if all that uses the flag is the first thing that `rest` evaluates.
fn forward(flag: VarId, value: &Expr, rest: &mut [Stmt]) -> bool {
    let Some((next, later)) = rest.split_first_mut() else { return false };
    if next.bodies().into_iter().flatten().chain(&*later).any(|stmt| mentions(stmt, flag)) {
        return false;
    }
    let read = match next {
        Stmt::If { condition: read, .. } | Stmt::Let(_, Init::Value(read)) => read,
        Stmt::Assign { place, value: read } if !expr_mentions(place, flag) => read,
        _ => return false,
    };
    *read = match read.as_var() {
        Some(var) if var == flag => value.clone(),
        None if *read.ty() == *value.ty() && read.not().as_var() == Some(flag) => value.not(),
        _ => return false,
    };
    true
}
