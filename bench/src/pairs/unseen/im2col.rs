//! Unfolds an image's padded patches into columns, so that a convolution becomes a matrix product.

use crate::Result;
use crate::pairs::harness::{Argument::*, Bench, Call, Outcome, Pair};
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "im2col", cuda: include_str!("im2col.cu"), run };

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Geometry {
    channels: i32,
    height: i32,
    width: i32,
    window: i32,
    padding: i32,
    stride: i32,
    out_height: i32,
    out_width: i32,
}

#[kernel(block = 512)]
fn im2col(image: &[f32], shape: Geometry, columns: &mut [f32]) {
    let plane = shape.out_height * shape.out_width;
    let mut index = thread::global_idx().x as i32;
    while index < shape.channels * plane {
        let out_x = index % shape.out_width;
        let out_y = index / shape.out_width % shape.out_height;
        let channel = index / shape.out_width / shape.out_height;
        let mut target = channel * shape.window * shape.window * plane + out_y * shape.out_width + out_x;
        for dy in 0..shape.window {
            for dx in 0..shape.window {
                let y = out_y * shape.stride - shape.padding + dy;
                let x = out_x * shape.stride - shape.padding + dx;
                let inside = (0..shape.height).contains(&y) && (0..shape.width).contains(&x);
                columns[target as usize] =
                    if inside { image[((channel * shape.height + y) * shape.width + x) as usize] } else { 0.0 };
                target += plane;
            }
        }
        index += grid::threads().x as i32;
    }
}

fn run(bench: &Bench) -> Result<Outcome> {
    let ([channels, height, width], threads) = bench.size(([256, 300, 400], 1 << 21), ([7, 19, 22], 512));
    let (window, padding, stride) = (3, 1, 2);
    let [out_height, out_width] = [height, width].map(|side: usize| (side + 2 * padding - window) / stride + 1);
    let image = bench.generate(channels * height * width, |rng, _| rng.f32())?;
    let expected = |i: usize| {
        let (row, column) = (i / (out_height * out_width), i % (out_height * out_width));
        let y = (column / out_width * stride + row / window % window).wrapping_sub(padding);
        let x = (column % out_width * stride + row % window).wrapping_sub(padding);
        if y < height && x < width { image.host[(row / (window * window) * height + y) * width + x] } else { 0.0 }
    };
    let start = bench.device.zeros(channels * window * window * out_height * out_width)?;
    let fields = [channels, height, width, window, padding, stride, out_height, out_width];
    let twin =
        Call::new("im2col", threads, [Pointer(&image.device), Struct(fields.map(|it| it as u32).into()), Output]);
    let [channels, height, width, window, padding, stride, out_height, out_width] = fields.map(|it| it as i32);
    let shape = Geometry { channels, height, width, window, padding, stride, out_height, out_width };
    bench.contest(&start, twin).run(|columns, go| go(im2col(&image.device, shape, columns).threads(threads)), expected)
}
