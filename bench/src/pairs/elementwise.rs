//! `y[i] = a * x[i]` with one element for each thread. The hand-tuned CUDA C moves 128 bits in each thread.

use super::harness::{Approximate, Argument, Bench, Call, Outcome, Pair};
use crate::Result;
use warpsmith::prelude::*;

pub const F32: Pair = Pair {
    name: "elementwise_f32",
    cuda: include_str!("elementwise_f32.cu"),
    run: |bench| run(bench, Argument::Float),
};

pub const BF16: Pair = Pair {
    name: "elementwise_bf16",
    cuda: include_str!("elementwise_bf16.cu"),
    run: |bench| run(bench, |a: bf16| Argument::Half(a.to_bits())),
};

#[kernel(block = 256)]
fn scale<T: Float>(a: T, x: &[T], y: &mut [T]) {
    let i = thread::global_idx().x;
    if i < y.len() {
        y[i] = a * x[i];
    }
}

fn run<'a, T: Float + Approximate>(bench: &'a Bench, argument: fn(T) -> Argument<'a>) -> Result<Outcome> {
    let (n, a): (usize, T) = (bench.size(1 << 26, 1000), T::from_f32(1.7));
    let x = bench.generate(n, |rng, _| T::from_f32(rng.f32()))?;
    let arguments = || [argument(a), Argument::Pointer(&x.device), Argument::Output, Argument::Int(n)];
    bench
        .contest(&bench.device.zeros(n)?, Call::new("scale", n, arguments()))
        .tuned(Call::new("scale_tuned", n.div_ceil(16 / size_of::<T>()), arguments()))
        .run(|y, go| go(scale(a, &x.device, y).threads(n)), |i| a * x.host[i])
}
