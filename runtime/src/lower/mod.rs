//! From a function's syntax and rustc's types to the typed tree of one instance.
//!
//! Lowering walks the syntax once, in Rust's order of evaluation. It emits a statement for each side effect, and gives
//! each expression a [`Value`]: a pure expression for each scalar in it. Constants fold on the way, which is what makes
//! sizes known. Closures, iterators and most references exist only here, and leave no trace in the tree.

mod builder;
mod calls;
mod closures;
mod compare;
mod constants;
mod control;
mod entry;
mod expr;
mod iterators;
mod join;
mod memory;
mod methods;
mod operators;
mod patterns;
mod places;
mod reports;
mod stages;
mod storage;
mod value;

use crate::ir::{Kernel, Label, Location, VarId};
use crate::tree::{Description, Hole, Ty};
use std::any::TypeId;
use std::collections::HashMap;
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

/// Lowers the kernel that `describe` describes, with one binding for each argument.
pub fn lower(describe: fn(), bindings: &[Binding], block: [u32; 3]) -> Result<Kernel, Refusal> {
    // The walk recurses as deep as the code nests, through all its calls, and the caller's stack may be small.
    const STACK_BYTES: usize = 256 << 20;
    let work = || entry::kernel(describe, bindings, block);
    std::thread::scope(|scope| match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => work(),
    })
}

/// Why an expression gives no value.
enum Stop {
    /// It jumps away, or faults.
    Diverged,
    Refused(Refusal),
}

type Flow<T = Value> = Result<T, Stop>;

struct Lowering {
    kernel: Kernel,
    builder: builder::Builder,
    frame: Frame,
    /// The functions that are being lowered, outermost first.
    callers: Vec<&'static Description>,
    joins: Vec<join::Join>,
    /// Static shared arrays, by instance and declaration.
    shared: HashMap<(Instance, usize), VarId>,
    dynamic: Vec<Value>,
    loans: places::Loans,
    /// Whether a pointer to local memory became one that could point anywhere, and where an atomic uses such a one.
    local_became_any: bool,
    atomic_on_any: Option<Location>,
    /// What is being lowered.
    at: Location,
}

/// A function, its generics and its specialised values.
type Instance = (TypeId, Vec<u64>);

/// One call of a function or a closure.
#[derive(Clone)]
struct Frame {
    description: &'static Description,
    instance: Instance,
    locals: Vec<Option<Local>>,
    /// The loops and labelled blocks around this point.
    targets: Vec<Exit>,
    /// Where `return` goes, unless it ends the thread.
    exit: Option<Exit>,
}

#[derive(Clone)]
enum Local {
    Bound(Value),
    /// Declared without a value. Its first assignment gives it a type.
    Late(join::JoinId),
}

#[derive(Clone, Copy)]
struct Exit {
    label: Label,
    join: join::JoinId,
}

impl Frame {
    fn new(description: &'static Description, specialized: Vec<u64>, exit: Option<Exit>) -> Self {
        let locals = vec![None; description.function.local_count];
        Self { description, instance: (description.id, specialized), locals, targets: Vec::new(), exit }
    }
}

impl Lowering {
    fn refuse<T>(&self, message: impl Into<String>) -> Flow<T> {
        Err(Stop::Refused(Refusal { at: self.at, message: message.into(), is_limit: false }))
    }

    fn refuse_past_limit<T>(&self, message: impl Into<String>) -> Flow<T> {
        Err(Stop::Refused(Refusal { at: self.at, message: message.into(), is_limit: true }))
    }

    fn hole(&self, hole: usize) -> &'static Hole {
        &self.frame.description.holes[hole]
    }

    fn type_in(&self, hole: usize) -> &'static Ty {
        let Hole::Type(ty) = self.hole(hole) else { unreachable!("the macro asked for a type") };
        ty
    }
}
