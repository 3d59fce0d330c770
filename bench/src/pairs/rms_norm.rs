//! Divides each row of `f16`s by its root mean square, with one block for each row and sums in `f32`.

use super::harness::{Argument::*, Bench, Call, Outcome, Pair};
use crate::Result;
use warpsmith::{math, prelude::*};

pub const PAIR: Pair = Pair { name: "rms_norm", cuda: include_str!("rms_norm.cu"), run };

const THREADS: usize = 256;
const EPSILON: f32 = 1e-5;

#[kernel(block = THREADS, fma)]
fn rms_norm(x: &[f16], weights: &[f16], y: &mut [f16]) {
    let (row, t, width) = (block::idx().x, thread::idx().x, weights.len());
    let input = &x[row * width..(row + 1) * width];
    let mut squares = 0.0;
    for k in (t..width).step_by(THREADS) {
        let value = input[k].to_f32();
        squares += value * value;
    }
    let scale = math::rsqrt(block::sum(squares) / width as f32 + EPSILON);
    for k in (t..width).step_by(THREADS) {
        y[row * width + k] = f16::from_f32(input[k].to_f32() * scale * weights[k].to_f32());
    }
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (rows, width) = bench.size((12_288, 4096), (3, 300));
    let x = bench.generate(rows * width, |rng, _| f16::from_f32(rng.f32() - 0.5))?;
    let weights = bench.generate(width, |rng, _| f16::from_f32(rng.f32() + 0.5))?;
    let twin =
        Call::new("rms_norm", rows * THREADS, [Pointer(&x.device), Pointer(&weights.device), Output, Int(width)]);
    let expected = |i: usize| {
        let squares: f32 = x.host[i - i % width..][..width].iter().map(|value| value.to_f32().powi(2)).sum();
        f16::from_f32(x.host[i].to_f32() * weights.host[i % width].to_f32() / (squares / width as f32 + EPSILON).sqrt())
    };
    bench
        .contest(&bench.device.zeros(rows * width)?, twin)
        .tolerance(2e-3)
        .run(|y, go| go(rms_norm(&x.device, &weights.device, y).grid(rows)), expected)
}
