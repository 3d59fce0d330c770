//! Special functions, wide integers, 8-bit floats, complex and random numbers, and collectives over any type.

mod complex;
mod eight_bit;
mod float_atomics;
mod integers;
mod namesakes;
mod random;
mod scans;
mod shuffles;
mod special;

/// Where the generated C takes different ways: sm_89 has the 8-bit floats, and sm_90 the atomics on `bf16`.
const ARCHITECTURES: [&str; 6] = ["sm_75", "sm_80", "sm_89", "sm_90", "sm_100", "sm_120"];

/// Compiles a launch for each architecture, and checks that its PTX keeps no value in local memory.
fn compiles_everywhere(mut compile_for: impl FnMut(&str) -> warpsmith::Result<warpsmith::Report>) {
    for architecture in ARCHITECTURES {
        let report = compile_for(architecture).unwrap_or_else(|error| panic!("{architecture}: {error}"));
        assert!(!report.ptx.contains(".local"), "{architecture}: {report}");
    }
}
