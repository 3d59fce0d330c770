//! Memory that the threads of a block share. It starts unwritten, and the simulator reports a read of an unwritten
//! element.
//!
//! ```
//! use warpsmith::prelude::*;
//!
//! #[kernel]
//! fn reverse(x: &mut [u32]) {
//!     let mut staged = shared::dynamic_array::<u32>(x.len());
//!     let t = thread::idx().x;
//!     staged[t] = x[t];
//!     block::sync();
//!     x[t] = staged[staged.len() - 1 - t];
//! }
//!
//! let dev = Device::auto()?;
//! let mut x = dev.upload(&[1, 2, 3])?;
//! reverse(&mut x).grid(1).block(3).run(&dev)?;
//! assert_eq!(x.to_vec()?, [3, 2, 1]);
//! # Ok::<(), warpsmith::Error>(())
//! ```
//!
//! Arrays that are never in use together share their bytes, so limits count only the peak.

use super::Shape;
use super::declaration::{COMPUTED, DYNAMIC, DYNAMIC_2D, DYNAMIC_3D, Declaration, SHARED};
use crate::DeviceCopy;

/// An array for the whole block. The shape must be constant, and the array may fill the card's shared memory.
///
/// A declaration that runs again gives the same array as before, unless that one is still owned. Then it gives another.
///
/// In device code this gives an [`Array1`](crate::Array1), [`Array2`](crate::Array2) or [`Array3`](crate::Array3).
#[inline(always)]
pub fn array<T: DeviceCopy>(_shape: impl Shape) -> Declaration<T, SHARED> {
    Declaration::new()
}

/// An array for the whole block, whose shape the launch works out. A new shape needs no compile.
///
/// The shape may use constants, the kernel's parameters, lengths, and the sizes of the block and the grid. It may not
/// depend on a thread's position or on memory.
///
/// A declaration that runs again with the same shape gives the same array, as [`array()`] does. Shapes are the same if
/// they are computed alike from the same values.
#[inline(always)]
pub fn dynamic_array<T: DeviceCopy>(_shape: impl Shape) -> Declaration<T, COMPUTED> {
    Declaration::new()
}

/// An [`Array1`](crate::Array1) for each block, whose length the launch gives with `.dynamic_shared(len)`.
///
/// It may stand only as a `let` directly in a kernel's body.
#[inline(always)]
pub fn dynamic<T: DeviceCopy>() -> Declaration<T, DYNAMIC> {
    Declaration::new()
}

/// An [`Array2`](crate::Array2) for each block, whose shape the launch gives with `.dynamic_shared([rows, cols])`.
///
/// It may stand only as a `let` directly in a kernel's body.
#[inline(always)]
pub fn dynamic_2d<T: DeviceCopy>() -> Declaration<T, DYNAMIC_2D> {
    Declaration::new()
}

/// An [`Array3`](crate::Array3) for each block, whose shape the launch gives with `.dynamic_shared([d0, d1, d2])`.
///
/// It may stand only as a `let` directly in a kernel's body.
#[inline(always)]
pub fn dynamic_3d<T: DeviceCopy>() -> Declaration<T, DYNAMIC_3D> {
    Declaration::new()
}
