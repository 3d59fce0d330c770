//! Where the calling thread is.

use super::dim3::{block_dim, dim3_builtin, special, thread_idx};
use crate::ir::BinaryOp::{Add, Mul};
use crate::ir::Special::BlockIdx;

dim3_builtin! {
    /// The thread's position in its block: CUDA's `threadIdx`.
    fn idx() as Idx {
        simulator: |at, axis| at.thread[axis] as usize,
        gpu: |block, axis| thread_idx(block, axis),
    }

    /// The thread's position in the grid: `blockIdx * blockDim + threadIdx`.
    fn global_idx() as GlobalIdx {
        simulator: |at, axis| at.block[axis] as usize * at.block_dim[axis] as usize + at.thread[axis] as usize,
        gpu: |block, axis| {
            special(BlockIdx, axis).binary(Mul, &block_dim(block, axis)).binary(Add, &thread_idx(block, axis))
        },
    }
}
