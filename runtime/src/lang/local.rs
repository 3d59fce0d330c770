//! Memory that is private to a thread.

use super::Shape;
use super::declaration::{Declaration, LOCAL};
use crate::DeviceCopy;

/// An array of zeros that is private to the thread. The shape must be constant.
///
/// In device code this gives an [`Array1`](crate::Array1), [`Array2`](crate::Array2) or [`Array3`](crate::Array3).
#[inline(always)]
pub fn array<T: DeviceCopy>(_shape: impl Shape) -> Declaration<T, LOCAL> {
    Declaration::new()
}
