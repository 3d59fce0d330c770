//! What a call in device code calls.

use super::RustType;
use crate::compile::ir::{Expr, Native};

#[derive(Clone)]
pub enum Callee {
    /// Calling this makes the function describe itself.
    Device(fn()),
    Builtin(Builtin),
}

/// How a built-in is lowered. Each is given the block size.
#[derive(Clone)]
pub enum Builtin {
    /// The scalars of the result, from the scalars of the arguments.
    Computed(RustType, fn([u32; 3], &[Expr]) -> Vec<Expr>),
    /// CUDA C that takes the scalars of the arguments.
    Native(fn([u32; 3]) -> Native),
    /// The same for a slice's method, whose index is checked first: it takes a pointer to the element.
    OnElement(fn([u32; 3]) -> Native),
}
