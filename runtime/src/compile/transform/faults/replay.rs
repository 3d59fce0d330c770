//! Takes the bookkeeping of faults off the path of the threads that have none.
//!
//! A failed check only clears a flag. A thread whose flag is clear afterwards runs the statements again, without
//! their effects and with checks that branch, and so finds its first fault with the index and the length.

use crate::compile::ir::{DataFlow, Expr, Init, Jump, Kernel, Space, Stmt, Substitution, Unroll, VarId, walk};
use rustc_hash::{FxHashMap, FxHashSet};

/// The code that finds a fault again.
pub struct Replay {
    /// Keeps the values that the variables had before the first run.
    pub saves: Vec<Stmt>,
    pub again: Vec<Stmt>,
}

/// The replay of `statements`, which no jump leaves. It is `None` if the checks depend on something that the first
/// run, or another thread, may have changed.
pub fn replay(kernel: &mut Kernel, flow: &DataFlow, statements: &[Stmt]) -> Option<Replay> {
    let mut again = statements.to_vec();
    let needed = needed_variables(&again);
    let mut flags = Vec::new();
    keep_needed(&mut again, &needed);
    walk::statements_mut(&mut again, &mut |stmt| match stmt {
        Stmt::Check(check) => flags.extend(check.passed.take()),
        Stmt::For(counted) => counted.unroll = Unroll::Never,
        _ => {}
    });
    Substitution::of_flags(flow, flags).apply(&mut again);

    let (assigned, declared) = (walk::assigned_variables(statements), walk::declared_variables(statements));
    let mut carried =
        Vec::from_iter(assigned.into_iter().filter(|var| needed.contains(var) && !declared.contains(var)));
    carried.sort();
    let is_plain = |var: &VarId| kernel.variable(*var).ty.element().is_none() || kernel.place(*var).is_pointer();
    let is_fixed_number = |var| !kernel.variable(var).mutable && kernel.variable(var).ty.as_scalar().is_some();
    let is_unchanged = |var: &VarId| match kernel.variable(*var).space {
        Space::ReadOnly | Space::Constant => true,
        space => space != Space::Shared && (!flow.is_borrowed(*var) || is_fixed_number(*var)),
    };
    let mut repeats = carried.iter().all(is_plain) && needed.iter().all(is_unchanged);
    walk::statements(&again, &mut |stmt| {
        repeats &= !matches!(stmt, Stmt::Native { .. });
        stmt.loads(&mut |place, _| {
            repeats &= place.owner().is_some() || matches!(place.space(), Space::ReadOnly | Space::Constant)
        });
    });
    if !repeats || !kernel.may_copy(&again, 2) {
        return None;
    }

    let (mut saves, mut saved) = (Vec::new(), FxHashMap::default());
    for var in carried {
        let (name, ty) = (format!("{}_before", kernel.variable(var).name), kernel.variable(var).ty.clone());
        let copy = kernel.add_local(name, ty, true);
        saves.push(Stmt::Let(copy, Init::Value(kernel.place(var))));
        saved.insert(var, copy);
    }
    kernel.rename(&mut again, &saved, &FxHashMap::default());
    Some(Replay { saves, again: kernel.copy_of(&again) })
}

/// The variable that `stmt` gives a value, whole or in part.
fn written(stmt: &Stmt) -> Option<VarId> {
    if let Stmt::Assign { place, .. } = stmt { place.owner() } else { stmt.declared() }
}

/// Whether the checks depend on `stmt` itself or on a statement inside it.
fn is_needed(stmt: &Stmt, needed: &FxHashSet<VarId>) -> bool {
    stmt.any(&mut |inner| {
        matches!(inner, Stmt::Check(_))
            || Jump::of(inner).is_some()
            || written(inner).is_some_and(|var| needed.contains(&var))
    })
}

/// The variables on which it depends whether, and with what numbers, a check in `list` fails.
fn needed_variables(list: &[Stmt]) -> FxHashSet<VarId> {
    let mut needed = FxHashSet::default();
    loop {
        let before = needed.len();
        walk::statements(list, &mut |stmt| {
            let values = match stmt {
                Stmt::Call(call) => {
                    call.parameters.iter().filter(|(var, _)| needed.contains(var)).map(|it| &it.1).collect()
                }
                _ if is_needed(stmt, &needed) => stmt.expressions(),
                _ => return,
            };
            needed.extend(values.into_iter().flat_map(Expr::variables));
        });
        if needed.len() == before {
            return needed;
        }
    }
}

fn keep_needed(list: &mut Vec<Stmt>, needed: &FxHashSet<VarId>) {
    list.retain_mut(|stmt| {
        let keeps = is_needed(stmt, needed);
        stmt.bodies_mut().into_iter().for_each(|body| keep_needed(body, needed));
        if let Stmt::Call(call) = stmt {
            call.parameters.retain(|(var, _)| needed.contains(var));
            call.results.retain(|var| needed.contains(var));
        }
        keeps
    });
}
