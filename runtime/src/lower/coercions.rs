//! Rust turns a `&&T` into a `&T` wherever it expects one, and the syntax does not show that. A reference too many would
//! make `*r` an alias where Rust makes a copy.

use super::Lowering;
use super::value::{Kind, Reference, Value};
use crate::tree::syntax::HoleId;
use crate::tree::{Hole, Ty};

impl Lowering {
    /// The type that the user wrote, unless device code has no description of it.
    pub(super) fn declared_type(&self, hole: Option<HoleId>) -> Option<&'static Ty> {
        let Hole::Declared(ty) = self.hole(hole?) else { unreachable!("the macro asked for a declared type") };
        ty.as_ref()
    }
}

impl Value {
    /// This value where `ty` is expected. The macros write `()` for a part that is left to inference.
    pub fn coerced_to(&self, ty: Option<&Ty>) -> Self {
        match (self, ty) {
            (Self::Ref(reference), Some(Ty::Ref { mutable, to })) => match (&*reference.to, &**to) {
                (_, Ty::Tuple(parts)) if parts.is_empty() => self.clone(),
                (_, Ty::Ref { .. }) if self.reference_depth() <= ty.map_or(0, reference_depth) => self.clone(),
                (Self::Ref(inner), _) => {
                    Self::Ref(Reference { mutable: *mutable, home: None, ..inner.clone() }).coerced_to(ty)
                }
                _ => self.clone(),
            },
            (Self::Record(Kind::Tuple, parts), Some(Ty::Tuple(types))) if parts.len() == types.len() => {
                Self::tuple(parts.iter().zip(types).map(|(part, ty)| part.coerced_to(Some(ty))))
            }
            (Self::Record(Kind::Option, parts), Some(Ty::Option(payload))) if parts.len() == 2 => {
                Self::Record(Kind::Option, vec![parts[0].clone(), parts[1].coerced_to(Some(payload))])
            }
            _ => self.clone(),
        }
    }

    /// This value where it must have the type of `other`: it loses the outer references that `other` lacks.
    pub fn no_deeper_than(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Ref(reference), Self::Ref(_)) if self.reference_depth() > other.reference_depth() => {
                reference.to.no_deeper_than(other)
            }
            (Self::Record(kind, parts), Self::Record(_, others)) => {
                let part = |(position, part): (usize, &Self)| {
                    others.get(position).map_or_else(|| part.clone(), |other| part.no_deeper_than(other))
                };
                Self::Record(kind.clone(), parts.iter().enumerate().map(part).collect())
            }
            _ => self.clone(),
        }
    }

    fn reference_depth(&self) -> usize {
        if let Self::Ref(reference) = self { 1 + reference.to.reference_depth() } else { 0 }
    }
}

fn reference_depth(ty: &Ty) -> usize {
    if let Ty::Ref { to, .. } = ty { 1 + reference_depth(to) } else { 0 }
}
