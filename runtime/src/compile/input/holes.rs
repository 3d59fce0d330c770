//! What rustc knows and the macro does not: types, the values of constants, and callees.

use super::{Callee, RustType};
use crate::compile::ir::{Message, Scalar, StaticId, Type};
use std::any::TypeId;
use std::sync::Arc;
use warpsmith_syntax::LocalId;

pub(crate) enum Hole {
    Type(RustType),
    /// `None` stands for a type without a description, such as an iterator's.
    Declared(Option<RustType>),
    Local(LocalId),
    Value(RustType, Arc<[u64]>),
    Static(RustType, StaticId),
    /// `None` stands for a built-in method or operator.
    Callee(Option<Callee>),
    /// A use of a standard trait, which only a call can tell the `impl` of.
    Operator(Implemented, fn()),
    Index(Indexer),
    /// Finds what a GPU runs for a plain method, by the receiver's type and the method's name.
    Counterparts(fn(TypeId, &str) -> Option<Callee>),
    Equality(Option<Comparer>),
    /// The way to try a call of `clone`, or `None` if the receiver is no data.
    Cloner(Option<Cloner>),
    Message(Message),
}

#[derive(Default)]
pub struct Holes {
    pub(crate) holes: Vec<Hole>,
    pub(crate) parameters: Vec<Type>,
    pub(crate) owner: &'static str,
    pub(crate) compared_with: Option<&'static str>,
    pub(crate) implements: Option<Implemented>,
    pub(crate) module: &'static str,
    pub(crate) trait_methods: TraitMethods,
    pub(crate) from_bounds: Vec<(&'static str, &'static str)>,
    /// The address, the type and the words of each large constant so far.
    pub(crate) tables: Vec<(usize, RustType, Arc<[u64]>)>,
    pub(crate) constant_bytes: usize,
}

/// The `Index` of a user's type, and its `IndexMut` if it has one.
pub(crate) struct Indexer {
    pub index: RustType,
    pub read: (Implemented, fn()),
    pub write: Option<(Implemented, fn())>,
}

/// A standard trait with its two types, which together name one `impl`.
#[derive(Clone, Copy, PartialEq)]
pub struct Implemented {
    pub(crate) number: usize,
    operands: [TypeId; 2],
    /// The path of the left operand's type.
    pub(crate) path: &'static str,
}

impl Implemented {
    pub(crate) fn new<L, R>(number: usize) -> Self {
        Self { number, operands: [typeid::of::<L>(), typeid::of::<R>()], path: std::any::type_name::<L>() }
    }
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

/// Runs the method `clone` that rustc chose, which may be an inherent one.
pub struct Cloner {
    /// Identifies the call.
    pub(crate) id: TypeId,
    pub(crate) clone: Box<CloneOfWords>,
}

/// Clones the value that the words stand for. `None` stands for a panic, or for a result of another type.
pub(crate) type CloneOfWords = dyn Fn(&[u64]) -> Option<Vec<u64>> + Send + Sync;

/// The type of an operand of `==`, without its references.
#[derive(Clone, Copy)]
pub(crate) struct Compared {
    pub id: TypeId,
    pub path: &'static str,
    pub ty: fn() -> RustType,
    pub holds_named: bool,
}

/// What `==` and `!=` give.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Verdicts {
    pub equal: bool,
    pub unequal: bool,
}

/// The methods that warpsmith's traits give to numbers in a function, by an import or by a bound.
#[derive(Default)]
pub(crate) struct TraitMethods {
    pub of_integers: Vec<&'static [&'static str]>,
    pub of_floats: Vec<&'static [&'static str]>,
    /// The numbers that type parameters stand for. The methods of their bounds are checked by name.
    pub bounded: Vec<Scalar>,
    /// Whether a bound of the user's may give such methods to any number, as an associated type.
    pub has_other_bounds: bool,
    /// The types that stand for type parameters with such bounds.
    pub open_types: Vec<RustType>,
}

impl TraitMethods {
    pub fn has(&self, name: &str, number: Scalar) -> bool {
        let imported = if number.is_float() { &self.of_floats } else { &self.of_integers };
        let is_given = self.has_other_bounds || self.bounded.contains(&number);
        number != Scalar::Bool && (is_given || imported.iter().any(|names| names.contains(&name)))
    }
}
