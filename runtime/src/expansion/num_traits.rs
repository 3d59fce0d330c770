//! Recognises the traits of the crate `num_traits` whose methods mean what the built-ins of their names do.
//!
//! rustc prefers those methods to the built-ins on a number whose type it infers later, and those of `Signed` also on a
//! reference. Nothing tells which trait a method is from, so the macros call a method that only that trait has.

#![allow(missing_debug_implementations, reason = "only the macros name these")]

use super::BuiltIn;
use crate::compile::input::Holes;
use crate::{Float, Int};
use std::any::TypeId;

/// The result of a method whose trait is not in scope.
pub struct Absent;

/// Each method takes `&mut self`, so lookup comes here only if the trait of `num_traits` is not in scope.
pub trait WithoutNumTraits {
    fn integer_decode(&mut self) -> Absent {
        Absent
    }

    fn unsigned_shl(&mut self, _: u32) -> Absent {
        Absent
    }

    fn abs_sub(&mut self, _: &i8) -> Absent {
        Absent
    }
}

impl WithoutNumTraits for f32 {}
impl WithoutNumTraits for u8 {}
impl WithoutNumTraits for &i8 {}

impl Holes {
    /// Takes the results of a method of `num_traits::Float` and of one of `num_traits::PrimInt`.
    pub fn num_traits<OfFloat: 'static, OfInt: 'static>(&mut self, _results: (OfFloat, OfInt)) {
        if TypeId::of::<OfFloat>() != TypeId::of::<Absent>() {
            self.trait_methods.of_floats.extend(Float::__methods_of_float(0f32));
            self.trait_methods.of_floats.push(&["abs", "min", "max", "clamp"]);
        }
        if TypeId::of::<OfInt>() != TypeId::of::<Absent>() {
            self.trait_methods.of_integers.extend(Int::__methods_of_int(0u8));
        }
    }
}

/// Holds the result of a method of `num_traits::Signed`.
pub struct Signedness<Result>(pub Result);

impl Signedness<Absent> {
    pub fn unless_imported<Name>(self, name: Name) -> Name {
        name
    }
}

impl Signedness<i8> {
    pub fn unless_imported<Name>(self, _: Name) -> OfSigned {
        OfSigned
    }
}

/// Stands for the name of a method of `Signed` in a repeated call, which then checks nothing. A user's trait with the
/// same method would make the real call ambiguous.
pub struct OfSigned;

impl OfSigned {
    pub fn abs(self) -> BuiltIn {
        BuiltIn
    }

    pub fn signum(self) -> BuiltIn {
        BuiltIn
    }

    pub fn is_positive(self) -> BuiltIn {
        BuiltIn
    }

    pub fn is_negative(self) -> BuiltIn {
        BuiltIn
    }
}
