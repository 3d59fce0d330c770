//! The size of the launch.

use super::dim3::{block_dim, dim3_builtin, special};
use crate::ir::BinaryOp::Mul;
use crate::ir::Special::GridDim;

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
