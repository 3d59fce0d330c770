//! Estimates π and prices an option from random numbers. Each thread has a stream of its own, and the host draws the
//! same streams to check the results.

use warpsmith::{math, prelude::*, random::Philox};

const SEED: u64 = 2011;
const THREADS: usize = 1024;
const SAMPLES: u32 = 50;
const VOLATILITY: f32 = 0.3;

/// How many of one stream's points lie in the unit circle, and what a call option at the money pays over its paths.
#[device]
fn simulate(stream: usize) -> (u32, f32) {
    let mut random = Philox::new(SEED, stream as u64);
    let (mut hits, mut payoff) = (0, 0.0);
    for _ in 0..SAMPLES {
        let (x, y) = (random.uniform::<f32>(), random.uniform::<f32>());
        hits += u32::from(x * x + y * y < 1.0);
        let price = (VOLATILITY * (random.normal::<f32>() - VOLATILITY / 2.0)).exp();
        payoff += (price - 1.0).max(0.0);
    }
    (hits, payoff)
}

#[kernel(block = 256)]
fn monte_carlo(hits: &mut [u32], payoff: &mut [f32]) {
    let own = simulate(thread::global_idx().x);
    let of_block = (block::sum(own.0), block::sum(own.1));
    if thread::idx().x == 0 {
        hits.atomic_add(0, of_block.0);
        payoff.atomic_add(0, of_block.1);
    }
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    let (mut hits, mut payoff) = (dev.zeros(1)?, dev.zeros(1)?);
    monte_carlo(&mut hits, &mut payoff).threads(THREADS).run(&dev)?;
    let (hits, payoff) = (hits.to_vec()?[0], payoff.to_vec()?[0]);

    // The count is exact. The sum differs by its order, and by the last bits of `exp` and `normal`.
    let on_host = Vec::from_iter((0..THREADS).map(|stream| simulate(stream).value()));
    assert_eq!(hits, on_host.iter().map(|result| result.0).sum());
    assert!((payoff / on_host.iter().map(|result| result.1).sum::<f32>() - 1.0).abs() < 1e-4);

    let samples = THREADS as f32 * SAMPLES as f32;
    let (pi, price) = (4.0 * hits as f32 / samples, payoff / samples);
    let black_scholes = math::erf(VOLATILITY / 8f32.sqrt()).value();
    assert!((pi - std::f32::consts::PI).abs() < 0.03 && (price - black_scholes).abs() < 0.004);
    println!("π is about {pi:.3}, and the option is worth {price:.4} ({black_scholes:.4} by formula), on {dev}");
    Ok(())
}
