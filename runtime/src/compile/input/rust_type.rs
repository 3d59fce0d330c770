//! The types of device code, as lowering sees them.

use crate::compile::ir::{Scalar, StructKind, Type};

/// The type of a value in device code, as Rust sees it. A [`Type`] of the IR is only a layout in memory.
#[derive(Clone, Debug, PartialEq)]
pub enum RustType {
    Data(Type),
    Tuple(Vec<RustType>),
    Option(Box<RustType>),
    Array(Box<RustType>, usize),
    Range(Box<RustType>),
    Ref {
        mutable: bool,
        to: Box<RustType>,
    },
    /// A slice, or a local or shared array of `rank` dimensions.
    View {
        element: Box<RustType>,
        rank: usize,
    },
}

impl RustType {
    /// The type behind any number of references.
    pub fn referent(&self) -> &Self {
        if let Self::Ref { to, .. } = self { to.referent() } else { self }
    }

    /// The layout in an array, if the type holds no references.
    pub fn stored(&self) -> Option<Type> {
        Some(match self {
            Self::Data(ty) => ty.clone(),
            Self::Array(element, len) => element.stored()?.array(*len),
            Self::Tuple(parts) => tuple_layout(parts.iter().map(Self::stored).collect::<Option<_>>()?),
            Self::Option(payload) => option_layout(payload.stored()?),
            Self::Range(_) | Self::Ref { .. } | Self::View { .. } => return None,
        })
    }
}

pub fn tuple_layout(parts: Vec<Type>) -> Type {
    let fields = parts.into_iter().enumerate().map(|(position, ty)| (position.to_string(), ty));
    Type::structure("tuple", StructKind::Tuple, fields.collect(), 1)
}

pub fn option_layout(payload: Type) -> Type {
    let fields = vec![("is_some".into(), Scalar::Bool.into()), ("value".into(), payload)];
    Type::structure("Option", StructKind::Option, fields, 1)
}

/// The layout of `core::cmp::Ordering`, which is one `i8`.
pub fn ordering_layout() -> Type {
    let variants = [-1, 0, 1].map(|number| Scalar::I8.word(number)).into();
    Type::structure("Ordering", StructKind::Enum(variants), vec![("value".into(), Scalar::I8.into())], 1)
}

pub fn dim3_layout() -> Type {
    Type::structure("Dim3", StructKind::Named, ["x", "y", "z"].map(|axis| (axis.into(), Scalar::U64.into())).into(), 1)
}
