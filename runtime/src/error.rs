//! What can go wrong on the host.

use std::fmt;

/// The result of a call on the host.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call on the host failed. `Debug` prints what `Display` does, so `main` can return it.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A kernel went wrong while it ran. The device stays usable.
    Fault(Box<Fault>),
    /// A launch asks for more than the device has, and was not started.
    Limit(String),
    /// A kernel holds a mistake that rustc could not see, or NVRTC refused its CUDA C.
    Compile(String),
    /// An argument does not fit the call: a range, a length, or memory of another device.
    Argument(String),
    /// An allocation failed. The device stays usable.
    OutOfMemory(String),
    /// Device memory holds bits that are no value of a `bool` or an enum.
    InvalidValue(String),
    /// The driver or NVRTC is missing or does not fit, or a setting is wrong.
    Setup(String),
    /// The CUDA driver returned an error.
    #[non_exhaustive]
    Driver {
        /// The `CUresult`.
        code: u32,
        /// What the driver calls it, and what follows from it.
        message: String,
    },
}

/// Where and how a kernel went wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The kernel's name in Rust.
    pub kernel: &'static str,
    /// The source file, as `file!()` gives it.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
    /// The column, counted from 1.
    pub column: u32,
    /// The block's index.
    pub block: [u32; 3],
    /// The thread's index in its block.
    pub thread: [u32; 3],
    /// What happened, as a panic would say it.
    pub message: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, file, line, column, block: [bx, by, bz], thread: [tx, ty, tz], message } = self;
        write!(f, "kernel `{kernel}` faulted at {file}:{line}:{column} ")?;
        write!(f, "in block ({bx}, {by}, {bz}), thread ({tx}, {ty}, {tz}):\n{message}")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fault(fault) => fault.fmt(f),
            Self::Limit(message)
            | Self::Compile(message)
            | Self::Argument(message)
            | Self::OutOfMemory(message)
            | Self::InvalidValue(message)
            | Self::Setup(message)
            | Self::Driver { message, .. } => f.write_str(message),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Fault(Box::new(fault))
    }
}
