//! A function's syntax: Rust's, with its variables resolved and without types.
//!
//! What only rustc knows stands in a numbered *hole*, which the function fills when it describes itself.

use crate::text::{AsWords, Reader, Text, as_words};
use std::fmt;

/// A place in the user's source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: &'static str,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub usize);

        impl AsWords for $name {
            fn write(&self, text: &mut Text) {
                self.0.write(text);
            }

            fn read(reader: &mut Reader) -> Self {
                Self(usize::read(reader))
            }
        }
    )*};
}

ids! {
    /// The number of a variable within its function.
    LocalId;
    /// The number of a hole within its function.
    HoleId;
}

as_words! {
    /// A `#[kernel]` or a `#[device]` function.
    struct Function {
        name: String,
        at: Location,
        maths: Maths,
        dynamic: Vec<DynamicArray>,
        parameters: Vec<Parameter>,
        /// The result's type, if that may hold a reference.
        result: Option<HoleId>,
        body: Block,
    }

    /// How freely the GPU may treat floats.
    #[derive(Clone, Copy, Eq, Hash)]
    enum Maths { Exact, Fused, Fast }

    /// A `shared::dynamic`, or its form for two or three axes.
    struct DynamicArray { at: Location, name: String, ty: HoleId }

    /// `array(shape)` or `dynamic_array(shape)`, of `local` or `shared`.
    struct Declaration { at: Location, is_shared: bool, is_dynamic: bool, name: String, ty: HoleId, shape: Box<Expr> }

    /// A parameter of a function, which may be `self`.
    struct Parameter { pattern: Pattern, passing: Passing }

    /// How a parameter gets its argument.
    enum Passing {
        Value,
        Slice { mutable: bool },
        /// `&self` or `&mut self`.
        Borrowed { mutable: bool },
        /// A closure or a reference to one, with those types of its `Fn` bound that may hold a reference.
        Closure { inputs: Vec<Option<HoleId>>, output: Option<HoleId> },
        /// A kernel's view, optional slice or group of slices, with its type.
        Composite(HoleId),
        Specialize,
        Constant,
    }

    /// Statements in braces.
    struct Block { statements: Vec<Statement>, tail: Option<Box<Tail>> }

    /// The expression that gives a block its value.
    struct Tail { at: Location, expr: Expr }

    /// A statement that is no item.
    enum Statement {
        Let { at: Location, pattern: Pattern, value: Expr, otherwise: Option<Expr> },
        /// A `let` without a value.
        Declare(Pattern),
        Expr { at: Location, expr: Expr },
    }

    /// A pattern, or the left side of a destructuring assignment.
    enum Pattern {
        /// `_`.
        Any,
        /// `..`.
        Rest,
        Bind(Binder),
        /// `&pattern` or `&mut pattern`.
        Deref(Box<Pattern>),
        /// A pattern with a declared type that may hold a reference.
        Typed { ty: HoleId, inner: Box<Pattern> },
        Or(Vec<Pattern>),
        /// `Parts` or `Fields` after a path that ends in `name`, which may be that of a struct or of a variant.
        Named { name: String, inner: Box<Pattern> },
        /// The parts of a tuple, a tuple struct or an array.
        Parts(Vec<Pattern>),
        Fields(Vec<FieldPattern>),
        Some(Vec<Pattern>),
        None,
        /// A literal or a constant.
        Equal(Box<Expr>),
        Range { start: Option<Box<Expr>>, end: Option<Box<Expr>>, inclusive: bool },
        /// A place in a destructuring assignment.
        Place(Box<Expr>),
    }

    /// `name: pattern`.
    struct FieldPattern { name: String, pattern: Pattern }

    /// `ref mut name @ inner`.
    struct Binder { local: LocalId, name: String, mutable: bool, by_reference: bool, inner: Option<Box<Pattern>> }

    /// A number type.
    #[derive(Clone)]
    enum TypeName {
        /// The suffix of a literal.
        Primitive(String),
        Hole(HoleId),
    }

    /// Where the type of a literal comes from.
    enum NumberType {
        Known(TypeName),
        /// The other operand, the place or the pattern's subject. In an index it is `usize`.
        Context,
        /// The target of the cast around the literal, if that is the same kind of number.
        Cast(TypeName),
    }

    /// A unary or binary operator, other than `&&` and `||`.
    #[derive(Clone, Copy)]
    enum Operator { Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge, Neg, Not }

    /// An expression. An operator's `overload` tells which `impl` it uses, and is `None` where no operand can be a
    /// struct.
    enum Expr {
        Number { digits: String, ty: NumberType },
        Local(LocalId),
        /// A variable that rustc chose among several of one spelling.
        Resolved(HoleId),
        /// A name in lower case that is no variable.
        Unknown { at: Location, name: String },
        /// Stands where the macros gave a compile error.
        Refused,
        Constant(HoleId),
        /// `[]`, with its type.
        Zero(HoleId),
        Some(Vec<Expr>),
        Tuple(Vec<Expr>),
        Array(Vec<Expr>),
        Repeat { element: Box<Expr>, ty: HoleId },
        /// `array::from_fn`.
        Generate { closure: Box<Expr>, ty: HoleId },
        /// A literal of a struct or a variant, whose path ends in `name`. If `values` is longer than `names`, the last
        /// value is the base after `..`.
        Struct { ty: HoleId, name: String, names: Vec<String>, values: Vec<Expr> },
        Range { start: Option<Box<Expr>>, end: Option<Box<Expr>>, inclusive: bool },
        Unary { at: Location, operator: Operator, operand: Box<Expr>, overload: Option<HoleId> },
        Binary { at: Location, operator: Operator, left: Box<Expr>, right: Box<Expr>, overload: Option<HoleId> },
        And { left: Box<Expr>, right: Box<Expr> },
        Or { left: Box<Expr>, right: Box<Expr> },
        Cast { operand: Box<Expr>, target: TypeName },
        Field { base: Box<Expr>, name: String },
        Index { start: Location, bracket: Location, base: Box<Expr>, index: Box<Expr>, overload: Option<HoleId> },
        Deref(Box<Expr>),
        Borrow { mutable: bool, place: Box<Expr> },
        /// A coercion to a slice.
        Slice { mutable: bool, value: Box<Expr> },
        Assign { place: Box<Expr>, value: Box<Expr> },
        /// `place += value` and its kin.
        Update { at: Location, operator: Operator, place: Box<Expr>, value: Box<Expr>, overload: Option<HoleId> },
        Destructure { pattern: Pattern, value: Box<Expr> },
        Block(Block),
        Labelled(Block),
        If { condition: Box<Expr>, then: Box<Expr>, otherwise: Option<Box<Expr>> },
        Let { pattern: Pattern, value: Box<Expr> },
        Match { subject: Box<Expr>, arms: Vec<Arm> },
        Loop(Block),
        While { condition: Box<Expr>, body: Block },
        For { unroll: bool, pattern: Pattern, items: Box<Expr>, body: Block },
        /// A `break`. The `distance` counts the loops and labelled blocks between the jump and its target.
        Break { distance: usize, value: Option<Box<Expr>> },
        Continue { distance: usize },
        Return(Option<Box<Expr>>),
        Try(Box<Expr>),
        /// A closure. `result` is its declared result type, if that may hold a reference.
        Closure { is_move: bool, parameters: Vec<Pattern>, result: Option<HoleId>, body: Box<Expr> },
        /// The function that `callee` names, if any. Otherwise a function of the number type `owner`, or else of `core`.
        Function { at: Location, name: String, owner: Option<HoleId>, callee: Option<HoleId> },
        /// A call of a closure or of a `Function`.
        Invoke { callee: Box<Expr>, arguments: Vec<Expr> },
        Call { at: Location, callee: HoleId, arguments: Vec<Expr> },
        Method(Method),
        /// A `Call`, an `Invoke` or a `Method` that is spelt `default`, `from` or `into`. `overload` tells which `impl`
        /// of the standard trait it runs, if any.
        Standard { at: Location, overload: HoleId, call: Box<Expr> },
        Declare(Declaration),
        /// The function's dynamic array of this number.
        Dynamic(usize),
        /// A macro with a message, and the values that the message shows.
        Report { at: Location, report: Report, message: HoleId, shown: Vec<Shown> },
    }

    /// An arm of a `match`.
    struct Arm { pattern: Pattern, guard: Option<Expr>, body: Expr }

    /// A call of a method.
    struct Method {
        at: Location,
        name: String,
        /// The hole that names the callee, or `None` where the method is surely a built-in.
        callee: Option<HoleId>,
        /// A hole whose meaning depends on the method: the result's type if the arguments do not tell it, the message
        /// of an `expect`, or the closure by which lowering tests a `clone`.
        extra: Option<HoleId>,
        /// A hole that holds the type `()` if the receiver is a number whose type rustc infers only after this call.
        inferred: Option<HoleId>,
        receiver: Box<Expr>,
        arguments: Vec<Expr>,
    }

    /// The condition on which a macro gives its message.
    enum Report {
        /// `assert!`.
        Holds(Box<Expr>),
        /// `assert_eq!` or `assert_ne!`.
        Compare { equal: bool, left: Box<Shown>, right: Box<Shown>, overload: Option<HoleId> },
        Panic,
        Print,
    }

    /// A value in a message.
    struct Shown { value: Expr, ty: HoleId }
}

