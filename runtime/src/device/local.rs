//! Memory that is private to a thread.
//!
//! ```
//! use warpsmith::prelude::*;
//!
//! #[kernel(block = 1)]
//! fn count_distinct(#[specialize] kinds: usize, x: &[usize], count: &mut [u32]) {
//!     let mut seen = local::array::<u32>(kinds);
//!     for &kind in x {
//!         seen[kind] = 1;
//!     }
//!     count[0] = seen.iter().sum();
//! }
//!
//! let dev = Device::auto()?;
//! let mut count = dev.zeros(1)?;
//! count_distinct(8, &dev.upload(&[7, 2, 7])?, &mut count).grid(1).run(&dev)?;
//! assert_eq!(count.to_vec()?, [2]);
//! # Ok::<(), warpsmith::Error>(())
//! ```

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

/// An array of zeros that is private to the thread, and whose shape the launch works out.
///
/// The shape may use what that of [`shared::dynamic_array`](super::shared::dynamic_array) may. A GPU compiles the
/// kernel once for each power of two that the length rounds up to. `len()` and the bounds are exact.
#[inline(always)]
pub fn dynamic_array<T: DeviceCopy>(_shape: impl Shape) -> Declaration<T, LOCAL> {
    Declaration::new()
}
