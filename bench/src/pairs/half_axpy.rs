//! `y = a * x + y` in `f16`.

use super::harness::{Argument::*, Bench, Call, Outcome, Pair};
use crate::Result;
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "half_axpy", cuda: include_str!("half_axpy.cu"), run };

#[kernel(block = 256, fma)]
fn half_axpy(a: f16, x: &[f16], y: &mut [f16]) {
    let i = thread::global_idx().x;
    if i < y.len() {
        y[i] = a * x[i] + y[i];
    }
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (n, a) = (bench.size(1 << 26, 1000), f16::from_f32(0.7));
    let x = bench.generate(n, |rng, _| f16::from_f32(rng.f32()))?;
    let y = bench.generate(n, |rng, _| f16::from_f32(rng.f32()))?;
    let twin = Call::new("half_axpy", n, [Half(a.to_bits()), Pointer(&x.device), Output, Int(n)]);
    bench
        .contest(&y.device, twin)
        .tolerance(2e-3)
        .run(|y, go| go(half_axpy(a, &x.device, y).threads(n)), |i| a * x.host[i] + y.host[i])
}
