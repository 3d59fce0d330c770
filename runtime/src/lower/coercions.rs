//! Rust turns a `&&T` or a `&mut T` into a `&T` wherever it expects one, and the syntax does not show that. A reference
//! too many would make `*r` an alias where Rust makes a copy.

use super::Lowering;
use super::value::{Kind, Reference, Value};
use crate::tree::syntax::HoleId;
use crate::tree::{Hole, Ty};

/// As much of a type as a coercion looks at.
enum Expected {
    Anything,
    /// This many references, the outermost of which is `mutable` or not.
    References {
        depth: usize,
        mutable: bool,
    },
    /// The parts of a tuple, or an `Option`'s flag and payload.
    Parts(Vec<Expected>),
}

impl Expected {
    /// The macros write `()` for a part that is left to inference.
    fn of_type(ty: &Ty) -> Self {
        match ty {
            Ty::Ref { mutable, to } => match (&**to, Self::of_type(to)) {
                (_, Self::References { depth, .. }) => {
                    Self::References { depth: depth.saturating_add(1), mutable: *mutable }
                }
                (Ty::Tuple(parts), _) if parts.is_empty() => Self::References { depth: usize::MAX, mutable: *mutable },
                _ => Self::References { depth: 1, mutable: *mutable },
            },
            Ty::Tuple(parts) => Self::Parts(parts.iter().map(Self::of_type).collect()),
            Ty::Option(payload) => Self::Parts(vec![Self::Anything, Self::of_type(payload)]),
            _ => Self::Anything,
        }
    }

    fn of_value(value: &Value) -> Self {
        match value {
            Value::Ref(reference) => Self::References { depth: value.reference_depth(), mutable: reference.mutable },
            Value::Record(Kind::Tuple | Kind::Option, parts) => Self::Parts(parts.iter().map(Self::of_value).collect()),
            _ => Self::Anything,
        }
    }

    /// The same number of references, which may stay as mutable as they are.
    fn of_any_mutability(self) -> Self {
        match self {
            Self::References { depth, .. } => Self::References { depth, mutable: true },
            Self::Parts(parts) => Self::Parts(parts.into_iter().map(Self::of_any_mutability).collect()),
            Self::Anything => self,
        }
    }
}

impl Lowering {
    /// The type that the user wrote, unless device code has no description of it.
    pub(super) fn declared_type(&self, hole: Option<HoleId>) -> Option<&'static Ty> {
        let Hole::Declared(ty) = self.hole(hole?) else { unreachable!("the macro asked for a declared type") };
        ty.as_ref()
    }
}

impl Value {
    /// This value where `ty` is expected.
    pub fn coerced_to(&self, ty: Option<&Ty>) -> Self {
        self.coerced(&ty.map_or(Expected::Anything, Expected::of_type))
    }

    /// This value where it is stored in `place`.
    pub fn coerced_for(&self, place: &Self) -> Self {
        self.coerced(&Expected::of_value(place))
    }

    /// This place without the outer references that `other` lacks. Its leaves keep their roles.
    pub fn no_deeper_than(&self, other: &Self) -> Self {
        self.coerced(&Expected::of_value(other).of_any_mutability())
    }

    fn coerced(&self, expected: &Expected) -> Self {
        match (self, expected) {
            (Self::Ref(reference), Expected::References { depth, .. }) if self.reference_depth() > *depth => {
                reference.to.coerced(expected)
            }
            (Self::Ref(reference), Expected::References { mutable: false, .. }) if reference.mutable => {
                Self::Ref(Reference { mutable: false, home: None, ..reference.clone() })
            }
            (Self::Record(kind @ (Kind::Tuple | Kind::Option), parts), Expected::Parts(expected)) => {
                let coerce = |position: usize, part: &Self| {
                    expected.get(position).map_or_else(|| part.clone(), |expected| part.coerced(expected))
                };
                let mut coerced: Vec<_> = parts.iter().enumerate().map(|(position, it)| coerce(position, it)).collect();
                // What a `&` refers to is read at once, and the pointer in a `None` may be null.
                if let (Kind::Option, [Self::Leaf(is_some), payload]) = (kind, &parts[..])
                    && !payload.has_roles_of(&coerced[1])
                {
                    coerced[1] = coerce(1, &payload.guarded_by(&is_some.expr));
                }
                Self::Record(kind.clone(), coerced)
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
