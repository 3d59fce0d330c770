//! Adds each value to the sum that its index names.

use super::harness::{Argument::*, Bench, Call, Outcome, Pair};
use crate::Result;
use std::cell::LazyCell;
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "scatter_add", cuda: include_str!("scatter_add.cu"), run };

#[kernel(block = 256)]
fn scatter_add(indices: &[u32], values: &[f32], sums: &mut [f32]) {
    let i = thread::global_idx().x;
    if i < values.len() {
        sums.atomic_add(indices[i] as usize, values[i]);
    }
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (n, bins) = bench.size((1 << 25, 1 << 22), (1000, 90));
    // As in the assembly of a mesh, values that are close together go to sums that are close together.
    let indices = bench.generate(n, |rng, i| ((i * bins / n + rng.usize(..64)) % bins) as u32)?;
    let values = bench.generate(n, |rng, _| rng.f32())?;
    let expected = LazyCell::new(|| {
        let mut sums = vec![0.0; bins];
        indices.host.iter().zip(&values.host).for_each(|(index, value)| sums[*index as usize] += value);
        sums
    });
    let twin = Call::new("scatter_add", n, [Pointer(&indices.device), Pointer(&values.device), Output, Int(n)]);
    bench
        .contest(&bench.device.zeros(bins)?, twin)
        .tolerance(1e-5)
        .run(|sums, go| go(scatter_add(&indices.device, &values.device, sums).threads(n)), |bin| expected[bin])
}
