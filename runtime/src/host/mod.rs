//! What host code calls: devices, buffers and launches.
//!
//! A launch goes from the builder (`launch`) to `submit`. Its `plan` holds the kernel's `instance` against the device's
//! `limits`, and is kept among the thread's `recent` ones. On a GPU the launch's integers then choose a `variant`.

mod allocation;
mod argument;
mod buffer;
mod channel;
mod constants;
mod copy;
mod device;
mod dimensions;
mod event;
mod executor;
mod gpu;
mod instance;
mod instances;
mod launch;
mod layout;
mod limits;
mod pinned;
mod plan;
mod properties;
mod queue;
mod recent;
mod region;
mod report;
mod request;
mod simulator;
mod slices;
mod state;
mod submit;
mod suspects;
mod tables;
mod variant;
mod variants;

pub use buffer::{Buffer, BufferSlice, BufferSliceMut};
pub use device::Device;
pub use dimensions::Dimensions;
pub use event::Event;
pub use launch::Launch;
pub use pinned::Pinned;
pub use properties::Properties;
pub use report::{Check, Report};
pub use simulator::Simulator;
pub use slices::{HostSlice, Input, Output};
pub use state::{Needs, NoBlock, NoGrid, Ready};

/// The part of `__private` that lives here.
pub(crate) mod private {
    pub use super::argument::Argument;
    pub use super::executor::{Execution, set_executor};
    pub use super::launch::launch;
    pub use super::report::compile_dump;
    pub use super::request::Kernel;
    pub use super::state::{Needs, NoBlock, NoGrid, Ready};
    pub use crate::ir::Maths;
}
