//! Finds the checks of an instance that a launch cannot fail.
//!
//! Once for each instance, [`survey`] states *claims*: that a check cannot fail, that a `usize` fits an `int`, that a
//! loop ends soon. With the help of [`symbolic`] the survey reduces each claim to a question about ranges, and the
//! questions form one small [`numeric`] program. A launch runs that program on its lengths, scalars and grid, and the
//! claims that hold are its [`Proof`].

mod explain;
pub(super) mod numeric;
mod proof;
pub(super) mod survey;
mod symbolic;

pub use explain::{CheckLeft, checks_left};
pub use proof::Proof;

use super::ir::Kernel;
use numeric::ClaimId;
use survey::survey;

/// The numbers of one launch, from which the prover decides its claims.
#[derive(Clone, Copy, Debug)]
pub struct Facts<'a> {
    pub grid: [u32; 3],
    /// The little-endian bytes of each of [`Kernel::parameters`]; none for a pointer.
    pub parameters: &'a [&'a [u8]],
}

/// The prover's work on one instance, prepared for many launches.
#[derive(Debug)]
pub struct Prover {
    program: numeric::Program,
    everything: Proof,
    checks: Proof,
    short_loops: Proof,
}

impl Prover {
    pub fn new(kernel: &Kernel) -> Self {
        let (program, claims) = survey(kernel);
        let count = program.claims();
        Self {
            program,
            everything: Proof::of(count, (0..count).map(ClaimId)),
            checks: Proof::of(count, claims.questions.iter().map(|question| question.id)),
            short_loops: Proof::of(count, claims.short_loops()),
        }
    }

    /// Whether a proof can depend on this parameter.
    pub fn reads(&self, parameter: usize) -> bool {
        self.program.reads(parameter)
    }

    pub fn prove(&self, facts: &Facts) -> Proof {
        let mut proof = self.everything.clone();
        self.program.run(facts, &mut |id, _| proof.remove(id));
        // Short loops matter only to threads that fault. If no check is left, all loops count as short, so that
        // launches which differ only in that share a variant.
        if proof.implies(&self.checks) {
            proof.add_all(&self.short_loops);
        }
        proof
    }

    /// The proof that fits every launch: all checks on, and 64-bit indices.
    pub fn nothing(&self) -> Proof {
        Proof::of(self.program.claims(), [])
    }
}
