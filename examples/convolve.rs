//! A 1-D convolution. The taps lie in constant memory, and the launch sizes the shared tile to hold their halo.

use warpsmith::prelude::*;

const BLOCK: usize = 128;

#[kernel(block = BLOCK)]
fn convolve(#[constant] taps: &[f32], x: &[f32], y: &mut [f32]) {
    let mut tile = shared::dynamic::<f32>();
    let (t, start, radius) = (thread::idx().x, block::idx().x * BLOCK, taps.len() / 2);
    for slot in (t..tile.len()).step_by(BLOCK) {
        let inside = start + slot >= radius && start + slot - radius < x.len();
        tile[slot] = if inside { x[start + slot - radius] } else { 0.0 };
    }
    block::sync();
    if start + t < y.len() {
        let mut sum = 0.0;
        for k in 0..taps.len() {
            sum += taps[k] * tile[t + taps.len() - 1 - k];
        }
        y[start + t] = sum;
    }
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let signal: Vec<f32> = (0..10_000).map(|i| (i as f32 / 50.0).sin()).collect();
    let (x, mut y) = (dev.upload(&signal)?, dev.zeros::<f32>(signal.len())?);
    for taps in [vec![0.5, 0.0, -0.5], vec![1.0 / 31.0; 31]] {
        convolve(&taps, &x, &mut y).threads(signal.len()).dynamic_shared(BLOCK + taps.len() - 1).run(&dev)?;

        let sample = |i: usize, k: usize| signal.get((i + taps.len() / 2).wrapping_sub(k)).unwrap_or(&0.0);
        let at = |i| taps.iter().enumerate().map(|(k, tap)| tap * sample(i, k)).sum();
        assert_eq!(y.to_vec()?, (0..signal.len()).map(at).collect::<Vec<f32>>());
        println!("convolved {} samples with {} taps on {dev}", signal.len(), taps.len());
    }
    Ok(())
}
