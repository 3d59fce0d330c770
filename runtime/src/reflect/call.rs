//! How a call tells lowering what it calls: the callee's identity rides on the type that it returns.

use crate::compile::input::Callee;
use std::fmt;
use std::marker::PhantomData;

/// What a `#[device]` function returns. Device code sees the `T` itself, and a host test takes it with [`Call::value`].
pub struct Call<T, F>(pub(crate) T, PhantomData<F>);

impl<T, F> Call<T, F> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn new(value: T) -> Self {
        Self(value, PhantomData)
    }

    /// The function's result.
    #[inline(always)]
    pub fn value(self) -> T {
        self.0
    }
}

impl<T: fmt::Debug, F> fmt::Debug for Call<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Call").field(&self.0).finish()
    }
}

/// What a built-in returns. Device code sees the `T` itself, and host code can do nothing with it.
#[must_use = "this works only inside a #[kernel] or a #[device] function"]
pub struct DeviceOnly<T, F>(pub(crate) T, PhantomData<F>);

impl<T, F> DeviceOnly<T, F> {
    #[inline(always)]
    pub(crate) fn new(value: T) -> Self {
        Self(value, PhantomData)
    }
}

impl<T, F> fmt::Debug for DeviceOnly<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DeviceOnly").finish_non_exhaustive()
    }
}

/// The marker type of something that device code may call. It holds whatever the generic arguments are, so that one
/// which fails its bound is reported only at the call.
pub trait Marked {
    /// Whether it is a method that takes `&self` or `&mut self`.
    const BORROWS_SELF: bool = false;
}

/// A marker whose generic arguments meet their bounds.
///
/// # Safety
///
/// A GPU runs the callee in place of each function that returns this marker.
pub unsafe trait Function: Marked {
    fn callee() -> Callee;
}

/// Holds if the argument at `FROM_END`, counted from the last, is not `#[specialize]`.
#[diagnostic::on_unimplemented(
    message = "the argument for a #[specialize] parameter must be a constant",
    label = "known only when the kernel runs",
    note = "to compile one kernel for each value, compute it on the host and pass it as a #[specialize] parameter"
)]
pub trait TakesRunTime<const FROM_END: usize> {}

/// The marker `F`, as the method of a `#[device]` trait gives it. `Witness` is the associated type by which rustc checks
/// that both the trait and the `impl` have the attribute.
pub struct OfTraitMethod<F, Witness>(F, Witness);

impl<F: Marked, W> Marked for OfTraitMethod<F, W> {
    const BORROWS_SELF: bool = F::BORROWS_SELF;
}

// SAFETY: the callee is that of `F`, whose `unsafe impl` makes the same promise.
unsafe impl<F: Function, W> Function for OfTraitMethod<F, W> {
    fn callee() -> Callee {
        F::callee()
    }
}

#[diagnostic::do_not_recommend]
impl<F: TakesRunTime<FROM_END>, W, const FROM_END: usize> TakesRunTime<FROM_END> for OfTraitMethod<F, W> {}
