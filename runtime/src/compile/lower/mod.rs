//! From a function's syntax and rustc's types to the IR of one instance.
//!
//! Lowering walks the syntax once, in Rust's order of evaluation. It emits a statement for each side effect, and gives
//! each expression a [`Value`]: a pure expression for each scalar in it. Constants fold on the way, which is what makes
//! sizes known. Closures, iterators and most references exist only while lowering, and leave no trace in the IR.
//!
//! Lowering has three layers, and each knows only the layers below:
//! - [`Lowering`] walks the syntax. Its [`Frame`] holds the variables and the holes of the current call.
//! - [`MemoryModel`] reads, writes, borrows and moves [`Value`]s as Rust does. It never evaluates syntax.
//! - [`Builder`](builder::Builder) writes the statements, variables and checks of the IR. It knows no `Value`.

mod arrays;
mod branches;
mod builder;
mod calls;
mod captures;
mod closures;
mod compare;
mod composites;
mod control;
mod destructuring;
mod entry;
mod expr;
mod frame;
mod iterators;
mod leaves;
mod memory;
mod methods;
mod needs;
mod nesting;
mod operands;
mod operators;
mod patterns;
mod places;
mod reports;
mod stages;
mod standard_traits;
mod syntax_id;
mod temporaries;
mod tiles;
mod trials;
mod uses;
mod value;
mod variants;

use super::input::Frames;
use super::ir::{Expr, Kernel, Location};
use super::planner::SharedPlan;
use super::sizing::LaunchSizes;
use frame::Frame;
use memory::MemoryModel;
use value::Value;

pub use methods::is_built_in;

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
    /// Whether the code is right, but takes more memory than a GPU allows.
    pub is_limit: bool,
}

/// What makes one instance of a kernel differ from another, beside its generics.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Choices {
    pub block: [u32; 3],
    pub min_blocks: Option<u32>,
    /// One binding for each argument.
    pub bindings: Vec<Binding>,
    /// The room for each local `dynamic_array`, as [`sizing::resolve`](super::sizing::resolve) takes it.
    pub capacities: Vec<usize>,
    pub may_overlay: bool,
    /// Whether `sm_90` runs the code for tiles that the other cards do.
    pub portable_tiles: bool,
}

/// An instance, with what a launch needs to give it memory.
pub struct Lowered {
    pub kernel: Kernel,
    pub sizes: LaunchSizes,
    pub shared: SharedPlan,
}

/// Lowers a kernel. Calling `describe` makes the kernel describe itself.
pub fn lower(describe: fn(), choices: &Choices) -> Result<(Lowered, Frames), Refusal> {
    crate::large_stack::run_lowering(|| {
        let (kernel, frames) = Frames::of_lowering(|| entry::kernel(describe, choices));
        let at = calls::described(describe).function.at;
        let frames = frames.map_err(|message| Refusal { at, message, is_limit: true })?;
        Ok((kernel?, frames))
    })
}

/// Why an expression gives no value.
#[derive(Clone)]
enum Stop {
    /// The expression jumps away, or always faults.
    Diverged,
    Refused(Refusal),
}

type Flow<T = Value> = Result<T, Stop>;

/// The walk over the syntax. Whatever needs no syntax belongs to [`MemoryModel`], or to the builder inside it.
struct Lowering {
    memory: MemoryModel,
    frame: Frame,
    callers: frame::Callers,
    /// Where each function that is being lowered was called, outermost first.
    calls: Vec<Location>,
    extended: temporaries::Extended,
    /// The kernel's `shared::dynamic` arrays, in order of declaration.
    dynamic: Vec<Value>,
    /// The atomics whose pointer's type does not tell which memory it points into, each with that pointer.
    atomics_on_any: Vec<(Location, Expr)>,
    /// The casts that test an address while the kernel runs, each with that address.
    tested_casts: Vec<(Location, Expr)>,
    tiles: tiles::TileState,
}

impl Lowering {
    fn refuse<T>(&self, message: impl Into<String>) -> Flow<T> {
        self.memory.refuse(message)
    }
}
