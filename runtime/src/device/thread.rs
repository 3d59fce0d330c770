//! Where the calling thread is.
//!
//! ```
//! use warpsmith::prelude::*;
//!
//! #[kernel(block = 2)]
//! fn positions(out: &mut [usize]) {
//!     out[thread::global_idx().x] = thread::idx().x;
//! }
//!
//! let dev = Device::auto()?;
//! let mut out = dev.zeros(6)?;
//! positions(&mut out).grid(3).run(&dev)?;
//! assert_eq!(out.to_vec()?, [0, 1, 0, 1, 0, 1]);
//! # Ok::<(), warpsmith::Error>(())
//! ```

use super::axes::{block_dim, dim3_builtin, special, thread_idx};
use crate::compile::ir::BinaryOp::{Add, Mul};
use crate::compile::ir::Special::BlockIdx;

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
