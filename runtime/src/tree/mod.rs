//! What the macros hand over: the syntax of a function, and the types and values that rustc filled in.

pub mod as_written;
mod call;
mod checks;
mod core_types;
mod described;
mod description;
mod folding;
mod foreign;
mod frames;
mod holes;
mod layout;
mod probe;
mod reader;
mod support;
pub(crate) mod syntax;
mod views;

pub use call::*;
pub use checks::*;
pub use described::*;
pub use description::*;
pub use folding::*;
pub use foreign::*;
pub(crate) use frames::Frames;
pub use holes::*;
pub use layout::*;
pub use probe::*;
pub use support::*;
