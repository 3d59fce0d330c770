//! Checks that the kernels give the right results before they are timed.

use crate::Result;
use crate::data::{Inputs, Outputs};
use crate::workloads::Workload;
use warpsmith::Device;

/// How many results are compared with plain Rust, evenly spread from the first to the last.
const SAMPLES: usize = 24;

/// The relative error allowed. Every sum here is of positive terms, so rounding stays well below it.
const TOLERANCE: f64 = 5e-4;

/// Launches once into outputs of zeros, checks a sample of the results against plain Rust, and gives them all.
pub fn results(
    device: &Device,
    workload: Workload,
    inputs: &Inputs,
    launch: impl FnOnce(&mut Outputs) -> Result<()>,
) -> Result<Vec<f32>> {
    let (mut outputs, count) = (Outputs::zeros(device, inputs.sizes)?, workload.outputs(inputs.sizes));
    launch(&mut outputs)?;
    let found = match workload {
        Workload::Histogram => outputs.counts.to_vec()?.into_iter().map(|count| count as f32).collect(),
        _ => outputs.floats.slice(..count).to_vec()?,
    };
    let samples = (0..SAMPLES).map(|sample| sample * (count - 1) / (SAMPLES - 1));
    agree(workload, samples.map(|index| (index, found[index], workload.expected(inputs, index))))?;
    Ok(found)
}

/// Fails unless every result is within the tolerance. Each item is an index, a result, and the value that it should
/// have.
pub fn agree(workload: Workload, results: impl IntoIterator<Item = (usize, f32, f64)>) -> Result<()> {
    let is_close = |found: f32, expected: f64| (f64::from(found) - expected).abs() <= TOLERANCE * expected;
    match results.into_iter().find(|(_, found, expected)| !is_close(*found, *expected)) {
        Some((index, found, expected)) => {
            Err(format!("{workload:?}: result {index} is {found}, not {expected}").into())
        }
        None => Ok(()),
    }
}
