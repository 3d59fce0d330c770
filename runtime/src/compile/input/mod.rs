//! What lowering reads: the syntax of a function, and the types, values and callees that rustc filled in.

mod callee;
mod description;
mod frames;
mod holes;
mod specimens;
mod ty;

pub use callee::*;
pub use description::*;
pub(crate) use frames::Frames;
pub use holes::*;
pub(crate) use specimens::{Fields, Trial};
pub use ty::*;
