//! The threads of a block: where it is, barriers, and results over all of them.
//!
//! Threads that have returned take no part. All others must reach the same call, through the same chain of calls.
//! Every call that waits is a barrier: what a thread wrote before it, all threads of the block see after it.

use super::builtin::builtin;
use super::dim3::{block_dim, dim3_builtin, special};
use crate::ir::Special::BlockIdx;
use crate::ir::{Code, Effect, Native};
use crate::sim::{self, Group, Outcome};
use crate::tree::Builtin;

dim3_builtin! {
    /// The block's position in the grid: CUDA's `blockIdx`.
    fn idx() as Idx {
        simulator: |at, axis| at.block[axis] as usize,
        gpu: |_, axis| special(BlockIdx, axis),
    }

    /// The size of the block in threads: CUDA's `blockDim`.
    fn dim() as Dim {
        simulator: |at, axis| at.block_dim[axis] as usize,
        gpu: |block, axis| block_dim(block, axis),
    }
}

builtin! {
    /// Waits for all threads of the block: CUDA's `__syncthreads`.
    fn sync() -> () as Barrier {
        simulator: _ = sim::meet("sync", Group::Block, Outcome::Order, 0),
        gpu: Builtin::Native(|_| Native::new("__syncthreads", &[], None, Effect::Collective, Code::Provided)),
    }
}
