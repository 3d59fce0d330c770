//! The sizes and the inputs that all kernels share.

use warpsmith::prelude::*;

/// The lengths of the inputs follow from `wide`: each of the long ones has `wide * wide` elements.
#[derive(Clone, Copy)]
pub struct Sizes {
    /// The side of the matrix that is transposed, correlated or multiplied by a vector.
    pub wide: usize,
    /// The side of the matrices that are multiplied.
    pub side: usize,
    /// The grid of the kernels with a grid-stride loop.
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
/// `esp` in `kernels.cu` has this compiled in.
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
    /// Small enough for the polynomials to stay within an `f32`.
    pub roots: Mirrored<f32>,
    /// Each is near its row, as in a banded matrix.
    pub cols: Mirrored<u32>,
    pub keys: Mirrored<u32>,
    pub weights: [f32; 15 * 15],
}

pub struct Outputs {
    pub floats: Buffer<f32>,
    pub counts: Buffer<u32>,
}

/// A linear congruential generator, of which only the upper bits are used.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (((self.0 >> 32) * limit as u64) >> 32) as usize
    }

    fn fraction(&mut self) -> f32 {
        self.below(1 << 24) as f32 / (1 << 24) as f32
    }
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
        let (mut random, len, rows) = (Random(1), sizes.elements(), sizes.sparse_rows());
        let weights = std::array::from_fn(|_| random.fraction());
        device.set_constant(&crate::kernels::WEIGHTS, &weights)?;
        Ok(Self {
            sizes,
            x: mirrored(device, len, |_| random.fraction())?,
            y: mirrored(device, len, |_| random.fraction())?,
            roots: mirrored(device, sizes.roots, |_| random.fraction() * 32.0 / sizes.roots as f32)?,
            cols: mirrored(device, len, |i| ((i + random.below(64)) % rows) as u32)?,
            keys: mirrored(device, len, |_| random.below(sizes.bins) as u32)?,
            weights,
        })
    }
}

impl Outputs {
    pub fn zeros(device: &Device, sizes: Sizes) -> warpsmith::Result<Self> {
        Ok(Self { floats: device.zeros(sizes.elements())?, counts: device.zeros(sizes.bins)? })
    }
}
