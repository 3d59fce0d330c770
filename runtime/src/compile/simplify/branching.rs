//! Makes a check a branch where the rounds of its loop cannot overlap anyway.
//!
//! A search or a walk through a tree waits for each round's loads before it knows whether there is another round. A
//! deferred check gains nothing there, holds registers, and gives the prover no facts.

use super::SMALL_ARRAY;
use super::counted::CountingWhile;
use crate::compile::ir::{DataFlow, Kernel, Space, Stmt, Substitution, VarId, leaves_early, walk};

pub fn branch_where_nothing_overlaps(kernel: &mut Kernel) {
    let (flow, mut flags) = (DataFlow::of(kernel), Vec::new());
    take_flags(&flow, &mut kernel.body, false, &mut flags);
    if !flags.is_empty() {
        Substitution::of_flags(&flow, flags).apply(&mut kernel.body);
    }
}

/// Makes each check in `list` end a thread that fails it.
pub fn make_immediate(flow: &DataFlow, list: &mut Vec<Stmt>) {
    let mut flags = Vec::new();
    walk::statements_mut(list, &mut |stmt| {
        if let Stmt::Check(check) = stmt {
            flags.extend(check.passed.take());
        }
    });
    Substitution::of_flags(flow, flags).apply(list);
}

/// Takes the flags out of the checks whose innermost loop decides in each round whether it goes on.
fn take_flags(flow: &DataFlow, list: &mut [Stmt], branches: bool, flags: &mut Vec<VarId>) {
    for stmt in list {
        let branches = match stmt {
            Stmt::Check(check) if branches => {
                flags.extend(check.passed.take());
                continue;
            }
            Stmt::For(counted) => {
                let is_written_out = counted.constant_rounds().is_some_and(|rounds| rounds <= SMALL_ARRAY);
                (branches && is_written_out && !loads_global_memory(&counted.body))
                    || leaves_early(&counted.body, counted.label)
            }
            Stmt::Loop { label, body } => {
                CountingWhile::of(flow, *label, body).is_none_or(|counting| leaves_early(counting.body, *label))
            }
            _ => branches,
        };
        stmt.bodies_mut().into_iter().for_each(|body| take_flags(flow, body, branches, flags));
    }
}

fn loads_global_memory(body: &[Stmt]) -> bool {
    let mut loads = false;
    walk::statements(body, &mut |stmt| {
        stmt.loads(&mut |place, _| loads |= matches!(place.space(), Space::Global | Space::ReadOnly))
    });
    loads
}
