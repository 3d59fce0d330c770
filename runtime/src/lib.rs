//! GPU kernels in ordinary, stable Rust.

#[cfg(not(all(target_pointer_width = "64", target_endian = "little")))]
compile_error!("warpsmith needs a 64-bit, little-endian host, so that the host and the GPU lay values out alike");

extern crate self as warpsmith;

mod analysis;
mod ir;
mod lower;
mod tree;

pub use cudarc;
pub use half::{bf16, f16};
pub use tree::{DeviceCopy, DeviceOnly};

/// Everything that a kernel and its launch need, but for [`Result`] and [`Error`].
pub mod prelude {
    pub use crate::{DeviceCopy, bf16, f16};
}

/// What the macros expand to. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::tree::*;
}
