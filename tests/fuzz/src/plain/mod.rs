//! The built-ins that programs use, in plain Rust. They follow the manual, and share no code with warpsmith.

mod arrays;
mod collectives;
pub mod math;
pub(crate) mod scheduler;
mod views;

pub use arrays::{Array1, Array2, Atomics, local, shared};
pub use collectives::{block, grid, thread, warp};
pub use views::{NdViewMut, Views};
