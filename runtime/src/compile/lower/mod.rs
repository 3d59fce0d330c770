//! From a function's syntax and rustc's types to the typed tree of one instance.
//!
//! Lowering walks the syntax once, in Rust's order of evaluation. It emits a statement for each side effect, and gives
//! each expression a [`Value`]: a pure expression for each scalar in it. Constants fold on the way, which is what makes
//! sizes known. Closures, iterators and most references exist only here, and leave no trace in the tree.

mod assignment;
mod branches;
mod builder;
mod calls;
mod captures;
mod closures;
mod coercions;
mod compare;
mod constants;
mod control;
mod entry;
mod expr;
mod iterators;
mod join;
mod leaves;
mod limits;
mod memory;
mod methods;
mod needs;
mod operators;
mod ownership;
mod patterns;
mod places;
mod reports;
mod stages;
mod storage;
mod temporaries;
mod uses;
mod value;

use super::input::{Description, Frames, Hole, Ty};
use super::ir::{Expr, Kernel, Label, Location};
use super::placement::Arrays;
use rustc_hash::FxHashMap;
use std::any::TypeId;
use std::collections::HashMap;
use value::Value;
use warpsmith_syntax::{HoleId, LocalId};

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
pub fn lower(describe: fn(), bindings: &[Binding], block: [u32; 3]) -> Result<(Kernel, Frames), Refusal> {
    crate::large_stack::run(|| {
        let (kernel, frames) = Frames::of_lowering(|| entry::kernel(describe, bindings, block));
        let at = calls::described(describe).function.at;
        let frames = frames.map_err(|message| Refusal { at, message, is_limit: true })?;
        Ok((kernel?, frames))
    })
}

/// Why an expression gives no value.
#[derive(Clone)]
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
    scopes: ownership::Scopes,
    extended: temporaries::Extended,
    arrays: Arrays,
    /// The position of each shared declaration among those of `arrays`, by its instance and its hole.
    shared: HashMap<(Instance, HoleId), usize>,
    freedoms: assignment::Freedoms,
    budget: limits::Budget,
    dynamic: Vec<Value>,
    loans: places::Loans,
    /// The atomics whose pointer's type does not tell which memory it points into, each with that pointer.
    atomics_on_any: Vec<(Location, Expr)>,
    /// What is being lowered.
    at: Location,
}

/// A function, its generics and its specialised values.
type Instance = (TypeId, Vec<u64>);

/// One call of a function or a closure.
struct Frame {
    description: &'static Description,
    instance: Instance,
    locals: FxHashMap<LocalId, Local>,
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
    fn new(description: &'static Description, instance: Instance, exit: Option<Exit>) -> Self {
        Self { description, instance, locals: FxHashMap::default(), targets: Vec::new(), exit }
    }
}

impl Lowering {
    fn refuse<T>(&self, message: impl Into<String>) -> Flow<T> {
        Err(Stop::Refused(Refusal { at: self.at, message: message.into(), is_limit: false }))
    }

    fn refuse_past_limit<T>(&self, message: impl Into<String>) -> Flow<T> {
        Err(Stop::Refused(Refusal { at: self.at, message: message.into(), is_limit: true }))
    }

    fn hole(&self, hole: HoleId) -> &'static Hole {
        &self.frame.description.holes[hole.0]
    }

    fn type_in(&self, hole: HoleId) -> &'static Ty {
        let Hole::Type(ty) = self.hole(hole) else { unreachable!("the macro asked for a type") };
        ty
    }
}
