//! Fences, which make atomics order other memory.
//!
//! Write, fence, atomic in one thread, then atomic, fence, read in another, orders the write before the read.
//!
//! ```
//! use warpsmith::prelude::*;
//!
//! /// The block that finishes last adds up what all have written.
//! #[kernel(block = 1)]
//! fn total(parts: &mut [usize], finished: &mut [usize], sum: &mut [usize]) {
//!     parts[block::idx().x] = block::idx().x;
//!     fence::device();
//!     if finished.atomic_add(0, 1) == grid::dim().x - 1 {
//!         fence::device();
//!         sum[0] = parts.iter().sum();
//!     }
//! }
//!
//! let dev = Device::auto()?;
//! let mut sum = dev.zeros(1)?;
//! total(&mut dev.zeros(4)?, &mut dev.zeros(1)?, &mut sum).grid(4).run(&dev)?;
//! assert_eq!(sum.to_vec()?, [6]);
//! # Ok::<(), warpsmith::Error>(())
//! ```

use super::builtin::builtin;
use crate::compile::input::Builtin;
use crate::compile::ir::{Code, Effects, FenceScope, Native};
use crate::sim;

builtin! {
    /// A fence for the threads of this block: CUDA's `__threadfence_block`.
    fn block() -> () as Block {
        simulator: sim::fence(FenceScope::Block),
        gpu: Builtin::Native(|_| in_c("__threadfence_block", FenceScope::Block)),
    }

    /// A fence for all threads of the launch: CUDA's `__threadfence`.
    fn device() -> () as Device {
        simulator: sim::fence(FenceScope::Device),
        gpu: Builtin::Native(|_| in_c("__threadfence", FenceScope::Device)),
    }
}

fn in_c(name: &str, scope: FenceScope) -> Native {
    Native::new(name, &[], None, Effects::fence(scope), Code::Provided)
}
