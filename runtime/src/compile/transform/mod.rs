//! Rewrites an instance into the variant for a proof: [`narrow`] uses the claims that hold, and [`faults`] handles the
//! checks that are left.

mod faults;
mod long_loops;
mod look_ahead;
mod narrow;
#[cfg(test)]
mod tests;

use super::ir::Kernel;
use super::prove::Proof;
use super::prove::survey::{Claim, Claims, survey};

/// The variant of `kernel` for `proof`. It is right for any launch for which at least those claims hold.
pub fn apply(kernel: &Kernel, proof: &Proof) -> Kernel {
    variant(kernel, &survey(kernel).1, proof)
}

fn variant(kernel: &Kernel, claims: &Claims, proof: &Proof) -> Kernel {
    let holds = |claim| claims.holds(claim, proof);
    let mut variant = narrow::variant(kernel, &holds);
    faults::place(&mut variant, &|label| holds(Claim::Short(label)));
    variant
}
