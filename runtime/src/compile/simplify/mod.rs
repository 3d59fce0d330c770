//! Rewrites an instance so that the prover sees more of it, and so that the checks which stay cost less.
//!
//! No rewrite here rests on a proof: the result has the effects and the faults of the instance in every launch.

mod branching;
mod counted;
mod cursors;
mod ranges;
mod split;
mod sub_slices;
mod unroll;

use super::ir::{Expr, Kernel, Stmt, VarId, walk};
use rustc_hash::FxHashSet;

/// The longest array of integers that is followed element by element.
const SMALL_ARRAY: usize = 8;

pub fn simplify(instance: &Kernel) -> Kernel {
    let mut kernel = instance.clone();
    unroll::unroll_over_small_arrays(&mut kernel);
    split::split_small_arrays(&mut kernel);
    ranges::test_ranges_once(&mut kernel);
    branching::branch_where_nothing_overlaps(&mut kernel);
    sub_slices::defer_sub_slices(&mut kernel);
    kernel
}

/// The arrays that hold only constants. The prover knows their ranges, which serves for lists of neighbours.
fn constant_arrays(kernel: &Kernel) -> FxHashSet<VarId> {
    let (mut arrays, mut computed) = (FxHashSet::default(), FxHashSet::default());
    walk::statements(&kernel.body, &mut |stmt| {
        let (filled, values) = match stmt {
            Stmt::Let(var, _) => (Some(*var), stmt.expressions()),
            Stmt::Assign { place, .. } => (place.owner(), stmt.expressions()),
            _ => return,
        };
        let is_computed = |value: &&Expr| value.variables().into_iter().any(|var| Some(var) != filled);
        if values.iter().any(is_computed) { &mut computed } else { &mut arrays }.extend(filled);
    });
    &arrays - &computed
}
