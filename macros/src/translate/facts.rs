//! What the macro can tell of a value without types.

use super::constness::{Constant, Constness, Evaluator, Origin};
use super::reach::Reach;
use super::sizes::doubts::Doubt;
use crate::parse::signature::{Owner, Parameter, Passing, Role, Signature};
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
        Self::new(Constness::Constant(Constant::by(Evaluator::Item)), plain)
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
        // As for any closure, the facts describe the result.
        if let Some(bound) = &parameter.closure {
            let facts = Self { may_meet: true, ..Self::new(constness, false).reaching(Reach::ANY) };
            let syn::ReturnType::Type(_, output) = &bound.output else { return facts.reaching(Reach::DATA) };
            return facts.with_type(output, &signature.numeric_generics);
        }
        let in_constant_memory = parameter.passing == Passing::Constant;
        let is_self = types::as_ident(&parameter.ty).is_some_and(|name| name == "Self");
        let reach = match parameter.passing {
            _ if is_self && signature.owner == Some(Owner::Number) => Reach::DATA,
            _ if is_self && signature.owner == Some(Owner::Simple) => Reach::OWNED,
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
                Some(Constness::Constant(Constant { arrays: owners.clone(), ..Constant::by(Evaluator::Lowering) }))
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
