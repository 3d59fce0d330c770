//! Identifies a node of the body, so that one pass can record facts about it for the next.

use syn::{Expr, PatIdent};

/// A node's address, since syn's nodes have no room for a number. The body does not move until its edits are applied.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(usize);

impl Key {
    pub fn of(expr: &Expr) -> Self {
        Self(std::ptr::from_ref(expr).addr())
    }

    pub fn of_pattern(name: &PatIdent) -> Self {
        Self(std::ptr::from_ref(name).addr())
    }
}
