//! Kernels as users write them lose their checks when a launch allows it, and keep them when it does not.

#![allow(clippy::needless_range_loop, reason = "kernels index several slices at once")]

mod helpers;
mod layouts;
mod left;
mod methods;
mod recurrences;
mod stencils;
mod trees;

use warpsmith::prelude::*;
use warpsmith::{Error, Launch, Report};

/// Runs the launch on an input and an output of these lengths, and reports what it compiles to.
fn try_launch<const N: usize>(
    [input, output]: [usize; 2],
    launch: &impl for<'a> Fn(&'a Buffer<f32>, &'a mut Buffer<f32>) -> Launch<'a, N>,
) -> (warpsmith::Result<()>, Report, String) {
    let device = Device::auto().unwrap();
    let x = device.upload(&(0..input).map(|i| (i * 7 % 11) as f32).collect::<Vec<_>>()).unwrap();
    let out = &mut device.zeros(output).unwrap();
    let (report, source) = (launch(&x, out).compile_for("sm_90").unwrap(), launch(&x, out).cuda_source().unwrap());
    (launch(&x, out).run(&device), report, source)
}

/// With these lengths no check is left. With an output that is one element shorter, one is, and it fails.
/// Gives the CUDA C for the first launch.
#[track_caller]
fn assert_proved<const N: usize>(
    lengths: [usize; 2],
    launch: impl for<'a> Fn(&'a Buffer<f32>, &'a mut Buffer<f32>) -> Launch<'a, N>,
) -> String {
    let (outcome, report, source) = try_launch(lengths, &launch);
    outcome.unwrap();
    assert_eq!(report.checks_left, 0, "{report}\n{source}");

    let (outcome, report, _) = try_launch([lengths[0], lengths[1] - 1], &launch);
    assert!(matches!(outcome, Err(Error::Fault(_))), "{outcome:?}");
    assert!(report.checks_left > 0, "{report}");
    source
}

/// As [`assert_proved`], and all indices are 32 bits wide.
#[track_caller]
fn assert_free<const N: usize>(
    lengths: [usize; 2],
    launch: impl for<'a> Fn(&'a Buffer<f32>, &'a mut Buffer<f32>) -> Launch<'a, N>,
) {
    let source = assert_proved(lengths, launch);
    let has_wide_variable = source.lines().skip_while(|line| !line.contains("__global__")).any(|line| {
        let line = line.trim_start().trim_start_matches("for (").trim_start_matches("const ");
        (line.starts_with("size_t ") || line.starts_with("long long "))
            && line.contains(" = ")
            && !line.contains("] = {")
    });
    assert!(!has_wide_variable, "{source}");
}
