//! The half of the prover that runs at a launch: a flat program over ranges of integers.

mod arithmetic;
mod assembler;
mod bits;
mod program;
mod prune;
mod range;
mod run;

pub use assembler::Assembler;
pub use program::{Carried, ClaimId, LaunchNumber, Op, Program, Reg, Repeat, Trend};
pub use range::{Range, gcd};
