//! Kernels as users write them lose their checks when a launch allows it, and keep them when it does not.
//! With or without the checks, every back end gives the same results.

#![allow(clippy::needless_range_loop, reason = "kernels index several slices at once")]

mod data;
mod helpers;
mod layouts;
mod left;
mod methods;
mod recurrences;
mod stencils;
mod trees;

use warpsmith::prelude::*;
use warpsmith::{Error, Launch, Report};

/// Makes three tests of each function that takes a [`Trial`].
macro_rules! trials {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            use crate::Trial;

            #[test]
            fn auto() {
                super::$name(&Trial { device: warpsmith::Device::auto().unwrap(), counts_checks: false });
            }

            #[test]
            #[ignore = "needs a C++ compiler"]
            fn host_c() {
                super::$name(&Trial { device: testkit::host_c(), counts_checks: false });
            }

            #[test]
            #[ignore = "needs NVRTC"]
            fn checks_left() {
                super::$name(&Trial { device: warpsmith::Device::simulator(), counts_checks: true });
            }
        }
    )*};
}
use trials;

/// Makes a launch from an input and an output.
trait Launcher<const N: usize>: for<'a> Fn(&'a Buffer<f32>, &'a mut Buffer<f32>) -> Launch<'a, N> {}

impl<const N: usize, F: for<'a> Fn(&'a Buffer<f32>, &'a mut Buffer<f32>) -> Launch<'a, N>> Launcher<N> for F {}

/// How far apart two results may be, relative to their size. A GPU has its own `exp`, and its own order in a block's sum.
const TOLERANCE: f32 = 1e-5;

struct Trial {
    /// The device under test. It must give the simulator's results, both with proved checks dropped and with all kept.
    device: Device,
    /// Whether to assert on the checks that are left. Only a report lists them, and making one needs NVRTC.
    counts_checks: bool,
}

struct Tried {
    outcome: warpsmith::Result<Vec<f32>>,
    report: Option<Report>,
    source: String,
}

fn buffers(device: &Device, [input, output]: [usize; 2]) -> (Buffer<f32>, Buffer<f32>) {
    let numbers = |len: usize, step: usize| (0..len).map(|i| (i * step % 11) as f32).collect::<Vec<_>>();
    (device.upload(&numbers(input, 7)).unwrap(), device.upload(&numbers(output, 3)).unwrap())
}

fn run<const N: usize>(device: &Device, lengths: [usize; 2], launch: &impl Launcher<N>) -> warpsmith::Result<Vec<f32>> {
    let (x, mut out) = buffers(device, lengths);
    launch(&x, &mut out).run(device).and_then(|()| out.to_vec())
}

fn are_alike(got: &warpsmith::Result<Vec<f32>>, expected: &warpsmith::Result<Vec<f32>>) -> bool {
    match (got, expected) {
        (Ok(got), Ok(expected)) => got.iter().zip(expected).all(|(a, b)| (a - b).abs() <= TOLERANCE * b.abs()),
        // Where several threads fault, any of them may be the first.
        (Err(Error::Fault(_)), Err(Error::Fault(_))) => true,
        _ => false,
    }
}

impl Trial {
    /// Runs the launch on an input and an output of these lengths, and reports what it compiles to.
    #[track_caller]
    fn launch<const N: usize>(&self, lengths: [usize; 2], launch: impl Launcher<N>) -> Tried {
        let (x, mut out) = buffers(&self.device, lengths);
        let source = launch(&x, &mut out).cuda_source().unwrap();
        let outcome = run(&Device::simulator(), lengths, &launch);
        for device in [&self.device, &self.device.with_all_checks()] {
            let got = run(device, lengths, &launch);
            assert!(are_alike(&got, &outcome), "{got:?}, but the simulator gives {outcome:?}\n{source}");
        }
        let report = self.counts_checks.then(|| launch(&x, &mut out).compile_for("sm_90").unwrap());
        Tried { outcome, report, source }
    }

    /// Asserts that no check is left with these lengths, and that the launch faults if the output is one element
    /// shorter. Gives the CUDA C of the first launch.
    #[track_caller]
    fn assert_proved<const N: usize>(&self, lengths: [usize; 2], launch: impl Launcher<N>) -> String {
        let Tried { outcome, report, source } = self.launch(lengths, &launch);
        assert_ne!(outcome.unwrap(), buffers(&self.device, lengths).1.to_vec().unwrap(), "the kernel changes nothing");
        report.inspect(|report| assert_eq!(report.checks_left, 0, "{report}\n{source}"));

        let Tried { outcome, report, .. } = self.launch([lengths[0], lengths[1] - 1], &launch);
        assert!(matches!(outcome, Err(Error::Fault(_))), "{outcome:?}");
        report.inspect(|report| assert!(report.checks_left > 0, "{report}"));
        source
    }

    /// Like [`Self::assert_proved`], and also asserts that the kernel's C declares no 64-bit index variable.
    #[track_caller]
    fn assert_free<const N: usize>(&self, lengths: [usize; 2], launch: impl Launcher<N>) {
        let source = self.assert_proved(lengths, launch);
        let has_wide_variable = source.lines().skip_while(|line| !line.contains("__global__")).any(|line| {
            let line = line.trim_start().trim_start_matches("for (").trim_start_matches("const ");
            (line.starts_with("size_t ") || line.starts_with("long long "))
                && line.contains(" = ")
                && !line.contains("] = {")
        });
        assert!(!has_wide_variable, "{source}");
    }
}
