//! The structs and enums that live only in device code. They have no layout: lowering keeps their parts apart.

use super::RustType;
use std::sync::Arc;

const RESULT: &str = "core::result::Result";

/// A `#[device]` struct or enum, one of an enum's variants, or `Result`.
///
/// An enum has a part for each variant: an `Option` of the variant's fields, and exactly one of those is `Some`. So
/// whatever lowering and the prover can do with an `Option`, they can do with an enum.
#[derive(Clone, Debug, PartialEq)]
pub struct DeviceType {
    pub(crate) name: &'static str,
    /// The name with its path and its generics.
    pub(crate) path: &'static str,
    pub(crate) module: &'static str,
    pub(crate) is_enum: bool,
    pub(crate) parts: Vec<Part>,
    pub(crate) derived: Derived,
}

/// A field or a variant.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub(crate) name: &'static str,
    /// As in [`Definition`](crate::compile::ir::Definition).
    pub(crate) visibility: &'static str,
    pub(crate) ty: RustType,
}

/// Which of the standard traits a type has, with their derived meaning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Derived {
    pub clone: bool,
    pub equality: bool,
    /// Whether the type is `Copy` if its parts are. `None` if rustc cannot tell that for all type parameters.
    pub copy: Option<bool>,
}

impl DeviceType {
    /// `Result<ok, error>`.
    pub(crate) fn result(ok: RustType, error: RustType) -> RustType {
        let derived = Derived { clone: true, equality: true, copy: Some(true) };
        let ty = |name, is_enum, parts| {
            RustType::Device(Arc::new(Self { name, path: RESULT, module: "", is_enum, parts, derived }))
        };
        let part = |name, ty| Part { name, visibility: "", ty };
        let variant = |name, payload| part(name, RustType::Option(Box::new(ty(name, false, vec![part("0", payload)]))));
        ty("Result", true, vec![variant("Ok", ok), variant("Err", error)])
    }

    pub(crate) fn is_result(&self) -> bool {
        self.is_enum && self.path == RESULT
    }

    pub(crate) fn position_of(&self, name: &str) -> Option<usize> {
        self.parts.iter().position(|part| part.name == name)
    }

    /// The fields of the variant at `position`.
    pub(crate) fn variant(&self, position: usize) -> &Arc<Self> {
        if let RustType::Option(payload) = &self.parts[position].ty
            && let RustType::Device(fields) = &**payload
        {
            return fields;
        }
        unreachable!("each part of an enum is an `Option` of a variant")
    }
}
