//! Statements: control flow and all side effects.

use super::{BinaryOp, Expr, Location, Native, Scalar, SiteId, VarId};
use smallvec::{SmallVec, smallvec};
use std::sync::Arc;

/// Names a loop, a block or a call, for the jumps inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub usize);

#[derive(Clone, Debug)]
pub enum Stmt {
    /// The statements that follow come from this line.
    Line(Location),
    /// Declares a variable until the end of the enclosing list.
    Let(VarId, Init),
    /// Writes a scalar or a pointer, or copies an array from another place.
    Assign {
        place: Expr,
        value: Expr,
    },
    If {
        condition: Expr,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    For(For),
    /// Repeats until a jump leaves it. A `while` starts with `if !condition { break }`.
    Loop {
        label: Label,
        body: Vec<Stmt>,
    },
    Block {
        label: Label,
        body: Vec<Stmt>,
    },
    Call(CallStmt),
    /// Leaves a loop, a block or a call. It never crosses a call's boundary.
    Break(Label),
    Continue(Label),
    /// Ends the thread. Never inside a call.
    Return,
    Check(CheckStmt),
    /// Calls CUDA C that has an effect, and declares `result`.
    Native {
        native: Arc<Native>,
        arguments: Vec<Expr>,
        result: Option<VarId>,
    },
    /// Appends the site and the words of the scalars to the print buffer.
    Print {
        site: SiteId,
        values: Vec<Expr>,
    },
    /// If this thread holds a deferred fault, reports it and ends the thread.
    StopIfFaulted,
    /// Does nothing, but keeps NVRTC from sending the threads with a fault and those without different ways before here.
    Rejoin,
    /// Ends the thread if a volatile read finds [`Channel::claimed`](super::Channel::claimed) set: the thread that this
    /// one waits for may have faulted. No deferred fault is pending here.
    StopIfAnotherFaulted,
}

#[derive(Clone, Debug)]
pub enum Init {
    /// Assigned before it is read.
    Later,
    /// All zeros, of any type.
    Zero,
    /// A scalar, a pointer, or a copy of an array place.
    Value(Expr),
    /// The elements of an array of scalars.
    List(Vec<Expr>),
}

/// Counts `counter` from `first` by `step` while the comparison `test` of it with `limit` holds. It never wraps around.
#[derive(Clone, Debug)]
pub struct For {
    pub label: Label,
    /// The loop declares the counter, and the body does not assign it.
    pub counter: VarId,
    pub first: Expr,
    /// `Lt` and `Le` count up, `Gt` and `Ge` down.
    pub test: BinaryOp,
    /// The limit has the counter's type. The body changes neither the limit nor the step.
    pub limit: Expr,
    /// The step is above 0, and has any integer type.
    pub step: Expr,
    /// Promises that the step and the value after the last round fit the counter's type.
    pub exact: bool,
    /// Whether one step back from `first` may leave the counter's type. Only a variant sets this.
    pub starts_at_the_edge: bool,
    pub unroll: Unroll,
    pub body: Vec<Stmt>,
}

impl For {
    /// A loop with no body yet, which promises nothing about its counter.
    pub fn new(label: Label, counter: VarId, first: Expr, test: BinaryOp, limit: Expr, step: Expr) -> Self {
        let (unroll, body) = (Unroll::Freely, Vec::new());
        Self { label, counter, first, test, limit, step, exact: false, starts_at_the_edge: false, unroll, body }
    }

    /// How many rounds the loop runs at most, if its bounds and its step are constants.
    pub fn constant_rounds(&self) -> Option<usize> {
        let (first, limit, step) = (self.first.as_int()?, self.limit.as_int()?, self.step.as_int()?);
        let distance = if matches!(self.test, BinaryOp::Lt | BinaryOp::Le) { limit - first } else { first - limit };
        let room = distance - i128::from(matches!(self.test, BinaryOp::Lt | BinaryOp::Gt));
        usize::try_from(if room < 0 { 0 } else { room / step + 1 }).ok()
    }

