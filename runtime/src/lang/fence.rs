//! Fences, which make atomics order other memory.
//!
//! Write, fence, atomic in one thread, then atomic, fence, read in another, orders the write before the read.

use super::builtin::builtin;
use crate::ir::{Code, Effect, Native};
use crate::sim::{self, FENCE, Scope};
use crate::tree::Builtin;

builtin! {
    /// A fence for the threads of this block: CUDA's `__threadfence_block`.
    fn block() -> () as Block {
        simulator: sim::fence(Scope::Block),
        gpu: Builtin::Native(|_| Native::new(&format!("{FENCE}_block"), &[], None, Effect::Memory, Code::Provided)),
    }

    /// A fence for all threads of the launch: CUDA's `__threadfence`.
    fn device() -> () as Device {
        simulator: sim::fence(Scope::Device),
        gpu: Builtin::Native(|_| Native::new(FENCE, &[], None, Effect::Memory, Code::Provided)),
    }
}
