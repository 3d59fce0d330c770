//! Random whole kernels, of the kinds that a launch makes faster: elementwise ones, and ones that index by data.
//!
//! Each runs with slices at odd offsets, one element short, or holding one wrong index, and must leave the memory that
//! plain Rust leaves, or fault in a thread and with a message that plain Rust gives.

pub mod arguments;
pub mod compare;
mod elementwise;
mod generate;
mod irregular;

pub use generate::{batch, program};
