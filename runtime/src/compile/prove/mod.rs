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

pub use explain::{CheckLeft, all_checks, checks_left};
pub use proof::Proof;

use super::ir::Kernel;
use numeric::ClaimId;
use survey::{Claim, survey};

/// The numbers of one launch, from which the prover decides its claims.
#[derive(Clone, Copy, Debug)]
pub struct Facts<'a> {
    pub grid: [u32; 3],
    /// The little-endian bytes of each of [`Kernel::parameters`]. For a pointer, one byte: its address modulo 16.
    pub parameters: &'a [&'a [u8]],
}

/// The prover's work on one instance, prepared for many launches.
#[derive(Debug)]
pub struct Prover {
    program: numeric::Program,
    everything: Proof,
    checks: Proof,
    after_faults: Proof,
    merges: Option<ClaimId>,
}

impl Prover {
    pub fn new(kernel: &Kernel) -> Self {
        let (program, claims) = survey(kernel);
        let count = program.claims();
        Self {
            program,
            everything: Proof::of(count, (0..count).map(ClaimId)),
            checks: Proof::of(count, claims.questions.iter().map(|question| question.id)),
            after_faults: Proof::of(count, claims.after_faults()),
            merges: claims.ids_of(Claim::Merges).next(),
        }
    }

    /// Whether a proof can depend on this parameter.
    pub fn reads(&self, parameter: usize) -> bool {
        self.program.reads(parameter)
    }

    pub fn prove(&self, facts: &Facts) -> Proof {
        let mut proof = self.everything.clone();
        self.program.run(facts, &mut |id, _| proof.remove(id));
        // If no check is left, no thread faults. The claims for such threads then count as holding, so that launches
        // which differ only in those share a variant.
        if proof.implies(&self.checks) {
            proof.add_all(&self.after_faults);
        } else if let Some(merges) = self.merges {
            proof.remove(merges);
        }
        proof
    }
}
