//! Gathers each token's row of an embedding table, with one thread for each element.

use super::harness::{Argument::*, Bench, Call, Outcome, Pair};
use crate::Result;
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "embedding", cuda: include_str!("embedding.cu"), run };

#[kernel(block = 256)]
fn embedding(tokens: &[u32], table: &[f32], width: usize, out: &mut [f32]) {
    let i = thread::global_idx().x;
    if i < out.len() {
        let token = tokens[i / width] as usize;
        out[i] = table[token * width + i % width];
    }
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (count, vocabulary, width) = bench.size((1 << 16, 32_000, 768), (30, 50, 24));
    let n = count * width;
    let tokens = bench.generate(count, |rng, _| rng.u32(..vocabulary as u32))?;
    let table = bench.generate(vocabulary * width, |rng, _| rng.f32())?;
    let twin = Call::new("embedding", n, [Pointer(&tokens.device), Pointer(&table.device), Int(width), Output, Int(n)]);
    bench.contest(&bench.device.zeros(n)?, twin).run(
        |out, go| go(embedding(&tokens.device, &table.device, width, out).threads(n)),
        |i| table.host[tokens.host[i / width] as usize * width + i % width],
    )
}
