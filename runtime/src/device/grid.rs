//! The size of the launch.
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
use crate::compile::ir::BinaryOp::Mul;
use crate::compile::ir::Special::GridDim;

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
