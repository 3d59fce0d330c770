//! Coercions. Wherever Rust expects a `&T`, it silently converts a `&&T`, a `&mut T` or a reference to an array, and
//! the syntax does not show the conversion. With one reference too many, `*r` would be an alias where Rust makes a
//! copy.

use super::MemoryModel;
use crate::compile::input::{DeviceType, RustType};
use crate::compile::ir::{Struct, Type};
use crate::compile::lower::Flow;
use crate::compile::lower::value::{RecordKind, Reference, Value};
use std::sync::Arc;

/// The type that a value is coerced to, reduced to what decides the coercion.
enum Expected {
    Anything,
    References {
        depth: usize,
        /// Whether the outermost reference is a `&mut`.
        mutable: bool,
        referent: Referent,
    },
    /// The parts of a tuple, or an `Option`'s flag and payload.
    Parts(Vec<Expected>),
}

/// What is expected behind all references.
enum Referent {
    /// The user left the type to inference, so it may be a further reference.
    Unknown,
    Slice,
    Struct(Arc<Struct>),
    Device(Arc<DeviceType>),
    Other,
}

impl Expected {
    fn of_type(ty: &RustType) -> Self {
        match ty {
            RustType::Ref { mutable, to } => match Self::of_type(to) {
                Self::References { depth, referent, .. } => {
                    Self::References { depth: depth + 1, mutable: *mutable, referent }
                }
                _ => Self::References { depth: 1, mutable: *mutable, referent: Referent::of_type(to) },
            },
            RustType::Tuple(parts) => Self::Parts(parts.iter().map(Self::of_type).collect()),
            RustType::Option(payload) => Self::Parts(vec![Self::Anything, Self::of_type(payload)]),
            _ => Self::Anything,
        }
    }

    fn of_place(place: &Value) -> Self {
        match place {
            Value::Ref(reference) => Self::References {
                depth: place.reference_depth(),
                mutable: reference.mutable,
                referent: Referent::of_value(place),
            },
            Value::Record(RecordKind::Tuple | RecordKind::Option, parts) => {
                Self::Parts(parts.iter().map(Self::of_place).collect())
            }
            _ => Self::Anything,
        }
    }
}

impl Referent {
    fn of_type(ty: &RustType) -> Self {
        match ty {
            // The macros write `()` for `_`.
            RustType::Tuple(parts) if parts.is_empty() => Self::Unknown,
            RustType::View { .. } => Self::Slice,
            RustType::Data(Type::Struct(layout)) => Self::Struct(layout.clone()),
            RustType::Device(ty) => Self::Device(ty.clone()),
            _ => Self::Other,
        }
    }

    fn of_value(value: &Value) -> Self {
        match value {
            Value::Ref(reference) => Self::of_value(&reference.to),
            Value::View(_) | Value::Array(_) => Self::Slice,
            Value::Record(RecordKind::Named(layout), _) => Self::Struct(layout.clone()),
            Value::Record(RecordKind::Device(ty), _) => Self::Device(ty.clone()),
            _ => Self::Other,
        }
    }
}

impl MemoryModel {
    /// Coerces `value` to the declared type `ty`.
    pub fn coerced_to(&mut self, ty: Option<&RustType>, value: &Value) -> Flow {
        self.coerced(&ty.map_or(Expected::Anything, Expected::of_type), value)
    }

    /// Coerces `value` to the type of `place`, in which it will be stored.
    pub fn coerced_for(&mut self, place: &Value, value: &Value) -> Flow {
        self.coerced(&Expected::of_place(place), value)
    }

    fn refuse_deref(&self, name: &str) -> Flow {
        self.refuse(format!("on the GPU `Deref` is not followed: name the field of `{name}`"))
    }

    fn coerced(&mut self, expected: &Expected, value: &Value) -> Flow {
        match (expected, value) {
            (Expected::References { depth, mutable, referent }, Value::Ref(reference)) => {
                match (referent, Referent::of_value(value)) {
                    (Referent::Unknown, _) => {}
                    _ if value.reference_depth() > *depth => return self.coerced(expected, &reference.to),
                    (Referent::Struct(wanted), Referent::Struct(given)) if *wanted == given => {}
                    (Referent::Device(wanted), Referent::Device(given)) if wanted.path == given.path => {}
                    (_, Referent::Struct(given)) => return self.refuse_deref(given.name),
                    (_, Referent::Device(given)) => return self.refuse_deref(given.name),
                    (Referent::Slice, Referent::Other) if *depth == 1 => return self.slice(value.clone(), *mutable),
                    _ => {}
                }
                let only_reads = reference.mutable && !mutable;
                Ok(if only_reads {
                    Value::Ref(Reference { mutable: false, home: None, ..reference.clone() })
                } else {
                    value.clone()
                })
            }
            // Some built-ins, such as `max`, give the number where Rust gives a reference to it.
            (Expected::References { depth: 1, mutable: false, .. }, Value::Leaf(_)) => {
                Ok(Value::reference(value.clone(), false))
            }
            (Expected::Parts(expected), Value::Record(kind @ (RecordKind::Tuple | RecordKind::Option), parts)) => {
                let mut coerced = parts.clone();
                for (expected, part) in expected.iter().zip(&mut coerced) {
                    *part = self.coerced(expected, part)?;
                }
                // Coercing to a `&` reads the referent at once. The pointer in a `None` may be null, so the read needs
                // a guard.
                if let (RecordKind::Option, [Value::Leaf(is_some), payload], [_, expected]) =
                    (kind, &parts[..], &expected[..])
                    && !payload.has_roles_of(&coerced[1])
                {
                    coerced[1] = self.coerced(expected, &payload.guarded_by(&is_some.expr))?;
                }
                Ok(Value::Record(kind.clone(), coerced))
            }
            _ => Ok(value.clone()),
        }
    }
}

impl Value {
    /// Strips outer references from this place until it has no more than `other` has. The leaves keep their roles.
    pub fn no_deeper_than(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Ref(reference), Self::Ref(_)) if self.reference_depth() > other.reference_depth() => {
                reference.to.no_deeper_than(other)
            }
            (Self::Record(kind, parts), Self::Record(_, others)) => {
                let mut parts = parts.clone();
                parts.iter_mut().zip(others).for_each(|(part, other)| *part = part.no_deeper_than(other));
                Self::Record(kind.clone(), parts)
            }
            _ => self.clone(),
        }
    }

    fn has_roles_of(&self, other: &Self) -> bool {
        self.leaves().into_iter().map(|(role, _)| role).eq(other.leaves().into_iter().map(|(role, _)| role))
    }

    fn reference_depth(&self) -> usize {
        if let Self::Ref(reference) = self { 1 + reference.to.reference_depth() } else { 0 }
    }
}
