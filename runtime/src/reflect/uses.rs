//! Which reads the simulator is told of when a value of some type is used.

use super::{Described, Form};
use crate::sim::{self, Access};
use std::panic::Location;

/// What an operator, a pattern or a method of the standard library reads of a value, behind any number of references.
#[derive(Clone, Copy, Debug)]
pub enum Use {
    Nothing,
    /// A number, real or complex. Any other struct's arithmetic is device code, which tells what it reads itself.
    Number,
    /// A number, a struct or an enum.
    Value,
    /// As `Value`, or an array that is not behind a reference.
    Taken,
    /// A number, a struct, an enum or an array, and nothing behind a reference.
    Copied,
    /// As `Value`, or any array.
    Data,
    /// All data, also behind the references in a tuple or an `Option`.
    Contents,
    /// As `Contents`, but a struct's `==` may turn out to be device code.
    Equality,
}

impl Use {
    #[inline(always)]
    pub(crate) fn of_referent(self) -> Self {
        if let Self::Taken = self { Self::Value } else { self }
    }

    #[inline(always)]
    pub(crate) fn of_parts(self) -> Self {
        if let Self::Contents | Self::Equality = self { Self::Contents } else { Self::Nothing }
    }

    #[inline(always)]
    pub(crate) fn note<T: Described>(self, place: &T, at: &'static Location<'static>) {
        let (address, size) = (place as *const T as usize, size_of::<T>());
        match (T::FORM, self) {
            (Form::Named, Self::Number) if T::HAS_PLAIN_OPERATORS => sim::access(address, size, Access::Read, at),
            (_, Self::Nothing) | (Form::Named, Self::Number) | (Form::Array, Self::Number | Self::Value) => {}
            (Form::Other, Self::Copied) => {}
            (Form::Other, _) => place.note_referents(self, at),
            (Form::Named, Self::Equality) => sim::compare(address, size, at),
            _ => sim::access(address, size, Access::Read, at),
        }
    }
}
