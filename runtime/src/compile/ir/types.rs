//! Types, with the layout that they have on the host and on the GPU alike.

use std::sync::Arc;

/// A number or a `bool`. `usize` is `U64` and `isize` is `I64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    Bf16,
    F32,
    F64,
}

impl Scalar {
    /// The type of a literal with this suffix.
    pub fn of_suffix(suffix: &str) -> Option<Self> {
        use Scalar::*;
        let name = suffix.replace("size", "64");
        [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, Bf16, F32, F64]
            .into_iter()
            .find(|scalar| scalar.rust_name() == name)
    }

    /// Size and alignment in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    pub const fn bits(self) -> u32 {
        self.size() as u32 * 8
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    /// The first compute capability whose cards add, subtract and multiply this 16-bit float themselves.
    pub const fn first_card_with_arithmetic(self) -> u32 {
        if matches!(self, Self::Bf16) { 90 } else { 53 }
    }

    /// The unsigned integer of the same size.
    pub const fn unsigned(self) -> Self {
        match self.size() {
            1 => Self::U8,
            2 => Self::U16,
            4 => Self::U32,
            _ => Self::U64,
        }
    }

    /// The least and the greatest value of an integer or `bool`.
    pub const fn range(self) -> (i128, i128) {
        match self {
            Self::Bool => (0, 1),
            _ if self.is_signed() => (-(1 << (self.bits() - 1)), (1 << (self.bits() - 1)) - 1),
            _ => (0, (1 << self.bits()) - 1),
        }
    }

    /// The word of an integer, wrapped to this type. A word holds a scalar's bits, padded with zeros.
    pub const fn word(self, value: i128) -> u64 {
        value as u64 & (u64::MAX >> (64 - self.bits()))
    }

    /// The integer that a word of this type stands for.
    pub const fn integer(self, word: u64) -> i128 {
        let spare = 64 - self.bits();
        if self.is_signed() { ((word << spare) as i64 >> spare) as i128 } else { word as i128 }
    }

    pub const fn rust_name(self) -> &'static str {
        self.names().0
    }

    pub const fn c_name(self) -> &'static str {
        self.names().1
    }

    const fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Bool => ("bool", "bool"),
            Self::I8 => ("i8", "signed char"),
            Self::I16 => ("i16", "short"),
            Self::I32 => ("i32", "int"),
            Self::I64 => ("i64", "long long"),
            Self::U8 => ("u8", "unsigned char"),
            Self::U16 => ("u16", "unsigned short"),
            Self::U32 => ("u32", "unsigned"),
            Self::U64 => ("u64", "size_t"),
            Self::F16 => ("f16", "f16"),
            Self::Bf16 => ("bf16", "bf16"),
            Self::F32 => ("f32", "float"),
            Self::F64 => ("f64", "double"),
        }
    }
}

