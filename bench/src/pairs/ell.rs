//! The product of a vector and a sparse matrix in the ELLPACK format, whose rows are padded to one width.

use super::harness::{Argument::*, Bench, Call, Outcome, Pair};
use crate::Result;
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "ell", cuda: include_str!("ell.cu"), run };

/// Entry `k` of a row is at `k * rows + row`. Padding has a negative column.
#[kernel(block = 256, fma)]
fn ell(columns: &[i32], values: &[f32], width: usize, x: &[f32], y: &mut [f32]) {
    let (row, rows) = (thread::global_idx().x, y.len());
    if row < rows {
        let mut sum = 0.0;
        for k in 0..width {
            let column = columns[k * rows + row];
            if column >= 0 {
                sum += values[k * rows + row] * x[column as usize];
            }
        }
        y[row] = sum;
    }
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (rows, width) = bench.size((1_600_000, 27), (300, 9));
    let lengths = bench.generate(rows, |rng, _| rng.usize(width * 2 / 3..=width))?;
    let columns = bench.generate(rows * width, |rng, at| {
        let (k, row) = (at / rows, at % rows);
        if k < lengths.host[row] { ((row + 100 * k + rng.usize(..16)) % rows) as i32 } else { -1 }
    })?;
    let values = bench.generate(rows * width, |rng, _| rng.f32())?;
    let x = bench.generate(rows, |rng, _| rng.f32())?;
    let twin = Call::new(
        "ell",
        rows,
        [Pointer(&columns.device), Pointer(&values.device), Int(width), Pointer(&x.device), Output, Int(rows)],
    );
    let term = |at: usize| values.host[at] * x.host[columns.host[at] as usize];
    bench.contest(&bench.device.zeros(rows)?, twin).tolerance(1e-5).run(
        |y, go| go(ell(&columns.device, &values.device, width, &x.device, y).threads(rows)),
        |row| (0..lengths.host[row]).map(|k| term(k * rows + row)).sum(),
    )
}
