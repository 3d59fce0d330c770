//! What the types of device code tell of themselves: their layouts, their values as words, and which function a call calls.

mod blanks;
mod call;
mod core_types;
mod described;
mod layout;
mod uses;

pub use blanks::*;
pub use call::*;
pub use described::*;
pub use layout::*;
pub use uses::Use;
