//! What the macros hand over: the syntax of a function, and the types and values that rustc filled in.

mod call;
mod described;

pub use call::*;
pub use described::*;