    /// Whether the counter is an `i16` or an `i32` for which one step back from `first` may overflow.
    pub fn may_lack_room_before(&self) -> bool {
        let counts_up = matches!(self.test, BinaryOp::Lt | BinaryOp::Le);
        let is_never_negative = self.first.as_int().is_some_and(|first| first >= 0);
        matches!(self.first.scalar(), Scalar::I16 | Scalar::I32) && !(counts_up && is_never_negative)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unroll {
    /// As far as NVRTC likes.
    Freely,
    Times(usize),
    /// The loop is a copy that few threads reach, if any, so it is kept small.
    Never,
    Fully,
}

/// One call of a `#[device]` function, with its own copy of the body.
///
/// A call behaves like a block that starts by declaring the parameters. The body may also use the caller's variables,
/// which is how references get in and results get out.
#[derive(Clone, Debug)]
pub struct CallStmt {
    pub name: &'static str,
    pub label: Label,
    /// The parameters, which are scalars and pointers.
    pub parameters: Vec<(VarId, Expr)>,
    /// The variables for the result. The caller declares them, and the body assigns them just before it leaves.
    pub results: Vec<VarId>,
    pub body: Vec<Stmt>,
}

/// A fault, unless `holds` is true.
#[derive(Clone, Debug)]
pub struct CheckStmt {
    pub site: SiteId,
    pub holds: Expr,
    /// The scalars that the message shows. A deferred check shows only integers, and in a variant at most two.
    pub values: Vec<Expr>,
    /// `Some` makes the check deferred: it declares this `bool` variable with the value of `holds`, and a thread that
    /// fails keeps its first fault and goes on. With `None`, a thread that fails reports its first fault and ends at
    /// once.
    pub passed: Option<VarId>,
}

impl Stmt {
    /// The lists of statements directly inside this one.
    pub fn bodies(&self) -> SmallVec<[&Vec<Stmt>; 2]> {
        match self {
            Self::If { then, otherwise, .. } => smallvec![then, otherwise],
            Self::For(For { body, .. }) | Self::Call(CallStmt { body, .. }) => smallvec![body],
            Self::Loop { body, .. } | Self::Block { body, .. } => smallvec![body],
            _ => smallvec![],
        }
    }

    pub fn bodies_mut(&mut self) -> SmallVec<[&mut Vec<Stmt>; 2]> {
        match self {
            Self::If { then, otherwise, .. } => smallvec![then, otherwise],
            Self::For(For { body, .. }) | Self::Call(CallStmt { body, .. }) => smallvec![body],
            Self::Loop { body, .. } | Self::Block { body, .. } => smallvec![body],
            _ => smallvec![],
        }
    }

    /// The expressions directly in this statement, places included.
    pub fn expressions(&self) -> SmallVec<[&Expr; 3]> {
        match self {
            Self::Let(_, Init::Value(value)) | Self::If { condition: value, .. } => smallvec![value],
            Self::Let(_, Init::List(values)) | Self::Print { values, .. } => values.iter().collect(),
            Self::Native { arguments, .. } => arguments.iter().collect(),
            Self::Assign { place, value } => smallvec![place, value],
            Self::For(For { first, limit, step, .. }) => smallvec![first, limit, step],
            Self::Call(call) => call.parameters.iter().map(|(_, value)| value).collect(),
            Self::Check(check) => [&check.holds].into_iter().chain(&check.values).collect(),
            _ => smallvec![],
        }
    }

    pub fn expressions_mut(&mut self) -> SmallVec<[&mut Expr; 3]> {
        match self {
            Self::Let(_, Init::Value(value)) | Self::If { condition: value, .. } => smallvec![value],
            Self::Let(_, Init::List(values)) | Self::Print { values, .. } => values.iter_mut().collect(),
            Self::Native { arguments, .. } => arguments.iter_mut().collect(),
            Self::Assign { place, value } => smallvec![place, value],
            Self::For(For { first, limit, step, .. }) => smallvec![first, limit, step],
            Self::Call(call) => call.parameters.iter_mut().map(|(_, value)| value).collect(),
            Self::Check(check) => [&mut check.holds].into_iter().chain(&mut check.values).collect(),
            _ => smallvec![],
        }
    }

    /// The label of a loop, a block or a call.
    pub fn label(&self) -> Option<Label> {
        match self {
            Self::For(For { label, .. }) | Self::Call(CallStmt { label, .. }) => Some(*label),
            Self::Loop { label, .. } | Self::Block { label, .. } => Some(*label),
            _ => None,
        }
    }

    pub fn is_loop(&self) -> bool {
        matches!(self, Self::For(_) | Self::Loop { .. })
    }

    /// The variable that this statement declares for the rest of its list.
    pub fn declared(&self) -> Option<VarId> {
        match self {
            Self::Let(var, _) => Some(*var),
            Self::Native { result: var, .. } | Self::Check(CheckStmt { passed: var, .. }) => *var,
            _ => None,
        }
    }

    /// The variables that this statement declares for its own body.
    pub fn declared_inside(&self) -> Vec<VarId> {
        match self {
            Self::For(counted) => vec![counted.counter],
            Self::Call(call) => call.parameters.iter().map(|(var, _)| *var).collect(),
            _ => vec![],
        }
    }

    /// The whole variables that this statement initialises or assigns, each with its new value.
    pub fn assignments(&self) -> Vec<(VarId, &Expr)> {
        match self {
            Self::Let(var, Init::Value(value)) => vec![(*var, value)],
            Self::Assign { place, value } => Vec::from_iter(place.as_var().map(|var| (var, value))),
            Self::Call(call) => call.parameters.iter().map(|(var, value)| (*var, value)).collect(),
            _ => vec![],
        }
    }

    /// Whether `test` holds for this statement or one inside it.
    pub fn any(&self, test: &mut impl FnMut(&Stmt) -> bool) -> bool {
        test(self) || self.bodies().into_iter().flatten().any(|inner| inner.any(test))
    }
}
