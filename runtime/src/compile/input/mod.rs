//! What lowering reads: the syntax of a function, and the types, values and callees that rustc filled in.

mod description;
mod frames;
mod reader;
pub mod syntax;

pub use description::*;
pub(crate) use frames::Frames;
