//! The types that programs use.

use super::Generator;
use std::fmt;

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
    /// The library's struct.
    Pair,
    /// The library's enum.
    Kind,
    /// A slice or a local array, which is not a value.
    Slice(Box<Ty>),
}

const fn int(name: &'static str, bits: u32, signed: bool) -> Ty {
    Ty::Int(Int { name, bits, signed })
}

pub const U8: Ty = int("u8", 8, false);
pub const I16: Ty = int("i16", 16, true);
pub const I32: Ty = int("i32", 32, true);
pub const U32: Ty = int("u32", 32, false);
pub const USIZE: Ty = int("usize", 64, false);

const INTS: [Ty; 10] = [
    U8,
    int("u16", 16, false),
    U32,
    int("u64", 64, false),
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

impl Ty {
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Float(_))
    }

    pub fn is_value(&self) -> bool {
        !matches!(self, Self::Slice(_))
    }

    /// The fields of a tuple or of the struct.
    pub fn fields(&self) -> Vec<(String, Ty)> {
        match self {
            Self::Tuple(parts) => {
                parts.iter().enumerate().map(|(position, ty)| (position.to_string(), ty.clone())).collect()
            }
            Self::Pair => vec![("tag".into(), U8), ("value".into(), I32)],
            _ => Vec::new(),
        }
    }

    pub fn element(&self) -> Option<&Ty> {
        if let Self::Array(element, _) | Self::Slice(element) = self { Some(element) } else { None }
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
        }
    }
}

impl Generator {
    pub(super) fn int_type(&mut self) -> Ty {
        if self.random.one_in(3) { self.random.pick(&[I32, USIZE]) } else { self.random.pick(&INTS) }
    }

    /// Most often one that a variable has, so that variables get used.
    pub(super) fn number_type(&mut self) -> Ty {
        let in_use: Vec<Ty> = self.variables.iter().map(|variable| variable.ty.clone()).filter(Ty::is_number).collect();
        match self.random.below(8) {
            0..=2 if !in_use.is_empty() => self.random.pick(&in_use),
            3 => Ty::Float(self.random.word_of("f32 f64")),
            _ => self.int_type(),
        }
    }

    pub(super) fn value_type(&mut self, depth: usize) -> Ty {
        match self.random.below(14) {
            0 => Ty::Bool,
            1 => self.random.pick(&[Ty::Pair, Ty::Pair, Ty::Kind]),
            2 | 3 if depth > 0 => Ty::Tuple(vec![self.value_type(depth - 1), self.value_type(depth - 1)]),
            4 | 5 if depth > 0 => Ty::Array(Box::new(self.value_type(depth - 1)), 2 + self.random.below(2)),
            6 if depth > 0 => Ty::Option(Box::new(self.value_type(depth - 1))),
            _ => self.number_type(),
        }
    }
}
