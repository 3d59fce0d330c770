//! Removes what lowering left in the IR and a person would not have written: unused variables, needless jumps and
//! split declarations.

use super::liveness::{Usage, defined, mentions};
use super::{flags, jumps};
use crate::compile::ir::{Expr, ExprKind, Init, Jump, Kernel, Stmt, VarId, walk};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The most rounds of removal. Each round walks the whole kernel, and removes one link from a chain of unused branches
/// that each decide the next. NVRTC drops the links that are left.
const MOST_ROUNDS: usize = 16;

/// Tidies the body, and says what is left in use.
pub fn tidy(kernel: &mut Kernel) -> Usage {
    let usage = drop_what_is_unused(kernel);
    let branches_before = branches(&kernel.body);
    join(&mut kernel.body);
    flags::rejoin(kernel);
    // A branch that has become an expression may fold, and its condition is no longer an effect that must be kept.
    if branches(&kernel.body) < branches_before { drop_what_is_unused(kernel) } else { usage }
}

fn drop_what_is_unused(kernel: &mut Kernel) -> Usage {
    // Each removal can make another possible: an empty branch no longer reads its condition.
    let mut rounds = 0;
    loop {
        rounds += 1;
        let before = size(&kernel.body);
        jumps::simplify(&mut kernel.body, Some(Jump::Return));
        let usage = Usage::of(kernel);
        prune(&mut kernel.body, &usage);
        if size(&kernel.body) == before || rounds == MOST_ROUNDS {
            return usage;
        }
    }
}

fn size(list: &[Stmt]) -> usize {
    let mut count = 0;
    walk::statements(list, &mut |_| count += 1);
    count
}

fn branches(list: &[Stmt]) -> usize {
    let mut count = 0;
    walk::statements(list, &mut |stmt| count += usize::from(matches!(stmt, Stmt::If { .. })));
    count
}

/// The statements of a list that are more than a line number.
pub fn code(list: &[Stmt]) -> impl DoubleEndedIterator<Item = &Stmt> {
    list.iter().filter(|stmt| !matches!(stmt, Stmt::Line(_)))
}

pub fn is_empty(list: &[Stmt]) -> bool {
    code(list).next().is_none()
}

/// The only statement of a list, line numbers aside. `None` if the list has none or several.
pub fn only(list: &[Stmt]) -> Option<&Stmt> {
    let mut code = code(list);
    code.next().filter(|_| code.next().is_none())
}

/// Drops whatever has no effect.
fn prune(list: &mut Vec<Stmt>, usage: &Usage) {
    list.retain_mut(|stmt| {
        stmt.bodies_mut().into_iter().for_each(|body| prune(body, usage));
        if defined(stmt).is_some_and(|var| !usage.is_read(var)) {
            return false;
        }
        match stmt {
            Stmt::Assign { place, value } => place.ty().size() > 0 && place != value,
            Stmt::If { then, otherwise, .. } => !is_empty(then) || !is_empty(otherwise),
            Stmt::For(counted) => !is_empty(&counted.body),
            Stmt::Call(call) => {
                call.parameters.retain(|(var, _)| usage.is_read(*var));
                call.results.retain(|var| usage.is_read(*var));
                !is_empty(&call.body)
            }
            Stmt::Native { result, .. } => {
                result.take_if(|var| !usage.is_read(*var));
                true
            }
            Stmt::StopIfFaulted | Stmt::Rejoin => usage.defers,
            Stmt::StopIfAnotherFaulted => usage.checks,
            _ => true,
        }
    });
}

/// Declares each variable just before its first use, and with its value where that use assigns it.
fn join(list: &mut Vec<Stmt>) {
    // The variables whose declaration is put off until their first use, each with the position of its `Let` in the
    // list. Variables that one statement is the first to use are declared in the order of those positions.
    let mut undeclared: FxHashMap<VarId, usize> = FxHashMap::default();
    for (position, mut stmt) in std::mem::take(list).into_iter().enumerate() {
        stmt.bodies_mut().into_iter().for_each(join);
        if let Stmt::Let(var, Init::Later) = stmt {
            undeclared.insert(var, position);
            continue;
        }
        let (mut declares, mut due) = (None, BTreeMap::new());
        if !undeclared.is_empty() {
            mentions(&stmt, &mut |var| due.extend(undeclared.remove(&var).map(|position| (position, var))));
        }
        for var in due.into_values() {
            match first_value(&stmt, var) {
                Some(value) => declares = Some(Stmt::Let(var, Init::Value(value))),
                None => list.push(Stmt::Let(var, Init::Later)),
            }
        }
        list.push(declares.unwrap_or(stmt));
    }
}

/// The value that `stmt` assigns to `var`, if the statement does nothing else.
fn first_value(stmt: &Stmt, var: VarId) -> Option<Expr> {
    let value = match stmt {
        Stmt::Assign { place, value } if place.as_var() == Some(var) => value.clone(),
        Stmt::If { condition, then, otherwise } => {
            let is_plain =
                |value: &Expr| value.ty().as_scalar().is_some() && !matches!(value.kind(), ExprKind::Select { .. });
            let side = |list: &[Stmt]| first_value(only(list)?, var).filter(is_plain);
            condition.select(&side(then)?, &side(otherwise)?)
        }
        _ => return None,
    };
    (!value.mentions(var)).then_some(value)
}
