//! What the macro can tell of a value without types: above all whether the value is constant, and if not, why.

use super::reach::Reach;
use super::sizes::doubts::Doubt;
use crate::errors::snippet;
use crate::key::Key;
use crate::parse::signature::{Parameter, Passing, Role, Signature};
use crate::types;
use proc_macro2::Ident;
use std::collections::HashMap;
use std::rc::Rc;
use syn::{Expr, Type};
use syntax::LocalId;

#[derive(Clone)]
pub struct Facts<'a> {
    pub constness: Constness<'a>,
    /// The value surely holds none of the user's structs, so its operators need no probes.
    pub plain: bool,
    /// The value may be or hold a number whose type rustc has yet to infer, such as a literal without a suffix.
    pub may_be_inferred_later: bool,
    /// The value is an iterator, or a closure that gives one.
    pub iterator: bool,
    /// The value is or holds a closure that may wait for other threads.
    pub may_meet: bool,
    pub reach: Reach,
    pub length: Length<'a>,
    pub parts: Parts,
    pub in_constant_memory: bool,
    /// The value is a local or shared array of numbers with several dimensions, so `a[i][j]` is a mistake.
    pub takes_index_list: bool,
}

/// The facts of each variable whose declaration has been translated so far.
#[derive(Default)]
pub struct Variables<'a> {
    facts: HashMap<LocalId, Facts<'a>>,
    /// For each variable, how many variables were declared before it.
    positions: HashMap<LocalId, usize>,
}

impl<'a> Variables<'a> {
    /// Records a variable's facts. In a pattern with `|`, the first alternative gives them.
    pub fn declare(&mut self, id: LocalId, facts: Facts<'a>) {
        let position = self.count();
        self.positions.entry(id).or_insert(position);
        self.facts.entry(id).or_insert(facts);
    }

    pub fn count(&self) -> usize {
        self.positions.len()
    }

    /// Whether the variable is among the first `count`.
    pub fn is_among_first(&self, id: LocalId, count: usize) -> bool {
        self.positions.get(&id).is_some_and(|position| *position < count)
    }

    /// A variable's facts. A variable of a refused pattern has none recorded, and gets facts that cause no more errors.
    pub fn facts(&self, id: LocalId) -> Facts<'a> {
        self.facts.get(&id).cloned().unwrap_or_else(Facts::refused)
    }
}

#[derive(Clone)]
pub enum Constness<'a> {
    /// Constant, provided that all `calls` call `const fn`s and rustc finds none of the `doubts` true. If `rust` is
    /// set, rustc can evaluate the value; otherwise only lowering can.
    Constant {
        rust: bool,
        calls: Vec<Key>,
        doubts: Vec<Rc<Doubt>>,
        /// The variables whose lengths went into the value.
        arrays: Vec<LocalId>,
    },
    RunTime(Rc<Origin<'a>>),
}

/// Which parts of a constant lowering folds.
#[derive(Clone, Copy, PartialEq)]
pub enum Parts {
    Fold,
    /// The constant is an array literal, whose elements fold if they are numbers.
    FoldOnce,
    DoNotFold,
}