/// The memory that a place lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// A `&mut [T]` parameter of the kernel.
    Global,
    /// A `&[T]` parameter of the kernel, or a table made from a Rust `const`.
    ReadOnly,
    Shared,
    Local,
    Constant,
    /// Any of the other spaces: which one is decided while the kernel runs.
    Any,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Scalar(Scalar),
    /// The element type and the length, which may be 0.
    Array(Arc<Type>, usize),
    Struct(Arc<Struct>),
    /// The type pointed to, and the memory that it lies in. A pointer is never stored in an array or a struct.
    Pointer(Arc<Type>, Space),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    /// The Rust name, without path or generics, so two structs may share it.
    pub name: &'static str,
    pub kind: StructKind,
    pub fields: Vec<StructField>,
    pub size: usize,
    pub align: usize,
    /// Only a type with `#[derive(DeviceCopy)]` has one.
    pub definition: Option<super::Definition>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StructKind {
    /// A `DeviceCopy` struct, whose layout the host shares.
    Named,
    /// A `DeviceCopy` enum: one field, and the words that the field may hold.
    Enum(Vec<u64>),
    /// The element of a plain array of tuples.
    Tuple,
    /// The element of a plain array of `Option`s: a flag and a payload.
    Option,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructField {
    /// The Rust name, which is a number in a tuple.
    pub name: String,
    pub ty: Type,
    pub offset: usize,
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}

impl Type {
    pub fn array(self, len: usize) -> Self {
        Self::Array(Arc::new(self), len)
    }

    pub fn pointer(self, space: Space) -> Self {
        Self::Pointer(Arc::new(self), space)
    }

    /// Lays `fields` out as C does, aligned to at least `align`.
    pub fn structure(name: &'static str, kind: StructKind, fields: Vec<(String, Type)>, align: usize) -> Self {
        let align = fields.iter().map(|(_, ty)| ty.align()).fold(align, usize::max);
        let mut end = 0usize;
        let place = |(name, ty): (String, Type)| {
            let offset = end.next_multiple_of(ty.align());
            end = offset + ty.size();
            StructField { name, ty, offset }
        };
        let fields = fields.into_iter().map(place).collect();
        Self::Struct(Arc::new(Struct {
            name,
            kind,
            fields,
            size: end.next_multiple_of(align),
            align,
            definition: None,
        }))
    }

    /// The user's structs and enums that this type is or holds. The search does not go on into their fields.
    pub fn users_types(&self) -> Vec<&Arc<Struct>> {
        match self {
            Self::Struct(layout) if layout.definition.is_some() => vec![layout],
            Self::Struct(layout) => layout.fields.iter().flat_map(|field| field.ty.users_types()).collect(),
            Self::Array(element, _) => element.users_types(),
            Self::Scalar(_) | Self::Pointer(..) => Vec::new(),
        }
    }

    pub fn as_scalar(&self) -> Option<Scalar> {
        if let Self::Scalar(scalar) = self { Some(*scalar) } else { None }
    }

    /// The number that a `#[specialize]` argument of this type is: the type itself, or an enum's integer.
    pub fn as_specialized(&self) -> Option<Scalar> {
        match self {
            Self::Struct(layout) if matches!(layout.kind, StructKind::Enum(_)) => layout.fields[0].ty.as_scalar(),
            _ => self.as_scalar(),
        }
    }

    /// Whether the type has bytes, each is part of a number, and any bits in them are a value.
    pub fn is_plain_bytes(&self) -> bool {
        fn number_bytes(ty: &Type) -> usize {
            match ty {
                Type::Scalar(Scalar::Bool) | Type::Pointer(..) => 0,
                Type::Scalar(scalar) => scalar.size(),
                Type::Array(element, len) => number_bytes(element).saturating_mul(*len),
                Type::Struct(layout) if matches!(layout.kind, StructKind::Enum(_)) => 0,
                Type::Struct(layout) => layout.fields.iter().map(|field| number_bytes(&field.ty)).sum(),
            }
        }
        self.size() > 0 && number_bytes(self) == self.size()
    }

    /// What an array holds or a pointer points to.
    pub fn element(&self) -> Option<&Type> {
        if let Self::Array(element, _) | Self::Pointer(element, _) = self { Some(element) } else { None }
    }

    /// Size in bytes, which saturates at `usize::MAX`.
    pub fn size(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(element, len) => element.size().saturating_mul(*len),
            Self::Struct(layout) => layout.size,
            Self::Pointer(..) => 8,
        }
    }

    pub fn align(&self) -> usize {
        match self {
            Self::Array(element, _) => element.align(),
            Self::Struct(layout) => layout.align,
            _ => self.size(),
        }
    }

    /// How many scalars a value holds.
    pub fn word_count(&self) -> usize {
        match self {
            Self::Array(element, len) => element.word_count().saturating_mul(*len),
            Self::Struct(layout) => layout.fields.iter().map(|field| field.ty.word_count()).sum(),
            _ => 1,
        }
    }
}
