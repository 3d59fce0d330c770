//! A box blur whose shared tile the launch sizes, from a radius on the command line.
//!
//! `cargo run --example blur [RADIUS [IN.png] OUT.png]`. Without an input it blurs a test pattern.

use std::error::Error;
use std::fs::File;
use std::io::{BufReader, BufWriter};
use warpsmith::prelude::*;

type Pixel = [u8; 4];

const TILE: usize = 16;

/// Each block copies its pixels and a border of `radius` to shared memory, and averages there.
#[kernel(block = (TILE, TILE))]
fn blur(image: &[Pixel], blurred: &mut [Pixel], width: usize, height: usize, radius: usize) {
    let mut tile = shared::dynamic_array::<Pixel>([TILE + 2 * radius, TILE + 2 * radius]);
    let (t, corner, [rows, cols]) = (thread::idx(), block::idx(), tile.shape());
    for row in (t.y..rows).step_by(TILE) {
        for col in (t.x..cols).step_by(TILE) {
            let y = (corner.y * TILE + row).saturating_sub(radius).min(height - 1);
            let x = (corner.x * TILE + col).saturating_sub(radius).min(width - 1);
            tile[[row, col]] = image[y * width + x];
        }
    }
    block::sync();

    let (at, side) = (thread::global_idx(), 2 * radius + 1);
    if at.x < width && at.y < height {
        let mut sums = [0; 4];
        for row in t.y..t.y + side {
            for col in t.x..t.x + side {
                for (sum, channel) in sums.iter_mut().zip(tile[[row, col]]) {
                    *sum += channel as usize;
                }
            }
        }
        blurred[at.y * width + at.x] = sums.map(|sum| (sum / (side * side)) as u8);
    }
}

struct Image {
    pixels: Vec<Pixel>,
    width: usize,
    height: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let usage = "usage: blur [RADIUS [IN.png] OUT.png], with a radius from 0 to 65535";
    let radius = usize::from(arguments.first().map_or(Ok(3), |radius| radius.parse::<u16>()).map_err(|_| usage)?);
    let (image, output) = match arguments.get(1..).unwrap_or_default() {
        [] => (pattern(96, 64), None),
        [output] => (pattern(480, 200), Some(output)),
        [input, output] => (read_png(input).map_err(|error| format!("cannot read {input}: {error}"))?, Some(output)),
        _ => return Err(usage.into()),
    };
    let Image { width, height, .. } = image;

    let dev = Device::auto()?;
    let (pixels, mut blurred) = (dev.upload(&image.pixels)?, dev.zeros(width * height)?);
    blur(&pixels, &mut blurred, width, height, radius).threads((width, height)).run(&dev)?;
    let blurred = Image { pixels: blurred.to_vec()?, width, height };

    assert!(blurred.pixels == blur_in_plain_rust(&image, radius), "the kernel and plain Rust disagree");
    println!("blurred {width} x {height} pixels by {radius} on {dev}");
    println!("plain Rust agrees");
    output.map_or(Ok(()), |path| {
        write_png(path, &blurred).map_err(|error| format!("cannot write {path}: {error}").into())
    })
}

fn blur_in_plain_rust(image: &Image, radius: usize) -> Vec<Pixel> {
    let near = |at: usize, len: usize| (at..=at + 2 * radius).map(move |i| i.saturating_sub(radius).min(len - 1));
    let average = |at: usize, channel: usize| {
        let row_sum = |y: usize| {
            near(at % image.width, image.width)
                .map(|x| image.pixels[y * image.width + x][channel] as usize)
                .sum::<usize>()
        };
        (near(at / image.width, image.height).map(row_sum).sum::<usize>() / (2 * radius + 1).pow(2)) as u8
    };
    (0..image.pixels.len()).map(|at| std::array::from_fn(|channel| average(at, channel))).collect()
}

/// The test pattern: rings over a chequerboard.
fn pattern(width: usize, height: usize) -> Image {
    let pixel = |at: usize| {
        let (x, y) = (at % width, at / width);
        let distance = (x.abs_diff(width / 2).pow(2) + y.abs_diff(height / 2).pow(2)).isqrt();
        match (distance < height * 9 / 20 && (distance / 15).is_multiple_of(2), (x / 20 + y / 20) % 2) {
            (true, _) => [240, 110, 30, 255],
            (false, 0) => [25, 45, 80, 255],
            (false, _) => [225, 235, 245, 255],
        }
    };
    Image { pixels: (0..width * height).map(pixel).collect(), width, height }
}

fn read_png(path: &str) -> Result<Image, Box<dyn Error>> {
    let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
    decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
    let mut reader = decoder.read_info()?;
    let mut bytes = vec![0; reader.output_buffer_size().ok_or("the image is too large")?];
    let frame = reader.next_frame(&mut bytes)?;
    let pixels = bytes[..frame.buffer_size()].chunks_exact(frame.color_type.samples()).map(|samples| match *samples {
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [samples[0], samples[1], samples[2], samples[3]],
    });
    Ok(Image { pixels: pixels.collect(), width: frame.width as usize, height: frame.height as usize })
}

fn write_png(path: &str, image: &Image) -> Result<(), Box<dyn Error>> {
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path)?), image.width as u32, image.height as u32);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.pixels.as_flattened())?;
    Ok(writer.finish()?)
}
