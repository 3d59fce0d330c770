//! From a function's syntax and rustc's types to CUDA C. Nothing here knows the driver or the simulator.
//!
//! [`lower`] turns the [`input`] into the [`ir`] of one instance, with the help of [`numbers`], [`sizing`],
//! [`placement`] and the [`planner`]. [`prove`] finds the checks that a launch cannot fail, [`transform`] makes the variant, and [`emit`] prints it.

pub mod emit;
pub mod input;
pub mod ir;
pub mod lower;
pub mod numbers;
pub mod placement;
pub mod planner;
pub mod prove;
pub mod sizing;
pub mod transform;