impl Pattern {
    /// The patterns directly inside this one.
    pub fn inner(&self) -> Vec<&Pattern> {
        match self {
            Self::Bind(binder) => binder.inner.as_deref().into_iter().collect(),
            Self::Deref(inner) | Self::Typed { inner, .. } | Self::Named { inner, .. } => vec![inner],
            Self::Or(parts) | Self::Parts(parts) | Self::Some(parts) => parts.iter().collect(),
            Self::Fields(fields) => fields.iter().map(|field| &field.pattern).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether the pattern is `name` or `mut name`.
    pub fn is_plain_name(&self) -> bool {
        match self {
            Self::Typed { inner, .. } => inner.is_plain_name(),
            _ => matches!(self, Self::Bind(Binder { by_reference: false, inner: None, .. })),
        }
    }
}

impl Expr {
    /// Whether the expression names memory, as the left side of an assignment does.
    pub fn is_place(&self) -> bool {
        matches!(self, Self::Local(_) | Self::Resolved(_) | Self::Field { .. } | Self::Index { .. } | Self::Deref(_))
    }

    /// A call of the built-in method `name`.
    pub fn built_in(self, at: Location, name: &str, extra: Option<HoleId>, arguments: Vec<Expr>) -> Self {
        Self::Method(Method {
            at,
            name: name.into(),
            callee: None,
            extra,
            inferred: None,
            receiver: Box::new(self),
            arguments,
        })
    }
}
