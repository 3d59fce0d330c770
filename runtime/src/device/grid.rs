//! The size of the launch, and a barrier for all its threads.
//!
//! ```
//! use warpsmith::prelude::*;
//!
//! /// Covers any length with any grid.
//! #[kernel(block = 32)]
//! fn fill(value: u8, x: &mut [u8]) {
//!     for i in (thread::global_idx().x..x.len()).step_by(grid::threads().x) {
//!         x[i] = value;
//!     }
//! }
//!
//! let dev = Device::auto()?;
//! let mut x = dev.zeros(1000)?;
//! fill(7, &mut x).grid(2).run(&dev)?;
//! assert_eq!(x.to_vec()?, [7; 1000]);
//! # Ok::<(), warpsmith::Error>(())
//! ```

use super::axes::{block_dim, dim3_builtin, special};
use super::builtin::builtin;
use crate::compile::input::Builtin;
use crate::compile::ir::BinaryOp::Mul;
use crate::compile::ir::Special::GridDim;
use crate::compile::ir::{Code, Effects, Meeting, Native};
use crate::sim::{self, Group, MeetingOutcome};

dim3_builtin! {
    /// The size of the grid in blocks: CUDA's `gridDim`.
    fn dim() as Dim {
        simulator: |at, axis| at.grid_dim[axis] as usize,
        gpu: |_, axis| special(GridDim, axis),
    }

    /// The size of the grid in threads, which is the step of a grid-stride loop.
    fn threads() as Threads {
        simulator: |at, axis| at.grid_dim[axis] as usize * at.block_dim[axis] as usize,
        gpu: |block, axis| special(GridDim, axis).binary(Mul, &block_dim(block, axis)),
    }
}

builtin! {
    /// Waits for all threads of the grid. What a thread wrote before it, all threads see after it.
    ///
    /// Threads and blocks that have returned take no part. All others must reach the same call, through the same chain
    /// of calls. All blocks must be resident at once, so a larger grid than
    /// [`resident_grid`](crate::Launch::resident_grid) gives is refused.
    ///
    /// ```
    /// use warpsmith::prelude::*;
    ///
    /// #[kernel(block = 2)]
    /// fn reverse(x: &mut [u32]) {
    ///     let i = thread::global_idx().x;
    ///     let value = x[x.len() - 1 - i];
    ///     grid::sync();
    ///     x[i] = value;
    /// }
    ///
    /// let dev = Device::auto()?;
    /// let mut x = dev.upload(&[1, 2, 3, 4])?;
    /// reverse(&mut x).grid(2).run(&dev)?;
    /// assert_eq!(x.to_vec()?, [4, 3, 2, 1]);
    /// # Ok::<(), warpsmith::Error>(())
    /// ```
    fn sync() -> () as Barrier {
        simulator: _ = sim::meet("sync", Group::Grid, MeetingOutcome::Order, 0),
        gpu: Builtin::Native(|_| {
            Native::new("sync_grid", &[], None, Effects::meeting(Meeting::GridBarrier), Code::Provided)
        }),
    }
}
