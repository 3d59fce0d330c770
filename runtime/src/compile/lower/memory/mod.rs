//! Rust's variables, references and owners, in terms of the IR's scalars, arrays and pointers.
//!
//! Everything here works on [`Value`](super::value::Value)s that are lowered already, and never evaluates syntax.

mod arrays;
mod assignment;
mod closures;
mod coercions;
mod constants;
mod freedoms;
mod groups;
mod indexing;
mod joins;
mod natives;
mod ownership;
mod reading;
mod references;
mod storage;
mod views;
mod words;

pub use arrays::ownerless_array;
pub use closures::{Capture, Closure, PartPath, part_at, part_of};
pub use freedoms::{Freedoms, Holder, Home};
pub use groups::picked;
pub use joins::{Exit, JoinId};
pub use ownership::{ScopeId, owners_in};
pub use reading::{NO_WHOLE_SLICES, elements};
pub use references::LoanTime;
pub use storage::Held;
pub use views::{Strided, flaw_message};

use super::Flow;
use super::builder::Builder;

pub struct MemoryModel {
    pub builder: Builder,
    pub scopes: ownership::Scopes,
    pub loans: references::Loans,
    pub freedoms: Freedoms,
    pub declared: arrays::DeclaredArrays,
    joins: Vec<joins::Join>,
}

impl MemoryModel {
    pub fn new(builder: Builder, freedoms: Freedoms) -> Self {
        let (scopes, loans, declared, joins) = Default::default();
        Self { builder, scopes, loans, freedoms, declared, joins }
    }

    pub fn refuse<T>(&self, message: impl Into<String>) -> Flow<T> {
        self.builder.refuse(message)
    }
}
