//! Constant memory that kernels share.

use crate::compile::ir::StaticId;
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

    /// The value that device code reads. A changed value lasts only as long as the launch, so host code must never get
    /// it: the simulator hides the launch while host code formats a message, and a panic's message and hook are host
    /// code too.
    #[inline]
    pub(crate) fn in_device_code(&self) -> &T {
        match sim::changed_constant(self.id()).filter(|_| !std::thread::panicking()) {
            // SAFETY: the launch holds an aligned value of this static's type there, and outlives device code.
            Some(value) => unsafe { &*value.cast() },
            None => &self.0,
        }
    }
}

impl<T> Deref for Constant<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}
