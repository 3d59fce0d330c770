//! GPU kernels in ordinary, stable Rust.

#[cfg(not(all(target_pointer_width = "64", target_endian = "little")))]
compile_error!("warpsmith needs a 64-bit, little-endian host, so that the host and the GPU lay values out alike");

extern crate self as warpsmith;

mod analysis;
mod cuda;
mod emit;
mod error;
mod host;
mod ir;
mod lang;
mod lower;
mod numbers;
mod settings;
mod sim;
mod tree;
mod word_map;

pub use cudarc;
pub use error::{Error, Fault, Result};
pub use half::{bf16, f16};
pub use host::{Buffer, BufferSlice, BufferSliceMut, Device, Event, Pinned, Properties, Simulator};
pub use host::{Check, Dimensions, HostSlice, Input, Launch, Needs, NoBlock, NoGrid, Output, Ready, Report};
pub use lang::{Array1, Array2, Array3, AsMem, AsMemMut, Constant, Declaration, Dim3, Mem, Shape};
pub use lang::{block, fence, grid, local, shared, thread, warp};
pub use numbers::{Float, Int, Scalar};
pub use sim::{Profile, ProfileLine};
pub use tree::{Call, Described as DeviceValue, DeviceCopy, DeviceOnly};
pub use warpsmith_macros::{DeviceCopy, constant, device, kernel};

/// Everything that a kernel and its launch need, but for [`Result`] and [`Error`].
pub mod prelude {
    pub use crate::{Array1, Array2, Array3, Dim3, block, fence, grid, local, shared, thread, warp};
    pub use crate::{Buffer, BufferSlice, BufferSliceMut, Device, Simulator};
    pub use crate::{DeviceCopy, bf16, constant, device, f16, kernel};
    pub use crate::{Float, Int, Scalar};
}

/// What the macros expand to. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::host::private::*;
    pub use crate::ir::Type;
    pub use crate::lang::{Mem, Part, read, update, write};
    pub use crate::lower::is_built_in;
    pub use crate::sim::{Frame, Site};
    pub use crate::tree::*;
}
