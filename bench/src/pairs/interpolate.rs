//! Linear interpolation in a table with uneven knots, which a binary search finds.

use super::harness::{Argument::*, Bench, Call, Outcome, Pair};
use crate::Result;
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "interpolate", cuda: include_str!("interpolate.cu"), run };

#[kernel(block = 256, fma)]
fn interpolate(knots: &[f32], heights: &[f32], x: &[f32], y: &mut [f32]) {
    let i = thread::global_idx().x;
    if i >= x.len() {
        return;
    }
    let at = x[i];
    let right = knots.partition_point(|&knot| knot <= at).clamp(1, knots.len() - 1);
    let left = right - 1;
    let fraction = (at - knots[left]) / (knots[right] - knots[left]);
    y[i] = heights[left] + fraction * (heights[right] - heights[left]);
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (count, n) = bench.size((5000, 1 << 24), (37, 1000));
    let knots = bench.generate(count, |rng, k| k as f32 + 0.8 * rng.f32())?;
    let heights = bench.generate(count, |rng, _| rng.f32())?;
    let x = bench.generate(n, |rng, _| rng.f32() * count as f32)?;
    let twin = Call::new(
        "interpolate",
        n,
        [Pointer(&knots.device), Pointer(&heights.device), Int(count), Pointer(&x.device), Output, Int(n)],
    );
    let expected = |i: usize| {
        let (knots, heights, at) = (&knots.host, &heights.host, x.host[i]);
        let k = (0..count - 1).rfind(|k| knots[*k] <= at).unwrap_or(0);
        heights[k] + (heights[k + 1] - heights[k]) * (at - knots[k]) / (knots[k + 1] - knots[k])
    };
    bench
        .contest(&bench.device.zeros(n)?, twin)
        .tolerance(1e-5)
        .run(|y, go| go(interpolate(&knots.device, &heights.device, &x.device, y).threads(n)), expected)
}
