//! Whether a value is constant, and if not, why.

use super::sizes::doubts::Doubt;
use crate::errors::snippet;
use crate::key::Key;
use crate::types;
use proc_macro2::Ident;
use std::rc::Rc;
use syn::{Expr, Type};
use syntax::LocalId;

#[derive(Clone)]
pub enum Constness<'a> {
    Constant(Constant),
    RunTime(Rc<Origin<'a>>),
}

/// A value is constant provided that all its `calls` call `const fn`s, and rustc finds none of its `doubts` true.
#[derive(Clone)]
pub struct Constant {
    pub evaluator: Evaluator,
    pub calls: Vec<Key>,
    /// The calls of number methods that may be calls of a user's `const fn` instead.
    pub methods: Vec<Key>,
    pub doubts: Vec<Rc<Doubt>>,
    /// The variables whose lengths went into the value.
    pub arrays: Vec<LocalId>,
}

/// Who can evaluate a constant. Each later one can do all that the earlier ones can.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evaluator {
    /// A `const` item can repeat the expression.
    Item,
    /// The value may be an argument of a `const fn`, in a block that repeats the `let`s which the value uses.
    ConstBlock,
    Lowering,
}

/// Where a run-time value comes from.
pub enum Origin<'a> {
    Parameter(&'a Ident, &'a Type),
    Mutable(&'a Ident),
    /// The length of this array or slice, which is assigned or swapped.
    Replaced(&'a Ident),
    /// A name that a `let` gave to an expression.
    Let(&'a Ident, &'a Expr, Rc<Origin<'a>>),
    /// A name that another kind of pattern binds, and what kind that is.
    Bound(&'a Ident, &'static str),
    Expr(&'a Expr),
    /// A call whose arguments lowering can evaluate but rustc cannot, so that even a `const fn` gives no constant.
    Call(&'a Expr),
    /// A value without a name so far. The pattern that names the value turns this into `Bound`.
    Pattern(&'static str),
}

impl Constant {
    pub const fn by(evaluator: Evaluator) -> Self {
        Self { evaluator, calls: Vec::new(), methods: Vec::new(), doubts: Vec::new(), arrays: Vec::new() }
    }
}

fn add_missing<T: Clone>(known: &mut Vec<T>, more: &[T], is_same: fn(&T, &T) -> bool) {
    let count = known.len();
    for item in more {
        if !known[..count].iter().any(|other| is_same(item, other)) {
            known.push(item.clone());
        }
    }
}

impl Constness<'_> {
    pub const FOLDED: Self = Self::Constant(Constant::by(Evaluator::Lowering));

    pub fn and(self, other: &Self) -> Self {
        match (self, other) {
            (Self::Constant(mut both), Self::Constant(other)) => {
                both.evaluator = both.evaluator.max(other.evaluator);
                add_missing(&mut both.calls, &other.calls, Key::eq);
                add_missing(&mut both.methods, &other.methods, Key::eq);
                add_missing(&mut both.doubts, &other.doubts, Rc::ptr_eq);
                add_missing(&mut both.arrays, &other.arrays, LocalId::eq);
                Self::Constant(both)
            }
            (Self::RunTime(origin), _) => Self::RunTime(origin),
            (_, other) => other.clone(),
        }
    }

    /// Makes a constant one that no evaluator before `evaluator` can evaluate.
    pub fn needing(self, evaluator: Evaluator) -> Self {
        self.and(&Self::Constant(Constant::by(evaluator)))
    }

    /// Makes the value constant only if rustc clears `doubt`.
    pub fn doubted(self, doubt: Rc<Doubt>) -> Self {
        self.and(&Self::Constant(Constant { doubts: vec![doubt], ..Constant::by(Evaluator::Item) }))
    }

    pub fn doubts(&self) -> &[Rc<Doubt>] {
        if let Self::Constant(constant) = self { &constant.doubts } else { &[] }
    }

    /// Whether the cause is the length of an assigned array. That cause tells the user more than any expression around
    /// it.
    pub fn is_replaced_length(&self) -> bool {
        matches!(self, Self::RunTime(origin) if matches!(origin.first_cause(), Origin::Replaced(_)))
    }

    pub fn is_rust_constant(&self) -> bool {
        matches!(self, Self::Constant(Constant { evaluator: Evaluator::Item, .. }))
    }

    /// Whether the value is constant without assuming that any further callee is a `const fn`.
    pub fn is_settled_constant(&self) -> bool {
        matches!(self, Self::Constant(constant) if constant.calls.is_empty())
    }
}

impl Origin<'_> {
    /// Ends the sentence "the size must be a constant, but ...".
    pub fn explanation(&self) -> String {
        const LATE: &str = "known only when the kernel runs";
        match self {
            Self::Parameter(name, _) => format!("`{name}` is a parameter, {LATE}"),
            Self::Mutable(name) => format!("`{name}` is `mut`, so it can change while the kernel runs"),
            Self::Replaced(name) => format!("`{name}` is assigned or swapped, so its length can change"),
            Self::Bound(name, kind) => format!("`{name}` is {kind}, {LATE}"),
            Self::Pattern(kind) => format!("this is {kind}, {LATE}"),
            Self::Expr(expr) => format!("`{}` is {LATE}", snippet(expr)),
            Self::Call(call) => {
                format!(
                    "`{}` is not: a `const fn` counts only with literals, `const`s, const generics and `let`s of them",
                    snippet(call)
                )
            }
            Self::Let(name, value, _) => match self.first_cause() {
                Self::Expr(cause) if snippet(cause) == snippet(value) => {
                    format!("`{name}` comes from `{}`, {LATE}", snippet(value))
                }
                cause => format!("`{name}` comes from `{}`, and {}", snippet(value), cause.explanation()),
            },
        }
    }

    pub fn first_cause(&self) -> &Self {
        if let Self::Let(_, _, cause) = self { cause.first_cause() } else { self }
    }

    /// The parameter to mark `#[specialize]`, as it would be declared, and whether the function has that parameter
    /// already.
    pub fn parameter_to_specialize(&self) -> (String, bool) {
        match (self.first_cause(), self) {
            (Self::Parameter(name, ty), _) if types::as_ident(ty).is_some_and(types::is_primitive) => {
                (format!("{name}: {}", snippet(ty)), true)
            }
            (_, Self::Let(name, ..) | Self::Mutable(name)) => (format!("{name}: usize"), false),
            _ => ("len: usize".into(), false),
        }
    }
}
