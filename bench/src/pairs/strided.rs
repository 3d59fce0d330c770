//! Makes a permuted tensor of rank 4 contiguous. The hand-tuned CUDA C multiplies where the others divide.

use super::harness::{Argument::*, Bench, Call, Outcome, Pair};
use crate::Result;
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "strided", cuda: include_str!("strided.cu"), run };

const RANK: usize = 4;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Layout {
    shape: [usize; RANK],
    strides: [usize; RANK],
}

#[kernel(block = 256)]
fn strided(layout: Layout, x: &[f32], y: &mut [f32]) {
    let i = thread::global_idx().x;
    if i >= y.len() {
        return;
    }
    let (mut rest, mut offset) = (i, 0);
    for (&len, &stride) in layout.shape.iter().zip(&layout.strides).rev() {
        offset += rest % len * stride;
        rest /= len;
    }
    y[i] = x[offset];
}

/// The least `shift` with `divisor <= 1 << shift`.
fn shift(divisor: usize) -> usize {
    divisor.next_power_of_two().ilog2() as usize
}

/// For each `n` below 2^31, `n / divisor` is `((n * multiplier >> 32) + n) >> shift`.
fn multiplier(divisor: usize) -> usize {
    (((1 << shift(divisor)) - divisor) << 32) / divisor + 1
}

fn run(bench: &Bench) -> Result<Outcome> {
    // 0.1% more than 2^26 elements, since exactly that many would make every length a power of two.
    let [a, b, c, d] = bench.size([48, 70, 125, 160], [3, 5, 7, 6]);
    let n = a * b * c * d;
    // The source has the shape `[a, b, c, d]`. Its last axis stays last, so that reads are coalesced.
    let layout = Layout { shape: [c, a, b, d], strides: [d, b * c * d, c * d, 1] };
    let x = bench.generate(n, |rng, _| rng.f32())?;
    let call = |kernel, fields: &[[usize; RANK]]| {
        let fields = fields.as_flattened().iter().map(|field| *field as u32).collect();
        Call::new(kernel, n, [Struct(fields), Pointer(&x.device), Output, Int(n)])
    };
    let Layout { shape, strides } = layout;
    let expected = |i: usize| {
        let (in_c, in_a, in_b, in_d) = (i / (a * b * d), i / (b * d) % a, i / d % b, i % d);
        x.host[((in_a * b + in_b) * c + in_c) * d + in_d]
    };
    bench
        .contest(&bench.device.zeros(n)?, call("strided", &[shape, strides]))
        .tuned(call("strided_tuned", &[shape, strides, shape.map(multiplier), shape.map(shift)]))
        .run(|y, go| go(strided(layout, &x.device, y).threads(n)), expected)
}
