//! The product of a matrix in compressed sparse rows and a vector.

use super::harness::{Argument::*, Bench, Call, Data, Graph, Outcome, Pair};
use crate::Result;
use warpsmith::prelude::*;

pub const THREAD_PER_ROW: Pair = Pair { name: "csr", cuda: include_str!("csr.cu"), run: short_rows };
pub const WARP_PER_ROW: Pair = Pair { name: "csr_warp", cuda: include_str!("csr.cu"), run: long_rows };

#[kernel(block = 256, fma)]
fn csr(starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: &mut [f32]) {
    let row = thread::global_idx().x;
    if row < y.len() {
        let mut sum = 0.0;
        for k in starts[row] as usize..starts[row + 1] as usize {
            sum += values[k] * x[columns[k] as usize];
        }
        y[row] = sum;
    }
}

#[kernel(block = 256, fma)]
fn csr_warp(starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: &mut [f32]) {
    let (row, lane) = (thread::global_idx().x / warp::SIZE, warp::lane());
    if row >= y.len() {
        return;
    }
    let (start, end) = (starts[row] as usize, starts[row + 1] as usize);
    let part: f32 = (start + lane..end).step_by(warp::SIZE).map(|k| values[k] * x[columns[k] as usize]).sum();
    let sum = warp::sum(part);
    if lane == 0 {
        y[row] = sum;
    }
}

struct Product {
    pattern: Graph,
    values: Data<f32>,
    x: Data<f32>,
}

impl Product {
    fn random(bench: &Bench, rows: usize, median_length: f32) -> Result<Self> {
        let pattern = Graph::random(bench, rows, median_length)?;
        let values = bench.generate(pattern.targets.device.len(), |rng, _| rng.f32())?;
        Ok(Self { pattern, values, x: bench.generate(rows, |rng, _| rng.f32())? })
    }

    fn buffers(&self) -> (&Buffer<u32>, &Buffer<u32>, &Buffer<f32>, &Buffer<f32>) {
        (&self.pattern.starts.device, &self.pattern.targets.device, &self.values.device, &self.x.device)
    }

    fn twin(&self, kernel: &'static str, threads: usize) -> Call<'_> {
        let (starts, columns, values, x) = self.buffers();
        Call::new(
            kernel,
            threads,
            [Pointer(starts), Pointer(columns), Pointer(values), Pointer(x), Output, Int(x.len())],
        )
    }

    fn expected(&self, row: usize) -> f32 {
        self.pattern.edges(row).map(|(k, column)| self.values.host[k] * self.x.host[column]).sum()
    }
}

fn short_rows(bench: &Bench) -> Result<Outcome> {
    let rows = bench.size(1_500_000, 300);
    let product = Product::random(bench, rows, 10.0)?;
    let (starts, columns, values, x) = product.buffers();
    bench
        .contest(&bench.device.zeros(rows)?, product.twin("csr", rows))
        .tolerance(1e-4)
        .run(|y, go| go(csr(starts, columns, values, x, y).threads(rows)), |row| product.expected(row))
}

fn long_rows(bench: &Bench) -> Result<Outcome> {
    let rows = bench.size(250_000, 50);
    let (product, threads) = (Product::random(bench, rows, 80.0)?, rows * warp::SIZE);
    let (starts, columns, values, x) = product.buffers();
    bench
        .contest(&bench.device.zeros(rows)?, product.twin("csr_warp", threads))
        .tolerance(1e-4)
        .run(|y, go| go(csr_warp(starts, columns, values, x, y).threads(threads)), |row| product.expected(row))
}
