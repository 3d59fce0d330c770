//! The types that programs use.

use super::Generator;
use super::style::Style;
use std::fmt;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub struct Int {
    pub name: &'static str,
    pub bits: u32,
    pub signed: bool,
}

#[derive(Clone, PartialEq)]
pub enum Ty {
    Bool,
    Int(Int),
    Float(&'static str),
    Tuple(Vec<Ty>),
    Array(Box<Ty>, usize),
    Option(Box<Ty>),
    /// The struct of `library.rs.in`.
    Pair,
    /// The enum of `library.rs.in`.
    Kind,
    /// What a slice refers to, which is not a value.
    Slice(Box<Ty>),
    /// A local or shared array.
    Owned(Owned),
    /// A `&` into a variable that a [loan](super::lending) has borrowed. The number identifies the loan.
    Ref(usize, Box<Ty>),
    Closure(Rc<Closure>),
    Declared(Rc<Declared>),
}

/// A `#[device]` type of the program's own: a struct of a `tag` and a `payload`, or an enum with the variants `Neither`,
/// `Left(payload)` and `Right { tag, payload }`.
#[derive(PartialEq)]
pub struct Declared {
    pub name: String,
    pub payload: Ty,
    pub is_enum: bool,
}

#[derive(Clone, PartialEq)]
pub struct Owned {
    pub element: Box<Ty>,
    /// The least length that the array has along each axis.
    pub least_shape: Vec<usize>,
    /// Whether several threads share the array.
    pub is_tile: bool,
    /// Whether only the elements can be assigned, and not the array as a whole.
    pub is_fixed: bool,
}

#[derive(PartialEq)]
pub struct Closure {
    /// The name of a copy of the closure that is never called, or `None` if the closure is not `Copy`.
    pub spare: Option<String>,
    /// The name of the first variable that held the closure, which tells its type from those of other closures.
    pub name: String,
    pub takes: Ty,
    pub gives: Ty,
}

const fn int(name: &'static str, bits: u32, signed: bool) -> Ty {
    Ty::Int(Int { name, bits, signed })
}

pub const U8: Ty = int("u8", 8, false);
pub const I16: Ty = int("i16", 16, true);
pub const I32: Ty = int("i32", 32, true);
pub const U32: Ty = int("u32", 32, false);
pub const U64: Ty = int("u64", 64, false);
pub const USIZE: Ty = int("usize", 64, false);

const INTS: [Ty; 10] = [
    U8,
    int("u16", 16, false),
    U32,
    U64,
    USIZE,
    int("i8", 8, true),
    I16,
    I32,
    int("i64", 64, true),
    int("isize", 64, true),
];

impl Int {
    pub fn range(self) -> (i128, i128) {
        if self.signed { (-(1 << (self.bits - 1)), (1 << (self.bits - 1)) - 1) } else { (0, (1 << self.bits) - 1) }
    }
}

impl Owned {
    pub fn is_grid(&self) -> bool {
        self.least_shape.len() == 2
    }
}

impl Ty {
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Float(_))
    }

    /// Whether `test` holds for this type, or for one in its tuples, `Option`s and declared types.
    fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::Tuple(parts) => parts.iter().any(|part| part.any(test)),
            Self::Option(payload) => payload.any(test),
            Self::Declared(declared) => test(self) || declared.payload.any(test),
            _ => test(self),
        }
    }

    /// Whether the type holds no slice, `Owned` array, reference, closure or declared type, so that it can be compared and be an
    /// array's element.
    pub fn is_plain(&self) -> bool {
        !self.any(&|part| {
            matches!(part, Self::Slice(_) | Self::Owned(_) | Self::Ref(..) | Self::Closure(_) | Self::Declared(_))
        })
    }

    pub fn is_copy(&self) -> bool {
        !self.any(&|part| matches!(part, Self::Slice(_) | Self::Owned(_))) && self.can_be_made()
    }

    /// Whether an expression can give a new value of the type.
    pub fn can_be_made(&self) -> bool {
        !self.any(&|part| match part {
            Self::Owned(array) => array.is_fixed,
            Self::Closure(closure) => closure.spare.is_none(),
            _ => matches!(part, Self::Slice(_)),
        })
    }

    /// Whether a variable of the type can be assigned. Device code cannot assign a closure, or choose between closures
    /// while the kernel runs.
    pub fn is_assignable(&self) -> bool {
        self.can_be_made() && !self.any(&|part| matches!(part, Self::Closure(_)))
    }

    pub fn has_array(&self) -> bool {
        self.any(&|part| matches!(part, Self::Owned(_)))
    }

    pub fn has_tile(&self) -> bool {
        self.any(&|part| matches!(part, Self::Owned(array) if array.is_tile))
    }

    pub fn has_reference(&self) -> bool {
        self.any(&|part| matches!(part, Self::Ref(..)))
    }

    /// Whether a pattern can take a value of the type apart.
    pub fn has_parts(&self) -> bool {
        matches!(self, Self::Tuple(_) | Self::Array(..) | Self::Option(_) | Self::Pair | Self::Declared(_))
    }

    pub fn optional(&self) -> Self {
        Self::Option(Box::new(self.clone()))
    }

    pub fn array(&self, len: usize) -> Self {
        Self::Array(Box::new(self.clone()), len)
    }

    pub fn slice(&self) -> Self {
        Self::Slice(Box::new(self.clone()))
    }

    /// The fields of a tuple or of the struct.
    pub fn fields(&self) -> Vec<(String, Ty)> {
        match self {
            Self::Tuple(parts) => {
                parts.iter().enumerate().map(|(position, ty)| (position.to_string(), ty.clone())).collect()
            }
            Self::Pair => vec![("tag".into(), U8), ("value".into(), I32)],
            Self::Declared(it) if !it.is_enum => vec![("tag".into(), U8), ("payload".into(), it.payload.clone())],
            _ => Vec::new(),
        }
    }

    pub fn element(&self) -> Option<&Ty> {
        match self {
            Self::Array(element, _) | Self::Slice(element) | Self::Owned(Owned { element, .. }) => Some(element),
            _ => None,
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => write!(f, "bool"),
            Self::Int(Int { name, .. }) | Self::Float(name) => write!(f, "{name}"),
            Self::Tuple(parts) => write!(f, "({})", parts.iter().map(Ty::to_string).collect::<Vec<_>>().join(", ")),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Option(payload) => write!(f, "Option<{payload}>"),
            Self::Pair => write!(f, "Pair"),
            Self::Kind => write!(f, "Kind"),
            Self::Slice(element) => write!(f, "[{element}]"),
            Self::Owned(array) => write!(f, "Array{}<{}>", array.least_shape.len(), array.element),
            Self::Ref(_, referent) => write!(f, "&{referent}"),
            Self::Closure(_) => write!(f, "_"),
            Self::Declared(it) => write!(f, "{}{}", it.name, if it.payload.has_reference() { "<'_>" } else { "" }),
        }
    }
}

