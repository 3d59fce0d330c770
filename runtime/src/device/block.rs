//! The threads of a block: the block's position, barriers, and results over all its threads.
//!
//! Threads that have returned take no part. All others must reach the same call, through the same chain of calls.
//! Every call that waits is a barrier: what a thread wrote before it, all threads of the block see after it.
//!
//! ```
//! use warpsmith::prelude::*;
//!
//! #[kernel]
//! fn normalize(x: &mut [f32]) {
//!     let t = thread::idx().x;
//!     x[t] /= block::sum(x[t]);
//! }
//!
//! # fn main() -> warpsmith::Result<()> {
//! let dev = Device::auto()?;
//! let mut x = dev.upload(&[1.0, 1.0, 2.0])?;
//! normalize(&mut x).grid(1).block(3).run(&dev)?;
//! assert_eq!(x.to_vec()?, [0.25, 0.25, 0.5]);
//! # Ok(()) }
//! ```

pub use super::block_scans::{exclusive_scan, reduce, scan};

use super::axes::{block_dim, dim3_builtin, special};
use super::builtin::builtin;
use super::reduction::Reduction;
use super::word::scalar;
use crate::Scalar;
use crate::compile::input::Builtin;
use crate::compile::ir::Scalar::{Bool, U64};
use crate::compile::ir::Special::BlockIdx;
use crate::compile::ir::{self, Code, Native};
use crate::sim::{self, Group, MeetingOutcome};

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
        simulator: _ = sim::meet("sync", Group::Block, MeetingOutcome::Order, 0),
        gpu: Builtin::Native(|_| Native::over_block("__syncthreads", &[], None, Code::Provided)),
    }

    /// A barrier that counts the threads whose `predicate` is true.
    fn sync_count(predicate: bool) -> usize as Count {
        simulator: vote("sync_count", |a, b| a + b, predicate) as usize,
        gpu: Builtin::Native(|_| vote_in_c("count", U64)),
    }

    /// A barrier that tells whether `predicate` is true in all threads.
    fn sync_all(predicate: bool) -> bool as All {
        simulator: vote("sync_all", |a, b| a & b, predicate) != 0,
        gpu: Builtin::Native(|_| vote_in_c("and", Bool)),
    }

    /// A barrier that tells whether `predicate` is true in any thread.
    fn sync_any(predicate: bool) -> bool as Any {
        simulator: vote("sync_any", |a, b| a | b, predicate) != 0,
        gpu: Builtin::Native(|_| vote_in_c("or", Bool)),
    }

    /// The sum of `value` over the block, for every thread. Integers wrap, and half floats add up as `f32`.
    fn sum<T: Scalar>(value: T) -> T as Sum {
        simulator: Reduction::Sum.simulate(Group::Block, value),
        gpu: Builtin::Native(|block| Reduction::Sum.over_block(scalar::<T>(), block)),
    }

    /// The least `value` in the block, for every thread. It is NaN only if all are.
    fn min<T: Scalar>(value: T) -> T as Min {
        simulator: Reduction::Min.simulate(Group::Block, value),
        gpu: Builtin::Native(|block| Reduction::Min.over_block(scalar::<T>(), block)),
    }

    /// The greatest `value` in the block, for every thread. It is NaN only if all are.
    fn max<T: Scalar>(value: T) -> T as Max {
        simulator: Reduction::Max.simulate(Group::Block, value),
        gpu: Builtin::Native(|block| Reduction::Max.over_block(scalar::<T>(), block)),
    }
}

#[track_caller]
fn vote(name: &'static str, combine: fn(u64, u64) -> u64, predicate: bool) -> u64 {
    sim::meet(name, Group::Block, MeetingOutcome::Fold(combine), predicate.into())
}

fn vote_in_c(kind: &str, result: ir::Scalar) -> Native {
    let name = format!("__syncthreads_{kind}");
    Native::over_block(&name, &[("predicate", Bool.into())], Some(result), Code::Provided)
}