/// Why a value's `len()` and `shape()` are constants, if they are.
#[derive(Clone)]
pub enum Length<'a> {
    Unknown,
    /// The value is a plain array, so every value of its type is as long.
    OfType,
    /// The value is an array or a slice of a known length, which these variables have owned or lent.
    OfValue(Vec<LocalId>),
    /// The value is a constant. It is taken to be a plain array, and the doubt has rustc check that it is no slice.
    OfConstant(Rc<Doubt>),
    /// The value is in a variable that is assigned somewhere.
    Assigned(Constness<'a>),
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

impl<'a> Facts<'a> {
    pub fn new(constness: Constness<'a>, plain: bool) -> Self {
        Self {
            constness,
            plain,
            may_be_inferred_later: false,
            iterator: false,
            may_meet: false,
            reach: Reach::DATA,
            length: Length::Unknown,
            parts: Parts::Fold,
            in_constant_memory: false,
            takes_index_list: false,
        }
    }

    pub fn rust_constant(plain: bool) -> Self {
        Self::new(Constness::Constant { rust: true, calls: Vec::new(), doubts: Vec::new(), arrays: Vec::new() }, plain)
    }

    pub fn run_time(origin: Origin<'a>, plain: bool) -> Self {
        Self {
            may_be_inferred_later: true,
            ..Self::new(Constness::RunTime(Rc::new(origin)), plain).reaching(Reach::ANY)
        }
    }

    pub fn reaching(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }

    /// The facts of a refused expression, which cause no further errors.
    pub fn refused() -> Self {
        Self { length: Length::OfType, ..Self::new(Constness::FOLDED, true) }
    }

    pub fn of_parameter(parameter: &'a Parameter, signature: &Signature) -> Self {
        let constness = match (parameter.passing, parameter.name()) {
            (Passing::Specialize, _) => Constness::FOLDED,
            (_, Some(name)) => Constness::RunTime(Rc::new(Origin::Parameter(name, &parameter.ty))),
            (_, None) => Constness::RunTime(Rc::new(Origin::Pattern("part of a parameter"))),
        };
        let in_constant_memory = parameter.passing == Passing::Constant;
        let is_self = types::as_ident(&parameter.ty).is_some_and(|name| name == "Self");
        let reach = match parameter.passing {
            _ if is_self && signature.self_is_data => Reach::DATA,
            Passing::Value if signature.role == Role::Kernel => Reach::DATA,
            Passing::Specialize => Reach::DATA,
            _ => Reach::ANY,
        };
        let facts = Self::new(constness, false).reaching(reach).with_type(&parameter.ty, &signature.numeric_generics);
        let length = if in_constant_memory { Length::OfValue(Vec::new()) } else { facts.length };
        Self { in_constant_memory, length, ..facts }
    }

    /// Adds what a written type tells.
    pub fn with_type(self, ty: &Type, numeric_generics: &[Ident]) -> Self {
        let referent = if let Type::Reference(reference) = types::bare(ty) { &reference.elem } else { ty };
        let length = match (types::bare(referent), self.length) {
            (Type::Array(_), _) => Length::OfType,
            (Type::Slice(_), Length::OfType | Length::OfConstant(_)) => Length::OfValue(Vec::new()),
            (_, length) => length,
        };
        Self {
            plain: self.plain || types::is_plain(ty, numeric_generics),
            may_be_inferred_later: self.may_be_inferred_later && !types::is_plain(ty, numeric_generics),
            reach: Reach::of_type(ty, numeric_generics).unwrap_or(self.reach),
            length,
            ..self
        }
    }

    /// The facts of a value that is computed from all of `parts`.
    pub fn joined<'b>(parts: impl IntoIterator<Item = &'b Self>) -> Self
    where
        'a: 'b,
    {
        parts.into_iter().fold(Self::rust_constant(true), |all, part| Self {
            may_meet: all.may_meet || part.may_meet,
            may_be_inferred_later: all.may_be_inferred_later || part.may_be_inferred_later,
            reach: all.reach.and(part.reach),
            ..Self::new(all.constness.and(&part.constness), all.plain && part.plain)
        })
    }

    /// Marks the value as known only when `expr` runs. An earlier cause is kept, since that cause tells the user more.
    pub fn at_run_time(self, expr: &'a Expr) -> Self {
        Self { constness: self.constness.clone().and(&Constness::RunTime(Rc::new(Origin::Expr(expr)))), ..self }
    }

    /// Marks the value as known only when `expr` runs, in place of any earlier cause.
    pub fn caused_by(self, expr: &'a Expr) -> Self {
        Self { constness: Constness::RunTime(Rc::new(Origin::Expr(expr))), ..self }
    }
}

impl<'a> Length<'a> {
    pub fn constness(&self) -> Option<Constness<'a>> {
        match self {
            Self::Unknown => None,
            Self::Assigned(constness) => Some(constness.clone()),
            Self::OfValue(owners) => {
                Some(Constness::Constant { rust: false, calls: Vec::new(), doubts: Vec::new(), arrays: owners.clone() })
            }
            Self::OfType | Self::OfConstant(_) => Some(Constness::FOLDED),
        }
    }

    /// The length of the variable `name`, whose first value has this length.
    pub fn in_variable(self, id: LocalId, name: &'a Ident, is_assigned: bool) -> Self {
        match self {
            Self::OfValue(_) if is_assigned => Self::Assigned(Constness::RunTime(Rc::new(Origin::Replaced(name)))),
            Self::OfValue(owners) => Self::OfValue([&owners[..], &[id]].concat()),
            Self::OfConstant(doubt) if is_assigned => Self::Assigned(Constness::FOLDED.doubted(doubt)),
            other => other,
        }
    }
}

impl Constness<'_> {
    pub const FOLDED: Self = Self::Constant { rust: false, calls: Vec::new(), doubts: Vec::new(), arrays: Vec::new() };

    pub fn and(self, other: &Self) -> Self {
        match (self, other) {
            (
                Self::Constant { rust, mut calls, doubts, mut arrays },
                Self::Constant { rust: also_rust, calls: more_calls, arrays: more_arrays, .. },
            ) => {
                calls.extend(more_calls.iter().filter(|call| !calls.contains(call)).collect::<Vec<_>>());
                arrays.extend(more_arrays.iter().filter(|array| !arrays.contains(array)).collect::<Vec<_>>());
                let both = Self::Constant { rust: rust && *also_rust, calls, doubts, arrays };
                other.doubts().iter().cloned().fold(both, Self::doubted)
            }
            (Self::RunTime(origin), _) => Self::RunTime(origin),
            (_, other) => other.clone(),
        }
    }

    /// Makes the value constant only if rustc clears `doubt`.
    pub fn doubted(mut self, doubt: Rc<Doubt>) -> Self {
        if let Self::Constant { doubts, .. } = &mut self
            && !doubts.iter().any(|known| Rc::ptr_eq(known, &doubt))
        {
            doubts.push(doubt);
        }
        self
    }

    pub fn doubts(&self) -> &[Rc<Doubt>] {
        if let Self::Constant { doubts, .. } = self { doubts } else { &[] }
    }

    /// Whether the cause is the length of an assigned array. That cause tells the user more than any expression around
    /// it.
    pub fn is_replaced_length(&self) -> bool {
        matches!(self, Self::RunTime(origin) if matches!(origin.first_cause(), Origin::Replaced(_)))
    }

    pub fn is_rust_constant(&self) -> bool {
        matches!(self, Self::Constant { rust: true, .. })
    }

    /// Whether the value is constant without assuming that any further callee is a `const fn`.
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
            Self::Replaced(name) => format!("`{name}` is assigned or swapped, so its length can change"),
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
