//! The Fourier transform of each row of a matrix, in shared memory that the launch sizes:
//! `cargo run --example fft -- 1024`. It needs warpsmith's feature `num-complex`.

use std::f32::consts::PI;
use warpsmith::num_complex::{Complex32, Complex64};
use warpsmith::prelude::*;

/// One block transforms each row, whose length is a power of two.
#[kernel(block = 128)]
fn fft(mut signals: NdViewMut<Complex32, 2>) {
    let len = signals.shape()[1];
    let mut row = signals.at_mut(block::idx().x);
    let mut points = shared::dynamic_array::<Complex32>(len);
    let (t, step, stages) = (thread::idx().x, block::dim().x, len.trailing_zeros());

    for i in (t..len).step_by(step) {
        points[i.reverse_bits().unbounded_shr(usize::BITS - stages)] = row[i];
    }
    block::sync();
    for stage in 0..stages {
        let half = 1 << stage;
        for pair in (t..len / 2).step_by(step) {
            let k = pair & (half - 1);
            let low = 2 * pair - k;
            let turned = points[low + half] * Complex32::cis(-PI * k as f32 / half as f32);
            points[low + half] = points[low] - turned;
            points[low] += turned;
        }
        block::sync();
    }
    for i in (t..len).step_by(step) {
        row[i] = points[i];
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let len = std::env::args().nth(1).unwrap_or("512".into());
    let len =
        len.parse().ok().filter(|len: &usize| len.is_power_of_two()).ok_or(format!("`{len}` is no power of two"))?;
    let rows = 4;
    let signals = Vec::from_iter((0..rows * len).map(|i| Complex32::new((i as f32).sin(), (i % 7) as f32 / 7.0)));

    let dev = Device::auto()?;
    let mut spectra = dev.upload(&signals)?;
    fft(spectra.view_mut([rows, len])).grid(rows).run(&dev)?;

    let turn = |n: usize| Complex64::cis(-std::f64::consts::TAU * n as f64 / len as f64);
    for (signal, spectrum) in signals.chunks(len).zip(spectra.to_vec()?.chunks(len)) {
        for (k, given) in spectrum.iter().enumerate() {
            let terms = signal.iter().enumerate().map(|(n, x)| Complex64::new(x.re.into(), x.im.into()) * turn(k * n));
            let error = terms.sum::<Complex64>() - Complex64::new(given.re.into(), given.im.into());
            assert!(error.norm() < 1e-6 * len as f64, "frequency {k} is off by {error}");
        }
    }
    println!("transformed {rows} signals of {len} points on {dev}");
    Ok(())
}
