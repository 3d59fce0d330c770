//! Which memory a value may lead to, so that the simulator is told only of what can touch memory that threads share.

use crate::types;
use proc_macro2::Ident;
use syn::Type;

/// The memory that a value may lead to. When in doubt, `shares` and `lends` are set.
#[derive(Clone, Copy, PartialEq)]
pub struct Reach {
    /// The value may be or hold a view of memory that threads share, a shared array, or a reference into either.
    pub shares: bool,
    /// The value may be or hold a reference to an element of that memory, or to a part of an element.
    pub lends: bool,
    /// The other two flags hold for every value of the type, so also after an assignment.
    by_type: bool,
}

impl Reach {
    /// Numbers, and structs and arrays of them. Buffers, structs and arrays hold nothing else.
    pub const DATA: Self = Self { shares: false, lends: false, by_type: true };
    /// A slice, or a local or shared array.
    pub const VIEW: Self = Self { shares: true, lends: false, by_type: true };
    /// A value whose references, if any, lead to constants and to the thread's own variables.
    pub const PRIVATE: Self = Self { shares: false, lends: false, by_type: false };
    /// The result of a function whose arguments lead to no memory that threads share. It may still be a shared array.
    pub const OWNED: Self = Self { shares: true, lends: false, by_type: false };
    pub const ANY: Self = Self { shares: true, lends: true, by_type: true };

    pub fn and(self, other: Self) -> Self {
        Self {
            shares: self.shares || other.shares,
            lends: self.lends || other.lends,
            by_type: self.by_type && other.by_type,
        }
    }

    /// The reach of a variable or a place whose first value has this reach, and which may be assigned.
    pub fn when_assigned(self) -> Self {
        if self.by_type { self } else { Self::ANY }
    }

    /// The reach of a function's result or an iterator's item that is made from a value with this reach. It is
    /// `otherwise` unless the value may lead to memory that threads share.
    pub fn derived(self, otherwise: Self) -> Self {
        if self.shares { Self::ANY } else { otherwise }
    }

    /// What the spelling of a type tells.
    pub fn of_type(ty: &Type, numeric_generics: &[Ident]) -> Option<Self> {
        let is_data = |name: &Ident| types::is_primitive(name) || numeric_generics.contains(name);
        match types::bare(ty) {
            Type::Array(_) => Some(if types::holds_a_group(ty) { Self::ANY } else { Self::DATA }),
            Type::Tuple(tuple) => {
                let mut parts = tuple.elems.iter().map(|part| Self::of_type(part, numeric_generics));
                parts.try_fold(Self::DATA, |all, part| Some(all.and(part?)))
            }
            _ if types::as_slice(ty).is_some() => Some(Self::VIEW),
            _ => types::as_ident(ty).is_some_and(is_data).then_some(Self::DATA),
        }
    }
}
