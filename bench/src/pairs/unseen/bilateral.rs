//! Smooths a grey image but keeps its edges, with tables of weights and a tile in shared memory.

use crate::Result;
use crate::pairs::harness::{Argument::*, Bench, Call, Outcome, Pair};
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "bilateral", cuda: include_str!("bilateral.cu"), run };

const TILE: usize = 16;
const RADIUS: usize = 3;
const WINDOW: usize = 2 * RADIUS + 1;
const PADDED: usize = TILE + 2 * RADIUS;

#[kernel(block = (16, 16), fma)]
fn bilateral(image: &[u8], width: i32, height: i32, by_offset: &[f32], by_contrast: &[f32], smooth: &mut [f32]) {
    let mut tile = shared::array::<u8>([PADDED, PADDED]);
    let (tx, ty) = (thread::idx().x, thread::idx().y);
    let left = (block::idx().x * TILE) as i32 - RADIUS as i32;
    let top = (block::idx().y * TILE) as i32 - RADIUS as i32;
    for row in (ty..PADDED).step_by(TILE) {
        for column in (tx..PADDED).step_by(TILE) {
            let x = (left + column as i32).clamp(0, width - 1);
            let y = (top + row as i32).clamp(0, height - 1);
            tile[[row, column]] = image[(y * width + x) as usize];
        }
    }
    block::sync();

    let (x, y) = (thread::global_idx().x as i32, thread::global_idx().y as i32);
    if x >= width || y >= height {
        return;
    }
    let centre = tile[[ty + RADIUS, tx + RADIUS]];
    let (mut sum, mut total) = (0.0, 0.0);
    for dy in 0..WINDOW {
        for dx in 0..WINDOW {
            let pixel = tile[[ty + dy, tx + dx]];
            let weight = by_offset[dy * WINDOW + dx] * by_contrast[pixel.abs_diff(centre) as usize];
            sum += weight * pixel as f32;
            total += weight;
        }
    }
    smooth[(y * width + x) as usize] = sum / total;
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (width, height) = bench.size((3840, 4320), (37, 21));
    // A noisy chequerboard.
    let image =
        bench.generate(width * height, |rng, i| ((i % width / 25 + i / width / 25) % 2 * 150) as u8 + rng.u8(..40))?;
    let gaussian = |distance: usize, sigma: f32| (-0.5 * (distance as f32 / sigma).powi(2)).exp();
    let by_offset = bench.generate(WINDOW * WINDOW, |_, i| {
        gaussian((i / WINDOW).abs_diff(RADIUS), 2.0) * gaussian((i % WINDOW).abs_diff(RADIUS), 2.0)
    })?;
    let by_contrast = bench.generate(256, |_, contrast| gaussian(contrast, 30.0))?;
    let expected = |i: usize| {
        let (mut sum, mut total) = (0.0, 0.0);
        for (tap, weight) in by_offset.host.iter().enumerate() {
            let x = (i % width + tap % WINDOW).saturating_sub(RADIUS).min(width - 1);
            let y = (i / width + tap / WINDOW).saturating_sub(RADIUS).min(height - 1);
            let pixel = image.host[y * width + x];
            let weight = weight * by_contrast.host[usize::from(pixel.abs_diff(image.host[i]))];
            sum += weight * f32::from(pixel);
            total += weight;
        }
        sum / total
    };
    let (image, by_offset, by_contrast) = (&image.device, &by_offset.device, &by_contrast.device);
    let arguments = [Pointer(image), Int(width), Int(height), Pointer(by_offset), Pointer(by_contrast), Output];
    let twin = Call::new("bilateral", width, arguments).rows(height, TILE as u32);
    bench.contest(&bench.device.zeros(width * height)?, twin).tolerance(1e-4).run(
        |smooth, go| {
            go(bilateral(image, width as i32, height as i32, by_offset, by_contrast, smooth).threads((width, height)))
        },
        expected,
    )
}
