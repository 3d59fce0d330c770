//! Rust's constants in device code, and what counts as a constant size.

use warpsmith::{Result, prelude::*};

const ROWS: usize = 3;
const SHAPE: [usize; 2] = [2, 5];
const WEIGHTS: &[f32] = &[0.25, 0.5];
const PAIRS: [(u8, Option<i16>); 2] = [(1, None), (2, Some(-3))];
static STRIDE: usize = 4;

#[constant]
static GAIN: f32 = 2.0;

const fn padded(len: usize) -> usize {
    len.next_multiple_of(8)
}

#[device]
fn scratch_len<const N: usize>(#[specialize] wide: bool) -> usize {
    local::array::<u8>(if wide { N * 2 } else { N }).len()
}

same_as_rust! {
    fn a_const_block_keeps_its_type_beside_an_inner_item(x: u32 = [1, 2]) -> [u64; 3] {
        let mut found = [0; 3];
        if x < 9 {
            const AT: usize = 1;
            let (byte, wide, table): (u8, u64, [u64; 2]) = (const { 200 }, const { 1 << 31 }, const { [5, 6] });
            found = [byte.wrapping_add(100) as u64, wide << AT, table[x as usize - AT]];
        }
        found
    }
}

gives! {
    fn a_constant_slice_of_empty_elements_has_its_length(out: &mut [usize]) = [3, 3], {
        const EMPTIES: &[[u32; 0]] = &[[], [], []];
        out[0] = EMPTIES.len();
        for _ in EMPTIES {
            out[1] += 1;
        }
    }

    fn constants_of_every_shape(out: &mut [f32]) = [0.75, -3.0, 8.0, std::f32::consts::PI, 13.0, 8.0], {
        const INNER: f32 = 6.0;
        out[0] = WEIGHTS.iter().sum();
        out[1] = PAIRS[out[0].ceil() as usize].1.unwrap() as f32;
        out[2] = STRIDE as f32 * GAIN;
        out[3] = std::f32::consts::PI;
        {
            const INNER: f32 = 7.0;
            out[4] = INNER;
        }
        out[4] += INNER;
        out[5] = const { padded(ROWS) } as f32;
    }

    fn sizes_fold(out: &mut [usize]) = [8, 10, 16, 7, 5, 6, 12, 9], {
        let through_a_let = padded(ROWS + 1);
        let a = local::array::<f32>(through_a_let);
        let b = shared::array::<u8>(SHAPE);
        let [rows, cols] = b.shape();
        let c = local::array::<u8>((a.len() + 1).next_power_of_two());
        let d = local::array::<u8>(cols.pow(2).div_ceil(4).max(rows).min(100));
        let e = local::array::<u8>([(2.5 * rows as f32) as usize, 1, size_of::<u8>()]);
        let (plain, late) = ([0u8; ROWS], out.len());
        let f = local::array::<u8>(plain.len() * b.shape()[0]);
        out[..6].copy_from_slice(&[a.len(), local::array::<u8>(b.shape()).len(), c.len(), d.len(), e.len(), f.len()]);
        out[6] = scratch_len::<4>(true) + scratch_len::<4>(rows > 2);
        out[7] = late + 1;
    }
}

#[kernel(block = 1)]
fn scale(#[specialize] factor: f32, #[specialize] negate: bool, out: &mut [u32]) {
    out[0] = (if negate { -factor } else { factor }).to_bits();
}

testkit::on_each_back_end! {
    fn each_bit_pattern_of_a_float_is_specialized(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(1)?;
        for (factor, negate, expected) in [(0.0, false, 0.0f32), (-0.0, false, -0.0), (1.5, true, -1.5)] {
            scale(factor, negate, &mut out).grid(1).run(dev)?;
            assert_eq!(out.to_vec()?, [expected.to_bits()]);
        }
        Ok(())
    }
}

const TABLE: [u64; 3] = [2, 5, 9];

#[kernel(block = 250)]
fn look_up(out: &mut [u64]) {
    let i = thread::global_idx().x;
    out[i] = TABLE[i % 3];
}

#[test]
fn many_threads_share_a_const_table() -> Result<()> {
    let dev = Device::auto()?;
    let mut out = dev.zeros(300_000)?;
    look_up(&mut out).threads(300_000).run(&dev)?;
    assert_eq!(out.to_vec()?.iter().sum::<u64>(), 1_600_000);
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn no_thread_copies_a_const_table() -> Result<()> {
    let mut out = Device::simulator().zeros(300_000)?;
    assert_eq!(look_up(&mut out).threads(300_000).compile_for("sm_90")?.local_bytes, 0);
    Ok(())
}
