//! What counts as a constant size.

use warpsmith::{Result, prelude::*};

const WIDTH: usize = 37;
const AREA: f32 = 50.0;
const NARROW: u8 = 6;

const fn padded(len: usize) -> usize {
    len + 1
}

/// Its methods are named like those of numbers.
#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Tiling {
    side: usize,
    weights: [f32; 5],
}

impl Tiling {
    const fn log2(self) -> usize {
        self.side + 100
    }

    const fn abs(self) -> usize {
        self.side + 200
    }
}

const TILING: Tiling = Tiling { side: 8, weights: [0.0; 5] };

#[device]
fn three() -> [u8; 3] {
    [1, 2, 3]
}

#[device]
fn len_of(#[specialize] len: usize) -> usize {
    local::array::<u8>(len).len()
}

#[kernel(block = (4, 2))]
fn sizes(#[specialize] n: usize, #[specialize] sigma: f32, #[specialize] small: u8, tiling: Tiling, out: &mut [usize]) {
    let side = WIDTH / 2;
    let (twice, bits) = (padded(side) * 2, 1);
    let _: u8 = bits;
    let from_a_helper = three();
    let lens = [
        shared::array::<u8>(n.next_multiple_of(8) + n.ilog2() as usize + n.clamp(1, 4)).len(),
        shared::array::<u8>(usize::from(small) + usize::from(NARROW)).len(),
        shared::array::<u8>((3.0 * sigma).ceil() as usize + sigma.powi(3).ln().round() as usize).len(),
        shared::array::<u8>(f16::from_f32(sigma).sqrt().to_f32().ceil() as usize).len(),
        shared::array::<u8>(WIDTH.next_multiple_of(8) + WIDTH.clamp(1, 4) + AREA.sqrt().floor() as usize).len(),
        shared::array::<u8>(n.saturating_pow(40).count_ones() as usize + n.to_le_bytes()[0] as usize).len(),
        shared::array::<u8>(TILING.log2() + TILING.abs()).len(),
        shared::array::<u8>(tiling.weights.len() + from_a_helper.len()).len(),
        shared::array::<u8>(padded(twice)).len(),
        local::array::<u8>(padded((!bits) as usize)).len(),
        shared::array::<u8>([block::dim().y, block::dim().x + 1]).len(),
        len_of(block::dim().x + WIDTH.isqrt()),
        {
            const INNER: f64 = 17.0;
            local::array::<u8>(INNER.sqrt() as usize + padded(side)).len()
        },
    ];
    if thread::idx().x + thread::idx().y == 0 {
        out.copy_from_slice(&lens);
    }
}

testkit::on_each_back_end! {
    fn methods_lengths_lets_and_the_block_give_constants(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(13)?;
        sizes(10, 2.1, 5, TILING, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [23, 11, 9, 2, 51, 74, 316, 8, 39, 255, 10, 10, 23]);
        Ok(())
    }
}
