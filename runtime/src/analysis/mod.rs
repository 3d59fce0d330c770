//! What can be known about an instance before it runs: its memory, and the checks that a launch cannot fail.

mod faults;
mod memory;
mod proof;
mod walk;

pub use memory::{MemoryUse, memory_use};
pub use proof::Proof;

use crate::ir::{Kernel, Location, Stmt};

/// What a launch knows.
#[derive(Clone, Copy, Debug)]
pub struct Facts<'a> {
    pub grid: [u32; 3],
    /// The little-endian bytes of each of [`Kernel::parameters`]; none for a pointer.
    pub parameters: &'a [&'a [u8]],
}

/// A check that still runs.
#[derive(Clone, Debug)]
pub struct CheckLeft {
    pub at: Location,
    pub subject: String,
    pub why: String,
}

/// The analysis of one instance, prepared for many launches.
#[derive(Debug)]
pub struct Prover;

impl Prover {
    pub fn new(_kernel: &Kernel) -> Self {
        Self
    }

    /// Whether a proof can depend on this parameter.
    pub fn reads(&self, _parameter: usize) -> bool {
        false
    }

    pub fn prove(&self, _facts: &Facts) -> Proof {
        self.nothing()
    }

    /// The proof that fits every launch: all checks on, and 64-bit indices.
    pub fn nothing(&self) -> Proof {
        Proof::default()
    }
}

/// The variant of `kernel` for the launches whose proofs imply `proof`.
pub fn apply(kernel: &Kernel, _proof: &Proof) -> Kernel {
    let mut variant = kernel.clone();
    faults::place(&mut variant, &|_| false);
    variant
}

/// The checks in the variant for `proof`, each with the reason why this launch needs it.
pub fn checks_left(kernel: &Kernel, _prover: &Prover, _facts: &Facts, _proof: &Proof) -> Vec<CheckLeft> {
    let mut left = Vec::new();
    walk::statements(&kernel.body, &mut |stmt| {
        if let Stmt::Check(check) = stmt {
            let site = &kernel.sites[check.site.0];
            left.push(CheckLeft { at: site.at, subject: site.subject.clone(), why: "it is not proved".into() });
        }
    });
    left
}
