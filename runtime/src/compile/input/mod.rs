//! What lowering reads: the syntax of a function, and the types, values and callees that rustc filled in.

mod callee;
mod description;
mod device_type;
mod frames;
mod holes;
mod rust_type;
mod specimens;

pub use callee::*;
pub use description::*;
pub use device_type::*;
pub(crate) use frames::Frames;
pub use holes::*;
pub use rust_type::*;
pub(crate) use specimens::{Fields, Trial};
