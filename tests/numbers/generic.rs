//! Kernels that know only `Scalar`, `Float` or `Int`.

use warpsmith::Result;
use warpsmith::prelude::*;

#[kernel(block = 1)]
fn summarise<T: Scalar>(x: &[T], out: &mut [T]) {
    let (mut least, mut greatest, mut total) = (T::MAX, T::MIN, T::ZERO);
    for &value in x {
        (least, greatest) = (least.min(value), greatest.max(value));
        total += value.abs().clamp(T::ONE, T::from_i32(8));
    }
    (out[0], out[1], out[2]) = (least, greatest, total / T::from_usize(x.len()));
}

#[kernel(block = 1)]
fn measure<T: Float>(x: &[T], out: &mut [T]) {
    out[0] = x[0].mul_add(x[0], x[1] * x[1]).sqrt();
    out[1] = (T::PI * x[0]).floor().copysign(-T::ONE);
    out[2] = if (T::INFINITY - T::INFINITY).is_nan() { T::EPSILON } else { T::NAN };
}

#[kernel(block = 1)]
fn scramble<T: Int>(x: &[T], out: &mut [T]) {
    out[0] = (x[0] ^ (x[0] >> 1)).rotate_right(T::BITS - 1);
    out[1] = x[0].checked_mul(T::MAX).unwrap_or(T::from_u32(x[0].count_ones()));
    out[2] = (!x[0] & x[1]).saturating_add(T::MAX);
}

fn summary<T: Scalar>(dev: &Device, x: [i32; 3]) -> Result<Vec<f64>> {
    let mut out = dev.zeros::<T>(3)?;
    summarise(&dev.upload(&x.map(T::from_i32))?, &mut out).grid(1).run(dev)?;
    Ok(out.to_vec()?.into_iter().map(T::to_f64).collect())
}

fn check_float<T: Float>(dev: &Device) -> Result<()> {
    let mut out = dev.zeros::<T>(3)?;
    measure(&dev.upload(&[3, 4].map(T::from_i32))?, &mut out).grid(1).run(dev)?;
    assert_eq!(out.to_vec()?, [T::from_i32(5), T::from_i32(-9), T::EPSILON]);
    Ok(())
}

fn check_int<T: Int>(dev: &Device) -> Result<()> {
    let mut out = dev.zeros::<T>(3)?;
    scramble(&dev.upload(&[7, 9].map(T::from_i32))?, &mut out).grid(1).run(dev)?;
    assert_eq!(out.to_vec()?, [T::from_i32(8), T::from_i32(3), T::MAX]);
    Ok(())
}

testkit::on_each_back_end! {
    fn any_scalar(dev: &Device) -> Result<()> {
        assert_eq!(summary::<u8>(dev, [3, 0, 20])?, [0.0, 20.0, 4.0]);
        assert_eq!(summary::<i64>(dev, [-3, 0, 20])?, [-3.0, 20.0, 4.0]);
        assert_eq!(summary::<bf16>(dev, [-3, 0, 20])?, [-3.0, 20.0, 4.0]);
        Ok(())
    }

    fn any_float(dev: &Device) -> Result<()> {
        check_float::<f16>(dev)?;
        check_float::<f64>(dev)
    }

    fn any_int(dev: &Device) -> Result<()> {
        check_int::<i8>(dev)?;
        check_int::<usize>(dev)
    }
}
