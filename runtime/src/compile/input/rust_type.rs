//! The types of device code, as lowering sees them.

use super::DeviceType;
use crate::compile::ir::{Scalar, StructKind, Type};
use std::sync::Arc;

/// The type of a value in device code, as Rust sees it. A [`Type`] of the IR is only a layout in memory.
#[derive(Clone, Debug, PartialEq)]
pub enum RustType {
    Data(Type),
    Tuple(Vec<RustType>),
    Option(Box<RustType>),
    Array(Box<RustType>, usize),
    Range(Box<RustType>),
    Device(Arc<DeviceType>),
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

    /// The types directly inside this one. Data has none.
    pub fn inner(&self) -> Vec<&Self> {
        match self {
            Self::Data(_) => Vec::new(),
            Self::Tuple(parts) => parts.iter().collect(),
            Self::Device(ty) => ty.parts.iter().map(|part| &part.ty).collect(),
            Self::Option(inner) | Self::Array(inner, _) | Self::Range(inner) => vec![inner],
            Self::Ref { to: inner, .. } | Self::View { element: inner, .. } => vec![inner],
        }
    }

    /// Whether `test` holds for this type or one in it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.inner().into_iter().any(|inner| inner.any(test))
    }

    /// How many words a value has. A view has none.
    pub fn word_count(&self) -> usize {
        let inner = self.inner().into_iter().map(Self::word_count).fold(0, usize::saturating_add);
        match self {
            Self::Data(data) => data.word_count(),
            Self::Option(_) => inner.saturating_add(1),
            Self::Array(_, len) => inner.saturating_mul(*len),
            Self::Range(_) => inner.saturating_mul(2),
            Self::View { .. } => 0,
            Self::Tuple(_) | Self::Device(_) | Self::Ref { .. } => inner,
        }
    }

    /// The layout in an array, if the type holds no references.
    pub fn stored(&self) -> Option<Type> {
        Some(match self {
            Self::Data(ty) => ty.clone(),
            Self::Array(element, len) => element.stored()?.array(*len),
            Self::Tuple(parts) => tuple_layout(parts.iter().map(Self::stored).collect::<Option<_>>()?),
            Self::Option(payload) => option_layout(payload.stored()?),
            Self::Range(_) | Self::Device(_) | Self::Ref { .. } | Self::View { .. } => return None,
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
