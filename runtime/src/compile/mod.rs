//! From a function's syntax and rustc's types to CUDA C. Nothing here knows the driver or the simulator.
//!
//! [`lower`] turns the [`input`] into the [`ir`] of one instance, with the help of [`numbers`] and [`placement`].
//! [`prove`] finds the checks that a launch cannot fail, [`transform`] makes the variant, and [`emit`] prints it.

pub mod emit;
pub mod input;
pub mod ir;
pub mod lower;
pub mod numbers;
pub mod placement;
pub mod prove;
pub mod transform;
