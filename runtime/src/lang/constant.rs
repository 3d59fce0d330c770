//! Constant memory that kernels share.

use crate::ir::StaticId;
use crate::sim;
use std::ops::Deref;

/// The type of a `#[constant] static`.
///
/// Device code sees the value that [`Device::set_constant`](crate::Device::set_constant) last gave it on that device.
/// Host code always sees the initial value.
#[derive(Debug)]
pub struct Constant<T>(T);

impl<T> Constant<T> {
    #[doc(hidden)]
    pub const fn new(initial: T) -> Self {
        Self(initial)
    }

    #[doc(hidden)]
    pub fn id(&self) -> StaticId {
        StaticId { address: (&raw const self.0).expose_provenance(), size: size_of::<T>() }
    }

    #[doc(hidden)]
    pub fn current(&'static self) -> &'static T {
        self
    }
}

impl<T> Deref for Constant<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match sim::changed_constant(self.id()) {
            // SAFETY: the launch holds an aligned value of this static's type there, and outlives device code.
            Some(value) => unsafe { &*value.cast() },
            None => &self.0,
        }
    }
}
