//! From a function's syntax and rustc's types to the typed tree of one instance.

use crate::ir::{Kernel, Location};

/// What an instance knows of one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    RunTime,
    /// The word of a `#[specialize]` argument.
    Specialized(u64),
    /// The length of a `#[constant]` argument.
    ConstantLen(usize),
}

/// A mistake that rustc could not see.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub at: Location,
    pub message: String,
}

/// Lowers the kernel that `describe` describes, with one binding for each argument.
pub fn lower(_describe: fn(), _bindings: &[Binding], _block: [u32; 3]) -> Result<Kernel, Refusal> {
    let at = Location { file: file!(), line: line!(), column: column!() };
    Err(Refusal { at, message: "lowering is not written yet".into() })
}
