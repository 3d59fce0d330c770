//! A histogram whose number of bins is chosen at run time: `cargo run --example histogram -- 1000`.
//! Each block counts in shared memory, and then adds its counts to the result.

use std::num::NonZeroUsize;
use warpsmith::prelude::*;

/// The bin of `sample`, where the bins divide `0.0..1.0` evenly. A sample outside that range goes to the nearest bin.
#[device]
fn bin_of(sample: f32, bins: usize) -> usize {
    ((sample * bins as f32) as usize).min(bins - 1)
}

#[kernel(block = 256)]
fn histogram(samples: &[f32], counts: &mut [u32]) {
    let mut bins = shared::dynamic::<u32>();
    let (t, step) = (thread::idx().x, block::dim().x);
    for bin in (t..bins.len()).step_by(step) {
        bins[bin] = 0;
    }
    block::sync();
    for i in (thread::global_idx().x..samples.len()).step_by(grid::threads().x) {
        bins.atomic_add(bin_of(samples[i], bins.len()), 1);
    }
    block::sync();
    for bin in (t..bins.len()).step_by(step) {
        counts.atomic_add(bin, bins[bin]);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bins = std::env::args().nth(1).unwrap_or("100".into());
    let bins = bins.parse::<NonZeroUsize>().map_err(|_| format!("`{bins}` is not a number of bins"))?.get();
    let samples: Vec<f32> = (0..100_000).map(|i| (i as f32).sin().powi(2)).collect();

    let dev = Device::auto()?;
    let mut counts = dev.zeros::<u32>(bins)?;
    histogram(&dev.upload(&samples)?, &mut counts).grid(16).dynamic_shared(bins).run(&dev)?;

    let mut expected = vec![0; bins];
    for sample in &samples {
        expected[((sample * bins as f32) as usize).min(bins - 1)] += 1;
    }
    assert_eq!(counts.to_vec()?, expected);
    println!("counted {} samples into {bins} bins on {dev}", samples.len());
    Ok(())
}
