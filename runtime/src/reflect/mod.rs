//! What the types of device code tell of themselves: their layouts, their values as words, and which function a call calls.

mod call;
mod core_types;
mod described;
mod layout;

pub use call::*;
pub use described::*;
pub use layout::*;
