//! The things that a launch may prove about a kernel.

use crate::compile::ir::{BinaryOp, Expr, ExprKind, Kernel, Label, SiteId, Stmt, VarId, walk};
use crate::compile::prove::Proof;
use crate::compile::prove::numeric::Reg;
use rustc_hash::FxHashMap;
use std::collections::HashSet;

/// The largest magnitude of a 64-bit value that becomes an `int`. Before a loop, NVRTC may take one step back from a value
/// and widen the result, so a kernel with a loop keeps half of the range as room for that step.
pub fn largest_small(kernel: &Kernel) -> i128 {
    let has_loop = walk::holds_any(&kernel.body, |stmt| matches!(stmt, Stmt::For(_) | Stmt::Loop { .. }));
    i128::from(if has_loop { i32::MAX / 2 } else { i32::MAX })
}

/// A node within a statement. One node may stand in several statements, under different conditions.
type Occurrence = (*const Stmt, *const ExprKind);

/// Statements and nodes go by their addresses, so claims speak only of the very kernel that was surveyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    /// The check cannot fail.
    Passes(*const Stmt),
    /// The deferred check can fail only where an equal one has failed before.
    Repeats(*const Stmt),
    /// The `bool` is true, since it only repeats a condition on the way here.
    Assumed(Occurrence),
    /// The 64-bit value is no further from zero than [`largest_small`].
    Small(Occurrence),
    /// The signed operation does not overflow, or the shift's distance is below 32 and below the width.
    Exact(Occurrence),
    /// All that the variable ever holds is small. Of a counter: also its limit, its step and the value past the end.
    SmallVariable(VarId),
    /// The same for `u32`, of a `usize` that comes from data, as an index in a sparse matrix does.
    WordVariable(VarId),
    /// The counter's type holds the step and the value past the end.
    ExactLoop(Label),
    /// The counter's type holds the value one step before the first.
    RoomBefore(Label),
    /// The loop ends soon, even in a thread that has faulted.
    Short(Label),
}

impl Claim {
    pub fn assumed(statement: *const Stmt, node: &Expr) -> Self {
        Self::Assumed((statement, node.kind()))
    }

    pub fn small(statement: *const Stmt, node: &Expr) -> Self {
        Self::Small((statement, node.kind()))
    }

    pub fn exact(statement: *const Stmt, node: &Expr) -> Self {
        Self::Exact((statement, node.kind()))
    }
}

/// A check, with what it takes to tell a person why it is left.
#[derive(Debug)]
pub struct Question {
    pub statement: *const Stmt,
    pub site: SiteId,
    pub number: usize,
    /// The comparison that must hold, if the check is one.
    pub sides: Option<(Reg, BinaryOp, Reg)>,
    pub depends_on_data: bool,
    pub is_panic: bool,
}

#[derive(Debug, Default)]
pub struct Claims {
    /// The numbers that a proof must all hold for the claim to be true.
    numbers: FxHashMap<Claim, Vec<usize>>,
    /// A node may also stand in a part of its statement where the claim is not known to hold.
    denied: HashSet<Claim>,
    pub questions: Vec<Question>,
}

impl Claims {
    pub(super) fn require(&mut self, claim: Claim, number: usize) {
        self.numbers.entry(claim).or_default().push(number);
    }

    pub(super) fn deny(&mut self, claim: Claim) {
        self.denied.insert(claim);
    }

    pub fn holds(&self, claim: Claim, proof: &Proof) -> bool {
        let numbers = self.numbers.get(&claim).filter(|_| !self.denied.contains(&claim));
        numbers.is_some_and(|numbers| numbers.iter().all(|number| proof.has(*number)))
    }

    /// The numbers of the claims that loops are short.
    pub fn short_loops(&self) -> impl Iterator<Item = usize> {
        self.numbers.iter().filter(|(claim, _)| matches!(claim, Claim::Short(_))).flat_map(|(_, it)| it.iter().copied())
    }
}
