//! The IR of one instance: a kernel with its generics, specialised values and block size filled in.
//!
//! A *word* is the bits of one scalar, padded with zeros to a `u64`. A larger value is the list of its scalars' words.
//!
//! Invariants that every stage keeps:
//! - Expressions have no side effects, so the order of statements is the order of evaluation.
//! - Every operation is total. What can fail in Rust has a [`CheckStmt`] before it.
//! - Tuples, structs, `Option`s and slices in variables are split into scalars, arrays and pointers.
//! - No pointer outlives the variable that it points into. [`verify`] checks this, and the scopes of variables and
//!   labels, before each emit.
//! - Each [`CallStmt`] owns a copy of its callee, and variables and labels are numbered across the whole kernel.

mod channel;
mod definition;
mod expr;
mod fold;
mod jump;
mod kernel;
mod memory;
mod messages;
mod native;
mod numbering;
mod operators;
mod passed;
mod reach;
mod shared;
mod stmt;
mod types;
mod uniform;
mod verify;
mod view_flaw;
pub mod walk;

pub use channel::*;
pub use definition::*;
pub use expr::*;
pub use jump::*;
pub use kernel::*;
pub use memory::*;
pub(crate) use messages::*;
pub use native::*;
pub use numbering::*;
pub use operators::*;
pub(crate) use passed::Passed;
pub use reach::*;
pub use shared::*;
pub use stmt::*;
pub use types::*;
pub use uniform::*;
pub use verify::*;
pub(crate) use view_flaw::ViewFlaw;
pub use warpsmith_syntax::{Location, Maths};
