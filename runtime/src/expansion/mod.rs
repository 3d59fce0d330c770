//! What only the output of the macros names.

mod accesses;
mod aliases;
pub mod as_written;
mod checks;
mod counterparts;
mod field_by_field;
mod folding;
mod foreign;
mod frame;
mod functions;
mod holes;
pub mod inherent;
mod items;
mod lookup;
mod num_traits;
mod operators;
mod probe;
mod standard_traits;
mod support;

pub use crate::compile::lower::is_built_in;
pub use accesses::*;
pub use aliases::*;
pub use checks::*;
pub use counterparts::counterpart_imports;
pub use field_by_field::*;
pub use folding::*;
pub use foreign::*;
pub use functions::as_closure;
pub use holes::*;
pub use items::*;
pub use lookup::*;
pub use num_traits::*;
pub use operators::*;
pub use probe::*;
pub use standard_traits::*;
pub use support::*;
