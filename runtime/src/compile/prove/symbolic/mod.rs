//! The half of the prover that runs once: reasoning about values, which leaves the numbers to a launch.
//!
//! A question about a value is answered with a register, and with the steps that will fill that register at a launch.

mod derive;
mod elimination;
mod knowledge;
mod polynomial;
mod recurrence;
mod relations;
mod suppose;
mod values;

pub use knowledge::{Assumed, Knowledge, Mark};
pub use recurrence::Recurrence;
pub use values::{ChoiceArm, Definition, Dependence, Key, ValueId};
