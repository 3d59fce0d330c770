//! Gives each array and each borrowed variable memory that lasts as long as it is used.
//!
//! A *run* is one execution of a declaration. Lowering writes as if each run made new memory, which lives while
//! anything points into it. A C variable is one piece of memory that ends with its braces. Two passes close that gap:
//! - [`slots`] works out how many runs of a declaration can be owned at once, and which *slot*, or C array, each gets.
//! - [`hoist`] moves each variable out to the scope of the outermost pointer into it.

mod hoist;
mod pools;
mod rewrite;
mod slots;

use super::ir::{Kernel, Location, SharedLength, VarId};
use rustc_hash::FxHashSet;

/// What lowering tells of the local and shared arrays that it declared.
#[derive(Default)]
pub struct Arrays {
    /// The declarations, in the order in which lowering first reached them.
    pub declarations: Vec<ArrayDeclaration>,
    /// The pointers that stand for Rust's owners. Each holds the address of the array that it owns, or null.
    pub owners: FxHashSet<VarId>,
}

/// A `local::array(..)` or a `shared::array(..)`, or a `dynamic_array(..)` with one shape.
pub struct ArrayDeclaration {
    pub at: Location,
    /// The length, if the array is a shared one.
    pub shared: Option<SharedLength>,
    /// The variable of each `Let` that runs this declaration. A shared array has one `Let` for each call of its
    /// function.
    pub runs: Vec<VarId>,
}

/// Why some memory cannot be placed.
pub struct Conflict {
    pub at: Location,
    pub message: String,
}

/// Places all memory of `kernel`, and adds the slots of shared arrays to [`Kernel::shared`].
pub fn place(kernel: &mut Kernel, arrays: &Arrays) -> Result<(), Conflict> {
    let choices = slots::choose(kernel, arrays)?;
    rewrite::use_slots(kernel, arrays, &choices)?;
    hoist::hoist(kernel);
    Ok(())
}
