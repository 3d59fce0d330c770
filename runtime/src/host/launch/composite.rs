//! *Composite* parameters, each of which a launch takes as several arguments. `compile/lower/composites.rs` and
//! `expansion/frame.rs` read those in the same order.

use super::argument::Argument;
use crate::{DeviceCopy, Input, Output};
use std::ops::{Deref, DerefMut};

/// The arguments of a kernel with `N` parameters.
pub(super) enum Arguments<'a, const N: usize> {
    Single([Argument<'a>; N]),
    Flattened(Vec<Argument<'a>>),
}

impl<'a, const N: usize> Deref for Arguments<'a, N> {
    type Target = [Argument<'a>];

    #[inline]
    fn deref(&self) -> &Self::Target {
        match self {
            Self::Single(arguments) => arguments,
            Self::Flattened(arguments) => arguments,
        }
    }
}

impl<const N: usize> DerefMut for Arguments<'_, N> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Single(arguments) => arguments,
            Self::Flattened(arguments) => arguments,
        }
    }
}

/// The arguments for the parameters so far.
#[allow(missing_debug_implementations, reason = "only the macros name it")]
pub struct Flattened<'a>(pub(super) Vec<Argument<'a>>);

impl<'a> Flattened<'a> {
    /// Has room for about as many arguments as `parameters` views of two axes take.
    #[inline]
    pub fn new(parameters: usize) -> Self {
        Self(Vec::with_capacity(5 * parameters))
    }

    #[inline]
    pub fn with(mut self, parameter: impl Flatten<'a>) -> Self {
        parameter.append_to(&mut self.0);
        self
    }
}

/// What a launcher takes for one parameter.
pub trait Flatten<'a> {
    fn append_to(self, arguments: &mut Vec<Argument<'a>>);
}

impl<'a> Flatten<'a> for Argument<'a> {
    #[inline]
    fn append_to(self, arguments: &mut Vec<Self>) {
        arguments.push(self);
    }
}

/// An optional slice is a specialised flag, and then the slice if there is one.
impl<'a, T: DeviceCopy> Flatten<'a> for Option<&'a dyn Input<Element = T>> {
    fn append_to(self, arguments: &mut Vec<Argument<'a>>) {
        arguments.push(Argument::specialized(self.is_some()));
        arguments.extend(self.map(Argument::input));
    }
}

impl<'a, T: DeviceCopy> Flatten<'a> for Option<&'a mut dyn Output<Element = T>> {
    fn append_to(self, arguments: &mut Vec<Argument<'a>>) {
        arguments.push(Argument::specialized(self.is_some()));
        arguments.extend(self.map(Argument::output));
    }
}

impl<'a, S: Input + ?Sized, const N: usize> Flatten<'a> for [&'a S; N] {
    fn append_to(self, arguments: &mut Vec<Argument<'a>>) {
        arguments.extend(self.map(Argument::input));
    }
}

impl<'a, S: Output + ?Sized, const N: usize> Flatten<'a> for [&'a mut S; N] {
    fn append_to(self, arguments: &mut Vec<Argument<'a>>) {
        arguments.extend(self.map(Argument::output));
    }
}
