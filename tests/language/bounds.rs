//! A type parameter keeps the built-in methods of `Float`, `Int` or `Scalar` when it has other bounds too.

use std::fmt::LowerExp;
use warpsmith::{Float as Renamed, Result, prelude::*};

trait Real: Float + Into<f64> {
    const SCALE: u32;
}

impl Real for f32 {
    const SCALE: u32 = 10;
}

#[device]
fn length<T: Renamed>(x: &[T]) -> T {
    x.iter().map(|&part| part * part).fold(T::ZERO, |sum, square| sum + square).sqrt()
}

#[kernel(block = 1)]
fn scaled<T>(x: &[T], out: &mut [f64])
where
    T: Real + LowerExp,
{
    let scale = warp::masked(1).sum(T::from_u32(T::SCALE.max(3).pow(2)));
    out[0] = (length(x) * scale).max(x[0].abs()).into();
    out[0] += x[0].total_cmp(&x[1]) as i8 as f64;
}

testkit::on_each_back_end! {
    fn own_renamed_and_foreign_traits(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(1)?;
        scaled(&dev.upload(&[-3.0f32, 4.0])?, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [499.0]);
        Ok(())
    }
}
