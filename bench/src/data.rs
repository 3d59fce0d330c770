//! The sizes and the inputs that all kernels share.

use fastrand::Rng;
use warpsmith::prelude::*;

/// The sizes of all workloads. Each long input has `wide * wide` elements.
#[derive(Clone, Copy)]
pub struct Sizes {
    /// The side of the matrix that is transposed, correlated or multiplied by a vector.
    pub wide: usize,
    /// The side of the matrices that are multiplied.
    pub side: usize,
    /// The number of blocks for the kernels with a grid-stride loop.
    pub blocks: usize,
    pub bins: usize,
    /// How many numbers the symmetric polynomials take.
    pub roots: usize,
}

impl Sizes {
    pub const FULL: Self = Self { wide: 8192, side: 4096, blocks: 1056, bins: 4096, roots: 16384 };

    pub fn elements(self) -> usize {
        self.wide * self.wide
    }

    pub fn sparse_rows(self) -> usize {
        self.elements() / PER_ROW
    }
}

pub const PER_ROW: usize = 32;
pub const WINDOW: usize = 7;
/// The degree of the symmetric polynomials. `esp` in `kernels.cu` has it compiled in.
pub const DEGREE: usize = 56;

/// The same elements on the host and on the device.
pub struct Mirrored<T> {
    pub host: Vec<T>,
    pub device: Buffer<T>,
}

pub struct Inputs {
    pub sizes: Sizes,
    pub x: Mirrored<f32>,
    pub y: Mirrored<f32>,
    /// The inputs of the symmetric polynomials. They are small enough that no result overflows an `f32`.
    pub roots: Mirrored<f32>,
    /// The columns of the sparse matrix's elements. Each is near the element's row, as in a banded matrix.
    pub cols: Mirrored<u32>,
    pub keys: Mirrored<u32>,
    pub weights: [f32; 15 * 15],
}

pub struct Outputs {
    pub floats: Buffer<f32>,
    pub counts: Buffer<u32>,
}

fn mirrored<T: DeviceCopy>(
    device: &Device,
    len: usize,
    make: impl FnMut(usize) -> T,
) -> warpsmith::Result<Mirrored<T>> {
    let host: Vec<T> = (0..len).map(make).collect();
    Ok(Mirrored { device: device.upload(&host)?, host })
}

impl Inputs {
    pub fn new(device: &Device, sizes: Sizes) -> warpsmith::Result<Self> {
        let (mut random, len, rows) = (Rng::with_seed(1), sizes.elements(), sizes.sparse_rows());
        let weights = std::array::from_fn(|_| random.f32());
        device.set_constant(&crate::kernels::WEIGHTS, &weights)?;
        Ok(Self {
            sizes,
            x: mirrored(device, len, |_| random.f32())?,
            y: mirrored(device, len, |_| random.f32())?,
            roots: mirrored(device, sizes.roots, |_| random.f32() * 32.0 / sizes.roots as f32)?,
            cols: mirrored(device, len, |i| ((i + random.usize(..64)) % rows) as u32)?,
            keys: mirrored(device, len, |_| random.usize(..sizes.bins) as u32)?,
            weights,
        })
    }
}

impl Outputs {
    pub fn zeros(device: &Device, sizes: Sizes) -> warpsmith::Result<Self> {
        Ok(Self { floats: device.zeros(sizes.elements())?, counts: device.zeros(sizes.bins)? })
    }
}
