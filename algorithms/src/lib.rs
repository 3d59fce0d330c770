//! Reductions, scans, selection and sorts on the GPU, written in [`warpsmith`].
//!
//! ```
//! use warpsmith::prelude::*;
//! use warpsmith_algorithms::{Algorithms, Sum};
//!
//! let dev = Device::auto()?;
//! let mut algorithms = Algorithms::new(&dev);
//! let mut x = dev.upload(&[3, -1, 2])?;
//! algorithms.sort(&mut x)?;
//! assert_eq!(x.to_vec()?, [-1, 2, 3]);
//! assert_eq!(algorithms.reduce(&x, Sum)?, 4);
//! # Ok::<(), warpsmith::Error>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | work on whole buffers | [`Algorithms`] |
//! | say how to combine, select or order | [`Operator`], [`Predicate`], [`Key`] |
//! | scan or sort inside a kernel | [`block_scan`], [`block_exclusive_scan`], [`block_sort`], [`block_sort_by`] |

#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations)]

mod in_block;
mod key;
mod look_back;
mod operator;
mod reduce;
mod scan;
mod scratch;
mod select;
mod sort;
mod tile;

pub use in_block::{block_exclusive_scan, block_scan, block_sort, block_sort_by};
pub use key::Key;
pub use operator::{Max, Min, Operator, Sum};
pub use select::Predicate;

use scratch::Scratch;
use warpsmith::{Device, Error, Input, Output, Result};

/// Runs algorithms over whole buffers on one device's stream, and keeps their scratch memory from call to call.
///
/// A method that returns no value only enqueues its work, so a fault in an operator comes out of the next wait. Each
/// method allocates before it writes: after an [`Error::OutOfMemory`], every argument is as it was.
#[derive(Debug)]
pub struct Algorithms {
    device: Device,
    scratch: Scratch,
}

impl Algorithms {
    /// Allocates nothing yet. Scratch grows to what the calls need, and is freed when this value is dropped.
    #[must_use]
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), scratch: Scratch::default() }
    }

    /// The device, with the stream, that the work goes to.
    #[must_use]
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The device memory that this value holds.
    #[must_use]
    pub fn scratch_bytes(&self) -> usize {
        self.scratch.bytes()
    }

    fn check_lengths(&self, method: &str, first: &impl Input, second: &impl Output) -> Result<()> {
        let (first, second) = (first.len(), second.len());
        if first != second {
            let text =
                format!("`{method}` needs two buffers of one length, but they have {first} and {second} elements");
            return Err(Error::argument(text));
        }
        Ok(())
    }
}
