//! What the macro can tell of a value without types. Above all, whether it is constant, and if not, why.

use crate::edit::Key;
use crate::errors::snippet;
use crate::signature::{Parameter, Passing};
use crate::types;
use proc_macro2::Ident;
use std::rc::Rc;
use syn::{Expr, Type};

#[derive(Clone)]
pub struct Facts<'a> {
    pub constness: Constness<'a>,
    /// It surely holds none of the user's structs, so that its operators need no probes.
    pub plain: bool,
    /// It is an iterator, or a closure that gives one.
    pub iterator: bool,
    /// It may be or hold a reference into memory that threads share.
    pub lends: bool,
    /// It surely lies in the thread's own memory, so that the simulator need not track it.
    pub private: bool,
    /// Its `len()` and `shape()` are constants.
    pub sized: bool,
    pub in_constant_memory: bool,
    /// It is a local or shared array of numbers with several dimensions, so that `a[i][j]` is a mistake.
    pub takes_index_list: bool,
}

#[derive(Clone)]
pub enum Constness<'a> {
    /// Constant, if `calls` are of `const fn`s. With `rust` rustc can evaluate it; without, only lowering can.
    Constant {
        rust: bool,
        calls: Vec<Key>,
    },
    RunTime(Rc<Origin<'a>>),
}

/// Where a run-time value comes from.
pub enum Origin<'a> {
    Parameter(&'a Ident, &'a Type),
    Mutable(&'a Ident),
    /// A name that a `let` gave to an expression.
    Let(&'a Ident, &'a Expr, Rc<Origin<'a>>),
    /// A name that another kind of pattern binds, and what kind that is.
    Bound(&'a Ident, &'static str),
    Expr(&'a Expr),
    /// A call whose arguments are constant, but not to rustc.
    Call(&'a Expr),
    /// Not yet named: the pattern that binds it makes it `Bound`.
    Pattern(&'static str),
}

impl<'a> Facts<'a> {
    pub fn new(constness: Constness<'a>, plain: bool) -> Self {
        Self {
            constness,
            plain,
            iterator: false,
            lends: false,
            private: false,
            sized: false,
            in_constant_memory: false,
            takes_index_list: false,
        }
    }

    pub fn rust_constant(plain: bool) -> Self {
        Self::new(Constness::Constant { rust: true, calls: Vec::new() }, plain)
    }

    pub fn run_time(origin: Origin<'a>, plain: bool) -> Self {
        Self::new(Constness::RunTime(Rc::new(origin)), plain)
    }

    /// Those of a mistake, which cause no further errors.
    pub fn refused() -> Self {
        Self { sized: true, ..Self::new(Constness::FOLDED, true) }
    }

    pub fn of_parameter(parameter: &'a Parameter, numeric_generics: &[Ident]) -> Self {
        let constness = match (parameter.passing, parameter.name()) {
            (Passing::Specialize, _) => Constness::FOLDED,
            (_, Some(name)) => Constness::RunTime(Rc::new(Origin::Parameter(name, &parameter.ty))),
            (_, None) => Constness::RunTime(Rc::new(Origin::Pattern("part of a parameter"))),
        };
        let in_constant_memory = parameter.passing == Passing::Constant;
        let facts = Self::new(constness, false).with_type(&parameter.ty, numeric_generics);
        Self { in_constant_memory, sized: facts.sized || in_constant_memory, ..facts }
    }

    /// Adds what a written type tells.
    pub fn with_type(self, ty: &Type, numeric_generics: &[Ident]) -> Self {
        let (referent, lends) = match types::bare(ty) {
            Type::Reference(reference) => (types::bare(&reference.elem), true),
            other => (other, false),
        };
        Self {
            plain: self.plain || types::is_plain(ty, numeric_generics),
            lends: self.lends || lends,
            private: self.private || matches!(types::bare(ty), Type::Array(_)),
            sized: self.sized || matches!(referent, Type::Array(_)),
            ..self
        }
    }

    /// Those of a value that is computed from all of `parts`.
    pub fn joined<'b>(parts: impl IntoIterator<Item = &'b Self>) -> Self
    where
        'a: 'b,
    {
        parts.into_iter().fold(Self::rust_constant(true), |all, part| Self {
            lends: all.lends || part.lends,
            ..Self::new(all.constness.and(&part.constness), all.plain && part.plain)
        })
    }

    /// The same, but known only when `expr` runs. An earlier cause is kept, since it tells more.
    pub fn at_run_time(self, expr: &'a Expr) -> Self {
        Self { constness: self.constness.clone().and(&Constness::RunTime(Rc::new(Origin::Expr(expr)))), ..self }
    }

    /// The same, but known only when `expr` runs, whatever its parts are.
    pub fn caused_by(self, expr: &'a Expr) -> Self {
        Self { constness: Constness::RunTime(Rc::new(Origin::Expr(expr))), ..self }
    }
}

impl Constness<'_> {
    pub const FOLDED: Self = Self::Constant { rust: false, calls: Vec::new() };

    pub fn and(self, other: &Self) -> Self {
        match (self, other) {
            (Self::Constant { rust, mut calls }, Self::Constant { rust: other_rust, calls: other_calls }) => {
                calls.extend(other_calls.iter().filter(|call| !calls.contains(call)).collect::<Vec<_>>());
                Self::Constant { rust: rust && *other_rust, calls }
            }
            (Self::RunTime(origin), _) => Self::RunTime(origin),
            (_, other) => other.clone(),
        }
    }

    pub fn is_rust_constant(&self) -> bool {
        matches!(self, Self::Constant { rust: true, .. })
    }

    /// Whether it is constant without taking any more calls for those of `const fn`s.
    pub fn is_settled_constant(&self) -> bool {
        matches!(self, Self::Constant { calls, .. } if calls.is_empty())
    }
}

impl Origin<'_> {
    /// Ends the sentence "the size must be a constant, but ...".
    pub fn explanation(&self) -> String {
        const LATE: &str = "known only when the kernel runs";
        match self {
            Self::Parameter(name, _) => format!("`{name}` is a parameter, {LATE}"),
            Self::Mutable(name) => format!("`{name}` is `mut`, so it can change while the kernel runs"),
            Self::Bound(name, kind) => format!("`{name}` is {kind}, {LATE}"),
            Self::Pattern(kind) => format!("this is {kind}, {LATE}"),
            Self::Expr(expr) => format!("`{}` is {LATE}", snippet(expr)),
            Self::Call(call) => {
                format!(
                    "`{}` is not: a `const fn` counts only with literals, `const`s and const generics",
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

    /// The parameter to mark `#[specialize]`, as it would be declared, and whether it is there already.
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
