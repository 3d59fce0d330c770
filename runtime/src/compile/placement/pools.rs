//! Finds the *pools*: the declarations of which several runs may be in use at once. Any other needs just one slot.

use super::Arrays;
use crate::compile::ir::{Expr, Kernel, Reach, Space, Stmt, VarId, walk};
use rustc_hash::FxHashSet;
use smallvec::smallvec;

/// The runs of each declaration that may run again while something points into its memory.
pub fn pools(kernel: &Kernel, arrays: &Arrays, reach: &Reach) -> Vec<Vec<VarId>> {
    let mut in_loops = Vec::new();
    declared_in_loops(&kernel.body, false, &mut in_loops);
    let (escapes, constants) = (reach.escapes(kernel), filled_with_constants(kernel));
    let is_array: FxHashSet<VarId> =
        arrays.declarations.iter().flat_map(|declaration| declaration.runs.clone()).collect();
    // Rust keeps a borrowed literal for ever. Each round writes the same values, so one copy serves them all.
    let is_literal = |var: &VarId| constants[var.0] && !is_array.contains(var);
    let is_own = |var: &VarId| kernel.variable(*var).space == Space::Local;
    let own = in_loops.iter().filter(|var| is_own(var) && escapes[var.0].is_some() && !is_literal(var));

    let in_loops: FxHashSet<&VarId> = in_loops.iter().collect();
    let shared = arrays.declarations.iter().map(|declaration| &declaration.runs).filter(|runs| !is_own(&runs[0]));
    let shared = shared.filter(|runs| runs.len() > 1 || in_loops.contains(&runs[0]));
    own.map(|var| vec![*var]).chain(shared.cloned()).collect()
}

fn declared_in_loops(list: &[Stmt], is_in_loop: bool, found: &mut Vec<VarId>) {
    for stmt in list {
        found.extend(stmt.declared().filter(|_| is_in_loop));
        stmt.bodies().into_iter().for_each(|body| declared_in_loops(body, is_in_loop || stmt.is_loop(), found));
    }
}

/// For each variable, whether every value that is assigned to it directly, and not through a pointer, is constant.
fn filled_with_constants(kernel: &Kernel) -> Vec<bool> {
    let mut is_constant = vec![false; kernel.variables.len()];
    kernel.constants.iter().for_each(|table| is_constant[table.var.0] = true);
    walk::statements(&kernel.body, &mut |stmt| {
        let (filled, values) = match stmt {
            Stmt::Let(var, _) => (Some(*var), stmt.expressions()),
            Stmt::Assign { place, value } => (place.root().filter(|root| is_constant[root.0]), smallvec![value]),
            _ => return,
        };
        let is_known =
            |value: &&Expr| value.as_word().is_some() || value.as_var().is_some_and(|var| is_constant[var.0]);
        let holds_constants = values.iter().all(is_known);
        filled.into_iter().for_each(|var| is_constant[var.0] = holds_constants);
    });
    is_constant
}
