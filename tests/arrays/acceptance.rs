//! Sizes that the launch works out, arrays as values, and shared bytes that are used again.

use warpsmith::{Error, Result, prelude::*};

#[kernel(block = 4)]
fn mirror_image(w: usize, h: usize, pixels: &mut [u32]) {
    let mut image = shared::dynamic_array::<u32>([h, w]);
    for i in (thread::idx().x..w * h).step_by(4) {
        image[[i / w, i % w]] = pixels[i];
    }
    block::sync();
    for i in (thread::idx().x..w * h).step_by(4) {
        pixels[i] = image[[i / w, w - 1 - i % w]];
    }
}

testkit::on_each_back_end! {
    fn a_shared_array_takes_its_shape_from_parameters(dev: &Device) -> Result<()> {
        let mut pixels = dev.upload(&[1, 2, 3, 4, 5, 6])?;
        mirror_image(3, 2, &mut pixels).grid(1).run(dev)?;
        assert_eq!(pixels.to_vec()?, [3, 2, 1, 6, 5, 4]);
        let refusal = mirror_image(1000, 1000, &mut pixels).grid(1).run(dev).unwrap_err();
        assert!(matches!(&refusal, Error::Limit { message, .. } if message.contains("4000000")), "{refusal}");
        Ok(())
    }
}

#[device]
fn from_opposite_thread(v: u32) -> u32 {
    let (mut slots, t) = (shared::dynamic_array::<u32>(block::dim().x), thread::idx().x);
    slots[t] = v;
    block::sync();
    slots[slots.len() - 1 - t]
}

#[device]
fn median(row: &[u32]) -> u32 {
    let mut sorted = local::dynamic_array::<u32>(row.len());
    for (n, &v) in row.iter().enumerate() {
        let mut at = n;
        while at > 0 && sorted[at - 1] > v {
            sorted[at] = sorted[at - 1];
            at -= 1;
        }
        sorted[at] = v;
    }
    sorted[sorted.len() / 2]
}

#[kernel]
fn medians_reversed(cols: usize, rows: &[u32], out: &mut [u32]) {
    let t = thread::idx().x;
    out[t] = from_opposite_thread(median(&rows[t * cols..][..cols]));
}

testkit::on_each_back_end! {
    fn helpers_size_their_own_scratch(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(2)?;
        medians_reversed(3, &dev.upload(&[9, 1, 5, 2, 8, 7])?, &mut out).grid(1).block(2).run(dev)?;
        assert_eq!(out.to_vec()?, [7, 5]);
        Ok(())
    }
}

#[device]
fn rotate<T: DeviceCopy>(v: T) -> T {
    let (mut scratch, t) = (shared::array::<T>([32, 32, 40]), thread::idx().x);
    scratch[[t, 31, 39]] = v;
    block::sync();
    let got = scratch[[(t + 1) % 32, 31, 39]];
    block::sync();
    got
}

#[kernel(block = 32)]
fn two_phases(out: &mut [u32]) {
    out[thread::idx().x] = rotate(rotate(thread::idx().x as f32) as u32);
}

testkit::on_each_back_end! {
    fn two_arrays_of_160_kib_fit_one_after_the_other(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(32)?;
        two_phases(&mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, Vec::from_iter((0..32).map(|t| (t + 2) % 32)));
        Ok(())
    }
}
