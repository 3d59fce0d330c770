//! Multiplies a sparse matrix of dense 4 by 4 blocks with a vector, with a thread for each row.

use crate::Result;
use crate::pairs::harness::{Argument::*, Bench, Call, Graph, Outcome, Pair};
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "bsr", cuda: include_str!("bsr.cu"), run };

const SIDE: usize = 4;

#[kernel(block = 128, fma)]
fn bsr(starts: &[u32], columns: &[u32], blocks: &[f32], x: &[f32], y: &mut [f32]) {
    let row = thread::global_idx().x;
    if row >= y.len() {
        return;
    }
    let (block_row, within) = (row / SIDE, row % SIDE);
    let mut sum = 0.0;
    for entry in starts[block_row] as usize..starts[block_row + 1] as usize {
        let coefficients = &blocks[(entry * SIDE + within) * SIDE..][..SIDE];
        let inputs = &x[columns[entry] as usize * SIDE..][..SIDE];
        sum += coefficients.iter().zip(inputs).map(|(a, b)| a * b).sum::<f32>();
    }
    y[row] = sum;
}

fn run(bench: &Bench) -> Result<Outcome> {
    let block_rows = bench.size(1 << 19, 75);
    let rows = block_rows * SIDE;
    let pattern = Graph::random(bench, block_rows, 8.0)?;
    let blocks = bench.generate(pattern.targets.device.len() * SIDE * SIDE, |rng, _| rng.f32() - 0.5)?;
    let x = bench.generate(rows, |rng, _| rng.f32())?;
    let expected = |row: usize| {
        let mut sum = 0.0;
        for (entry, column) in pattern.edges(row / SIDE) {
            for k in 0..SIDE {
                sum += blocks.host[entry * SIDE * SIDE + row % SIDE * SIDE + k] * x.host[column * SIDE + k];
            }
        }
        sum
    };
    let (starts, columns) = (&pattern.starts.device, &pattern.targets.device);
    let arguments = [Pointer(starts), Pointer(columns), Pointer(&blocks.device), Pointer(&x.device), Output, Int(rows)];
    bench
        .contest(&bench.device.zeros(rows)?, Call::new("bsr", rows, arguments))
        .tolerance(1e-4)
        .run(|y, go| go(bsr(starts, columns, &blocks.device, &x.device, y).threads(rows)), expected)
}
