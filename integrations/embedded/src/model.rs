//! The kernels and their launches, which the build script and the program share.

use warpsmith::{Result, prelude::*};

pub const WIDTH: usize = 256;
const TILE: usize = 16;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Clamp {
    low: f32,
    high: f32,
}

#[device]
impl Clamp {
    fn apply(self, value: f32) -> f32 {
        value.max(self.low).min(self.high)
    }
}

/// `out = clamp(x * weights)`, through tiles in shared memory.
#[kernel(block = (TILE, TILE), fma)]
fn dense(x: &[f32], weights: &[f32], clamp: Clamp, out: &mut [f32]) {
    let (mut left, mut right) = (shared::array::<f32>([TILE, TILE]), shared::array::<f32>([TILE, TILE]));
    let (Dim3 { x: tx, y: ty, .. }, Dim3 { x: col, y: row, .. }) = (thread::idx(), thread::global_idx());
    let is_inside = row < out.len() / WIDTH;
    let mut sum = 0.0;
    for first in (0..WIDTH).step_by(TILE) {
        left[[ty, tx]] = if is_inside { x[row * WIDTH + first + tx] } else { 0.0 };
        right[[ty, tx]] = weights[(first + ty) * WIDTH + col];
        block::sync();
        for k in 0..TILE {
            sum += left[[ty, k]] * right[[k, tx]];
        }
        block::sync();
    }
    if is_inside {
        out[row * WIDTH + col] = clamp.apply(sum);
    }
}

/// A layer that doubles each value, moves it one column to the right, and clamps it to `0..=100`.
pub struct Layer {
    weights: Buffer<f32>,
}

impl Layer {
    pub fn new(dev: &Device) -> Result<Self> {
        let weight = |i| if i % WIDTH == (i / WIDTH + 1) % WIDTH { 2.0 } else { 0.0 };
        Ok(Self { weights: dev.upload(&Vec::from_iter((0..WIDTH * WIDTH).map(weight)))? })
    }

    pub fn forward(&self, dev: &Device, x: &Buffer<f32>, out: &mut Buffer<f32>) -> Result<()> {
        let (rows, clamp) = (out.len() / WIDTH, Clamp { low: 0.0, high: 100.0 });
        dense(x, &self.weights, clamp, out).threads((WIDTH, rows)).run(dev)
    }
}