impl Generator {
    pub(super) fn int_type(&mut self) -> Ty {
        if self.random.one_in(3) { self.random.pick(&[I32, USIZE]) } else { self.random.pick(&INTS) }
    }

    /// A number type. Most often it is one that a variable has, so that variables get used.
    pub(super) fn number_type(&mut self) -> Ty {
        let in_use: Vec<Ty> = self.variables.iter().map(|variable| variable.ty.clone()).filter(Ty::is_number).collect();
        match self.random.below(8) {
            0..=2 if !in_use.is_empty() => self.random.pick(&in_use),
            3 => Ty::Float(self.random.word_of("f32 f64")),
            _ => self.int_type(),
        }
    }

    /// A [plain](Ty::is_plain) type.
    pub(super) fn value_type(&mut self, depth: usize) -> Ty {
        if depth > 0 && self.favours(Style::Long, 5) {
            return self.long_array_type();
        }
        if depth > 0 && self.style == Style::Borrows && self.random.one_in(2) {
            return self.type_with_parts(depth);
        }
        match self.random.below(14) {
            0 => Ty::Bool,
            1 => self.random.pick(&[Ty::Pair, Ty::Pair, Ty::Kind]),
            2..=6 if depth > 0 => self.type_with_parts(depth),
            _ => self.number_type(),
        }
    }

    /// A type that a pattern can take apart. Its parts often have the same type, so that the alternatives of an
    /// or-pattern can bind different parts.
    pub(super) fn type_with_parts(&mut self, depth: usize) -> Ty {
        let part = self.value_type(depth.saturating_sub(1));
        match self.random.below(6) {
            0 => Ty::Tuple(vec![part, self.value_type(depth.saturating_sub(1))]),
            1 => Ty::Tuple(vec![part; 2 + usize::from(self.random.one_in(3))]),
            2 => part.optional(),
            _ if part.is_number() => part.array(2 + self.random.below(4)),
            _ => part.array(2 + self.random.below(2)),
        }
    }

    /// A type for a variable. It often holds an array, a reference or a closure, if the style or the scope offers one.
    pub(super) fn variable_type(&mut self, depth: usize) -> Ty {
        let handle = if self.is_joint || self.favours(Style::Owners, 2) {
            self.owned_type()
        } else if !self.handles.is_empty() && self.random.one_in(2) {
            self.random.pick(&self.handles)
        } else if self.favours(Style::Reuse, 3) {
            let payload = self.value_type(depth);
            self.declared_type(payload)
        } else {
            return self.value_type(depth);
        };
        self.type_around(handle)
    }

    /// `handle`, or a tuple or an `Option` that holds it. Sometimes it reuses a variable's type, so that values can
    /// move between variables.
    pub(super) fn type_around(&mut self, handle: Ty) -> Ty {
        let mut in_use: Vec<Ty> = self.variables.iter().map(|variable| variable.ty.clone()).collect();
        in_use.retain(|ty| ty.any(&|part| *part == handle) && ty.can_be_made());
        match self.random.below(12) {
            0..=2 if !in_use.is_empty() => self.random.pick(&in_use),
            3 | 4 => handle.optional(),
            5 => Ty::Tuple(vec![handle, self.int_type()]),
            6 => Ty::Tuple(vec![handle; 2]),
            7 => self.random.pick(&[Ty::Tuple(vec![U8, handle.optional()]), Ty::Tuple(vec![handle, U8]).optional()]),
            8 | 9 if self.favours(Style::Reuse, 1) || self.random.one_in(2) => self.declared_type(handle),
            _ => handle,
        }
    }
}
