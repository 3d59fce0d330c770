//! Times the sides of a comparison in turns, so that a change in the card's clock or temperature affects all alike.

use crate::Result;
use std::time::Instant;
use warpsmith::Device;

const ROUNDS: usize = 15;

/// The length of a batch of launches, in seconds. It is long enough for the wait at its end not to count.
const BATCH: f64 = 0.02;

/// Enqueues one launch of one side of a comparison.
pub type Rival<'a> = &'a mut dyn FnMut() -> Result<()>;

/// The median seconds that each rival takes, over batches of launches that end with one wait.
pub fn race<const N: usize>(device: &Device, mut rivals: [Rival; N]) -> Result<[f64; N]> {
    let mut repeats = [0; N];
    for (rival, repeats) in rivals.iter_mut().zip(&mut repeats) {
        batch(device, *rival, 1)?;
        *repeats = (BATCH / batch(device, *rival, 4)?).ceil() as usize;
    }
    let mut times = [const { Vec::new() }; N];
    for round in 0..ROUNDS {
        for turn in (0..N).map(|turn| (turn + round) % N) {
            times[turn].push(batch(device, rivals[turn], repeats[turn])?);
        }
    }
    Ok(times.map(median))
}

fn batch(device: &Device, rival: Rival, repeats: usize) -> Result<f64> {
    device.sync()?;
    let start = Instant::now();
    (0..repeats).try_for_each(|_| rival())?;
    device.sync()?;
    Ok(start.elapsed().as_secs_f64() / repeats as f64)
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// `geomean R worst R`, for ratios of our times to the CUDA C's.
pub fn summary(ratios: &[f64]) -> String {
    let geomean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    format!("geomean {geomean:.2} worst {:.2}", ratios.iter().copied().fold(0.0, f64::max))
}
