//! What a launch does to make a kernel faster changes no result and no fault, and is done where the manual says.

#![allow(clippy::needless_range_loop, reason = "kernels index several slices at once")]

mod division;
mod halves;
mod loops;
mod merging;
mod scatters;
mod structs;

use warpsmith::{Error, Fault, Launch, OptimizationKind};

/// The kinds of optimisation that the launch gets. It needs NVRTC.
fn kinds<const N: usize>(launch: Launch<N>) -> Vec<OptimizationKind> {
    launch.compile_for("sm_90").unwrap().optimizations.iter().map(|optimization| optimization.kind).collect()
}

#[track_caller]
fn fault_of(outcome: warpsmith::Result<()>) -> Fault {
    match outcome {
        Err(Error::Fault(fault)) => Fault::clone(&fault),
        other => panic!("{other:?} is no fault"),
    }
}
