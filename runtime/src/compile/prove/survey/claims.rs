//! The things that a launch may prove about a kernel.

use crate::compile::ir::{BinaryOp, Expr, ExprId, Kernel, Label, SiteId, Stmt, StmtId, VarId, walk};
use crate::compile::prove::Proof;
use crate::compile::prove::numeric::{ClaimId, Reg};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The largest magnitude of a 64-bit value that becomes an `int`. Before a loop, NVRTC may take one step back from a
/// value and widen the result, so a kernel with a loop keeps half of the range as room for that step.
pub fn largest_small(kernel: &Kernel) -> i128 {
    let has_loop = walk::holds_any(&kernel.body, Stmt::is_loop);
    i128::from(if has_loop { i32::MAX / 2 } else { i32::MAX })
}

/// A node within a statement. One node may stand in several statements, under different conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Occurrence {
    statement: StmtId,
    node: ExprId,
}

/// A fact that a launch may prove. It names statements and nodes by their ids, so it applies only to the surveyed
/// kernel and its unchanged clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    /// The check cannot fail.
    Passes(StmtId),
    /// The deferred check can fail only where an equal one has failed before.
    Repeats(StmtId),
    /// The `bool` is true, since it only repeats a condition on the way here.
    Assumed(Occurrence),
    /// The 64-bit value is no further from zero than [`largest_small`].
    Small(Occurrence),
    /// The signed operation does not overflow, or the shift's distance is below 32 and below the width.
    Exact(Occurrence),
    /// Every value of the variable is small, as in `Small`. For a loop's counter, so are the limit, the step and the
    /// value after the last round.
    SmallVariable(VarId),
    /// Like `SmallVariable`, but the values fit a `u32`. Claimed of a `usize` that comes from data, such as an index in
    /// a sparse matrix.
    WordVariable(VarId),
    /// The counter's type holds the step and the value after the last round.
    ExactLoop(Label),
    /// The counter's type holds the value one step before the first.
    RoomBefore(Label),
    /// The loop ends soon, even in a thread that has faulted.
    Short(Label),
    /// The loop, which is a copy for seldom cases, runs no round.
    NoRound(Label),
    /// The pointer that is the parameter of this position has the alignment that [`Claims::alignments`] lists.
    Aligned(usize),
    /// The load behind the flags of deferred checks may read the slice's first element in a thread that fails one. No
    /// other claim counts on the zero that such a thread would get, and the slice is not empty.
    FallsBack(Occurrence),
    /// The slice of a load that falls back has at most 2^32 elements.
    WordIndex(Occurrence),
    /// The launch is large enough to merge its threads, and its runs are aligned.
    Merges,
    /// It holds in every launch, so only the variant with all checks lacks it.
    Optimizes,
}

impl Claim {
    pub fn assumed(statement: StmtId, node: &Expr) -> Self {
        Self::Assumed(Occurrence { statement, node: node.id() })
    }

    pub fn small(statement: StmtId, node: &Expr) -> Self {
        Self::Small(Occurrence { statement, node: node.id() })
    }

    pub fn falls_back(statement: StmtId, node: &Expr) -> Self {
        Self::FallsBack(Occurrence { statement, node: node.id() })
    }

    pub fn word_index(statement: StmtId, node: &Expr) -> Self {
        Self::WordIndex(Occurrence { statement, node: node.id() })
    }

    pub fn exact(statement: StmtId, node: &Expr) -> Self {
        Self::Exact(Occurrence { statement, node: node.id() })
    }
}

/// A check, with the details that are needed to tell a person why a launch could not drop it.
#[derive(Debug)]
pub struct Question {
    pub statement: StmtId,
    pub site: SiteId,
    pub id: ClaimId,
    /// The comparison that must hold, if the check is one.
    pub sides: Option<Comparison>,
    pub holds: Expr,
    /// Whether the condition has a value of which the survey knows little more than the type.
    pub has_unknowns: bool,
    pub is_panic: bool,
}

/// The comparison `test`, with the register that holds the range of each side.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    pub left: Reg,
    pub test: BinaryOp,
    pub right: Reg,
}

#[derive(Debug, Default)]
pub struct Claims {
    /// For each claim, the ids that must all be in a proof for the claim to hold.
    ids: FxHashMap<Claim, SmallVec<[ClaimId; 2]>>,
    /// Claims that never hold, because their node also occurs in the same statement where the claim is not known.
    denied: FxHashSet<Claim>,
    pub questions: Vec<Question>,
    /// The position of each pointer parameter that gains by an alignment, and that alignment.
    pub alignments: Vec<(usize, usize)>,
    /// The slices that [`Claim::Merges`] says are aligned.
    pub merged_slices: Vec<VarId>,
}

impl Claims {
    pub(super) fn require(&mut self, claim: Claim, id: ClaimId) {
        self.ids.entry(claim).or_default().push(id);
    }

    pub(super) fn deny(&mut self, claim: Claim) {
        self.denied.insert(claim);
    }

    pub fn holds(&self, claim: Claim, proof: &Proof) -> bool {
        let ids = self.ids.get(&claim).filter(|_| !self.denied.contains(&claim));
        ids.is_some_and(|ids| ids.iter().all(|id| proof.has(*id)))
    }

    pub fn ids_of(&self, claim: Claim) -> impl Iterator<Item = ClaimId> {
        self.ids.get(&claim).into_iter().flatten().copied()
    }

    /// The ids of the claims that matter only to a thread that has faulted.
    pub fn after_faults(&self) -> impl Iterator<Item = ClaimId> {
        let claims = self.ids.iter().filter(|(claim, _)| matches!(claim, Claim::Short(_) | Claim::FallsBack(_)));
        claims.flat_map(|(_, ids)| ids.iter().copied())
    }
}
