//! A function's syntax: Rust's, with names resolved and without types.

use super::reader::{Read, Reader, readable};
use crate::compile::ir::{Location, Maths, Scalar};

pub type Name = &'static str;
/// The number of a variable within its function.
pub type LocalId = usize;
/// An index into the description's holes.
pub type HoleId = usize;

readable! {
    struct Function {
        name: Name,
        at: Location,
        maths: Maths,
        /// The name and the type of each dynamic array.
        dynamic: Vec<(Name, HoleId)>,
        parameters: Vec<(Pattern, Passing)>,
        /// The result's type, if that may hold a reference.
        result: Option<HoleId>,
        body: Block,
    }

    enum Passing {
        Value,
        /// Whether it is mutable. So too for a `Borrowed` receiver.
        Slice(bool),
        Borrowed(bool),
        Specialize,
        Constant,
    }

    struct Block {
        statements: Vec<Statement>,
        tail: Option<(Location, Box<Expr>)>,
    }

    enum Statement {
        /// With its `else`.
        Let(Location, Pattern, Expr, Option<Expr>),
        /// A `let` without a value.
        Declare(Pattern),
        Expr(Location, Expr),
    }

    enum Pattern {
        Any,
        Rest,
        Bind(Binder),
        Deref(Box<Pattern>),
        /// With a declared type that may hold a reference.
        Typed(HoleId, Box<Pattern>),
        Or(Vec<Pattern>),
        /// `Parts` or `Fields` after a path, which may be that of a struct or of a variant.
        Named(Box<Pattern>),
        /// Of a tuple, a tuple struct or an array.
        Parts(Vec<Pattern>),
        Fields(Vec<(Name, Pattern)>),
        Some(Vec<Pattern>),
        None,
        Equal(Box<Expr>),
        /// With whether it includes its end.
        Range(Option<Box<Expr>>, Option<Box<Expr>>, bool),
        /// In a destructuring assignment.
        Place(Box<Expr>),
    }

    struct Binder {
        local: LocalId,
        name: Name,
        mutable: bool,
        by_reference: bool,
        inner: Option<Box<Pattern>>,
    }

    enum TypeName {
        Primitive(Scalar),
        Hole(HoleId),
    }

    enum NumberType {
        Known(TypeName),
        /// That of the other operand, the place or the pattern's subject, or `usize` in an index.
        Context,
        /// The target of the cast around it, if that is the same kind of number.
        Cast(TypeName),
    }

    enum Operator {
        Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge, Neg, Not,
    }

    /// The hole of an operator tells which `impl` it uses. Operators on numbers alone may have none.
    enum Expr {
        Number(Name, NumberType),
        Local(LocalId),
        /// A variable that rustc chose among several of one spelling.
        Resolved(HoleId),
        /// A name in lower case that is no variable.
        Unknown(Location, Name),
        Constant(HoleId),
        /// `None` or `[]`.
        Zero(HoleId),
        Some(Vec<Expr>),
        Tuple(Vec<Expr>),
        Array(Vec<Expr>),
        Repeat(Box<Expr>, HoleId),
        /// `array::from_fn`.
        Generate(Box<Expr>, HoleId),
        /// A value after those of the named fields is the base.
        Struct(HoleId, Vec<Name>, Vec<Expr>),
        Range(Option<Box<Expr>>, Option<Box<Expr>>, bool),
        Unary(Location, Operator, Box<Expr>, Option<HoleId>),
        Binary(Location, Operator, Box<Expr>, Box<Expr>, Option<HoleId>),
        And(Box<Expr>, Box<Expr>),
        Or(Box<Expr>, Box<Expr>),
        Cast(Box<Expr>, TypeName),
        Field(Box<Expr>, Name),
        /// With where it starts, and where its bracket is.
        Index(Location, Location, Box<Expr>, Box<Expr>),
        Deref(Box<Expr>),
        Borrow(bool, Box<Expr>),
        /// A coercion to a slice.
        Slice(bool, Box<Expr>),
        Assign(Box<Expr>, Box<Expr>),
        Update(Location, Operator, Box<Expr>, Box<Expr>, Option<HoleId>),
        Destructure(Pattern, Box<Expr>),
        Block(Block),
        Labelled(Block),
        If(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
        Let(Pattern, Box<Expr>),
        Match(Box<Expr>, Vec<Arm>),
        Loop(Block),
        While(Box<Expr>, Block),
        /// With whether to unroll it.
        For(bool, Pattern, Box<Expr>, Block),
        /// With how many loops and labelled blocks lie between it and its own. So too `Continue`.
        Break(usize, Option<Box<Expr>>),
        Continue(usize),
        Return(Option<Box<Expr>>),
        Try(Box<Expr>),
        /// With the variables that `move` copies, and a declared result that may hold a reference.
        Closure(Vec<LocalId>, Vec<Pattern>, Option<HoleId>, Box<Expr>),
        /// A function of a number type, or else of `core`.
        Function(Location, Name, Option<HoleId>),
        /// A call of a closure or of a `Function`.
        Invoke(Box<Expr>, Vec<Expr>),
        Call(Location, HoleId, Vec<Expr>),
        Method(Method),
        /// A local or, if the flag is set, a static shared array: its name, type and shape.
        Fixed(Location, bool, Name, HoleId, Box<Expr>),
        Dynamic(usize),
        /// A macro with a message, and the values that the message shows.
        Report(Location, Report, HoleId, Vec<Shown>),
    }

    struct Shown {
        value: Expr,
        ty: HoleId,
    }

    struct Arm {
        pattern: Pattern,
        guard: Option<Expr>,
        body: Expr,
    }

    struct Method {
        at: Location,
        name: Name,
        callee: Option<HoleId>,
        /// The result's type, where the arguments do not tell it, or the message of an `expect`.
        extra: Option<HoleId>,
        receiver: Box<Expr>,
        arguments: Vec<Expr>,
    }

    enum Report {
        Holds(Box<Expr>),
        /// With whether the two should be equal.
        Compare(bool, Box<Shown>, Box<Shown>, Option<HoleId>),
        Panic,
        Print,
    }
}

impl Pattern {
    /// The patterns directly inside this one.
    pub fn inner(&self) -> Vec<&Pattern> {
        match self {
            Self::Bind(binder) => binder.inner.as_deref().into_iter().collect(),
            Self::Deref(inner) | Self::Typed(_, inner) | Self::Named(inner) => vec![inner],
            Self::Or(parts) | Self::Parts(parts) | Self::Some(parts) => parts.iter().collect(),
            Self::Fields(fields) => fields.iter().map(|(_, field)| field).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it is `name` or `mut name`.
    pub fn is_plain_name(&self) -> bool {
        match self {
            Self::Typed(_, inner) => inner.is_plain_name(),
            _ => matches!(self, Self::Bind(Binder { by_reference: false, inner: None, .. })),
        }
    }
}

impl Expr {
    pub fn is_place(&self) -> bool {
        matches!(self, Self::Local(_) | Self::Resolved(_) | Self::Field(..) | Self::Index(..) | Self::Deref(_))
    }
}
