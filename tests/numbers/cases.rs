//! Known ways in which kernel languages get numbers wrong, each from literals and from buffers.

use warpsmith::prelude::*;
use warpsmith::{Error, Result};

#[kernel(block = 1)]
#[allow(clippy::eq_op, reason = "the width of that `!` is the subject")]
fn promote(bytes: &[u8], shorts: &[u16], out: &mut [u32]) {
    out[0] = ((bytes[0] << 4) >> 4) as u32;
    out[1] = (!bytes[1] == 0xF0) as u32;
    out[2] = (bytes[2].wrapping_add(100) / 2) as u32;
    out[3] = shorts[0].wrapping_mul(shorts[0]) as u32;
    out[4] = ((0xB7u8 << 4) >> 4) as u32;
    out[5] = (!0x0Fu8 == 0xF0) as u32;
    out[6] = (200u8.wrapping_add(100) / 2) as u32;
    out[7] = 65535u16.wrapping_mul(65535) as u32;
}

#[kernel(block = 1)]
#[allow(clippy::cast_nan_to_int, reason = "that cast is the subject")]
fn cast(x: &[f64], out: &mut [[i64; 6]]) {
    out[0] =
        [x[0] as u8 as i64, x[1] as u32 as i64, x[2] as i32 as i64, x[3] as i8 as i64, x[4] as i32 as i64, x[4] as i64];
    out[1] = [
        300.7 as u8 as i64,
        -2.5 as u32 as i64,
        3e10 as i32 as i64,
        -200.0 as i8 as i64,
        f32::NAN as i32 as i64,
        f64::NAN as i64,
    ];
}

const AWKWARD: [f32; 4] = [f32::NEG_INFINITY, f32::from_bits(0x7fc0_0001), -0.0, 7.038531e-26];

#[kernel(block = 1)]
fn literals(doubles: &mut [f64], singles: &mut [f32], wide: &mut [i64]) {
    let tenth = 0.1;
    doubles[0] = tenth;
    doubles[1] = 5e-324;
    doubles[2] = f64::MAX;
    for i in 0..4 {
        singles[i] = AWKWARD[i];
    }
    singles[4] = 0.1;
    singles[5] = 1e-45;
    singles[6] = 7.038531e-26;
    wide[0] = i64::MIN;
    wide[1] = (wide[1] as i32).min(i32::MIN) as i64;
    wide[2] = (wide[2] as u64).max(u64::MAX - 1) as i64;
}

#[kernel(block = 1)]
fn fuse(x: &[f32], out: &mut [f32]) {
    let (a, c) = (1.0 + 1.0 / 4096f32, -(1.0 + 1.0 / 2048f32));
    out[0] = x[0] * x[0] + x[1];
    out[1] = x[0].mul_add(x[0], x[1]);
    out[2] = a * a + c;
    out[3] = a.mul_add(a, c);
}

#[kernel(block = 1)]
fn divide(x: &[i32], takes_remainder: bool, out: &mut [i32]) {
    out[0] = if takes_remainder { x[0] % x[1] } else { x[0] / x[1] };
}

testkit::on_each_back_end! {
    fn promotion(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(8)?;
        promote(&dev.upload(&[0xB7, 0x0F, 200])?, &dev.upload(&[65535])?, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [7, 1, 22, 1, 7, 1, 22, 1]);
        Ok(())
    }

    fn casts(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(2)?;
        cast(&dev.upload(&[300.7, -2.5, 3e10, -200.0, f64::NAN])?, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [[255, 0, 2147483647, -128, 0, 0]; 2]);
        Ok(())
    }

    fn literals_keep_their_bits(dev: &Device) -> Result<()> {
        let (mut doubles, mut singles, mut wide) = (dev.zeros(3)?, dev.zeros(7)?, dev.zeros(3)?);
        literals(&mut doubles, &mut singles, &mut wide).grid(1).run(dev)?;
        let doubles: Vec<_> = doubles.to_vec()?.into_iter().map(f64::to_bits).collect();
        assert_eq!(doubles, [0x3FB999999999999A, 1, f64::MAX.to_bits()]);
        let singles: Vec<_> = singles.to_vec()?.into_iter().map(f32::to_bits).collect();
        assert_eq!(singles, [0xff80_0000, 0x7fc0_0001, 0x8000_0000, 0x15ae_43fd, 0x3dcc_cccd, 1, 0x15ae_43fd]);
        assert_eq!(wide.to_vec()?, [i64::MIN, i32::MIN.into(), -2]);
        Ok(())
    }

    fn only_mul_add_fuses(dev: &Device) -> Result<()> {
        let (x, mut out) = (dev.upload(&[1.0 + 1.0 / 4096.0, -(1.0 + 1.0 / 2048.0)])?, dev.zeros(4)?);
        fuse(&x, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [0.0, 1.0 / 16777216.0, 0.0, 1.0 / 16777216.0]);
        Ok(())
    }

    fn zero_divisor(dev: &Device) -> Result<()> {
        let cases = [
            ([7, 0], false, "attempt to divide by zero"),
            ([7, 0], true, "attempt to calculate the remainder with a divisor of zero"),
            ([i32::MIN, -1], false, "attempt to divide with overflow"),
            ([i32::MIN, -1], true, "attempt to calculate the remainder with overflow"),
        ];
        for (x, takes_remainder, message) in cases {
            let outcome = divide(&dev.upload(&x)?, takes_remainder, &mut dev.zeros(1)?).grid(1).run(dev);
            assert!(matches!(&outcome, Err(Error::Fault(fault)) if fault.message == message), "{outcome:?}");
        }
        Ok(())
    }
}
