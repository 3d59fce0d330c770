//! What the types of device code tell of themselves: their layouts and their values as words. The type of a call's
//! result tells the callee.

mod blanks;
mod call;
mod casts;
mod core_types;
mod described;
mod device_types;
mod layout;
mod uses;

pub use blanks::*;
pub use call::*;
pub(crate) use casts::cast_len;
pub use described::*;
pub use device_types::*;
pub use layout::*;
pub use uses::Use;
