//! Multiplies a vector by a matrix whose weights are quantised in blocks, as in a model's file. The file's bytes are cast
//! to blocks without a copy, and one kernel serves both formats.

use warpsmith::prelude::*;

/// The weights in a block. A warp takes each row, so each lane takes one weight of each block.
const BLOCK: usize = warp::SIZE;

#[device]
trait Quant: DeviceCopy {
    fn weight(&self, index: usize) -> f32;
}

/// A signed byte for each weight.
#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Q8 {
    scale: f16,
    steps: [i8; BLOCK],
}

#[device]
impl Quant for Q8 {
    fn weight(&self, index: usize) -> f32 {
        self.scale.to_f32() * self.steps[index] as f32
    }
}

/// Four bits for each weight: the first half of the block in the low ones, and the second in the high ones.
#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Q4 {
    scale: f16,
    pairs: [u8; BLOCK / 2],
}

#[device]
impl Quant for Q4 {
    fn weight(&self, index: usize) -> f32 {
        let step = (self.pairs[index % (BLOCK / 2)] >> (4 * (index / (BLOCK / 2)))) & 15;
        self.scale.to_f32() * (step as f32 - 8.0)
    }
}

#[kernel(block = warp::SIZE)]
fn matvec<Q: Quant>(matrix: NdView<Q, 2>, x: &[f32], y: &mut [f32]) {
    let (row, lane) = (matrix.at(block::idx().x), warp::lane());
    let own: f32 = (0..row.len()).map(|k| row[k].weight(lane) * x[k * BLOCK + lane]).sum();
    let total = warp::sum(own);
    if lane == 0 {
        y[block::idx().x] = total;
    }
}

/// Multiplies by a matrix of the format `Q`. `encode` gives the bytes of a block's steps, which follow its scale.
fn check<Q: Quant>(dev: &Device, name: &str, encode: fn(&[i8]) -> Vec<u8>) -> warpsmith::Result<()> {
    let (rows, cols, scale) = (24, 4 * BLOCK, 0.25);
    let steps: Vec<i8> = (0..rows * cols).map(|i| (i * i % 13) as i8 - 6).collect();
    let x: Vec<f32> = (0..cols).map(|i| (i % 5) as f32).collect();
    let block_bytes = |steps| [f16::from_f32(scale).to_le_bytes().to_vec(), encode(steps)].concat();
    let file: Vec<u8> = steps.chunks(BLOCK).flat_map(block_bytes).collect();

    let (bytes, mut y) = (dev.upload(&file)?, dev.zeros(rows)?);
    matvec(bytes.cast::<Q>().view([rows, cols / BLOCK]), &dev.upload(&x)?, &mut y).grid(rows).run(dev)?;

    // Every sum is a small multiple of 1/4, so it is exact in any order.
    let dot = |row: &[i8]| row.iter().zip(&x).map(|(&step, x)| scale * f32::from(step) * x).sum();
    assert_eq!(y.to_vec()?, steps.chunks(cols).map(dot).collect::<Vec<f32>>());
    println!("{name}: {rows} rows of {cols} weights in {} bytes, on {dev}; plain Rust agrees", file.len());
    Ok(())
}

fn main() -> warpsmith::Result<()> {
    let dev = Device::auto()?;
    check::<Q8>(&dev, "Q8", |steps| steps.iter().map(|step| *step as u8).collect())?;
    check::<Q4>(&dev, "Q4", |steps| {
        let (low, high) = steps.split_at(BLOCK / 2);
        low.iter().zip(high).map(|(low, high)| (low + 8) as u8 | ((high + 8) as u8) << 4).collect()
    })
}
