//! What rustc knows and the macro does not: types, the values of constants, and callees.

use super::{Callee, Ty};
use crate::compile::ir::{Message, StaticId, Type};
use std::any::TypeId;
use std::sync::Arc;
use warpsmith_syntax::LocalId;

pub(crate) enum Hole {
    Type(Ty),
    /// `None` stands for a type without a description, such as an iterator's.
    Declared(Option<Ty>),
    Local(LocalId),
    Value(Ty, Arc<[u64]>),
    Static(Ty, StaticId),
    /// `None` stands for a built-in method or operator.
    Callee(Option<Callee>),
    Equality(Option<Comparer>),
    Message(Message),
}

#[derive(Default)]
pub struct Holes {
    pub(crate) holes: Vec<Hole>,
    pub(crate) parameters: Vec<Type>,
    pub(crate) owner: &'static str,
    pub(crate) compared_with: Option<&'static str>,
    pub(crate) module: &'static str,
    pub(crate) from_bounds: Vec<(&'static str, &'static str)>,
    /// The address, the type and the words of each large constant so far.
    pub(crate) tables: Vec<(usize, Ty, Arc<[u64]>)>,
    pub(crate) constant_bytes: usize,
}

/// Runs the `==` that rustc chose. No trait tells a derived `PartialEq` from another, so lowering tries it out.
#[derive(Clone, Copy)]
pub struct Comparer {
    /// Compares the values that two lists of words stand for. `None` stands for a panic.
    pub(crate) compare: fn(&[u64], &[u64]) -> Option<Verdicts>,
    pub(crate) left: Compared,
    pub(crate) right: Compared,
    /// The size of both values. Above the limit for a description they are not made, and the kernel is refused.
    pub(crate) bytes: usize,
}

/// The type of an operand of `==`, without its references.
#[derive(Clone, Copy)]
pub(crate) struct Compared {
    pub id: TypeId,
    pub path: &'static str,
    pub ty: fn() -> Ty,
    pub holds_named: bool,
}

/// What `==` and `!=` give.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Verdicts {
    pub equal: bool,
    pub unequal: bool,
}
