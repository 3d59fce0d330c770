//! Types that device code names through an alias or a trait.

use warpsmith::{Result, prelude::*};

trait Element: Scalar {
    type Acc: Float;
}

impl Element for f16 {
    type Acc = f32;
}

impl Element for i32 {
    type Acc = f64;
}

#[kernel(block = 1)]
fn norm<T: Element>(x: &[T], out: &mut [T::Acc]) {
    let mut total = T::Acc::from_f32(11.0);
    for &value in x {
        total += <T::Acc>::from_f64(value.to_f64()) * <T as Element>::Acc::from_f32(value.to_f32());
    }
    out[0] = <<T as Element>::Acc as Float>::sqrt(total);
    out[1] = x.iter().map(|value| value.to_f32()).map(T::Acc::from_f32).fold(T::Acc::ZERO, T::Acc::max);
}

#[device]
type Rows<'a> = (&'a [f32], usize);
#[device]
type Target<'a> = Option<&'a mut [f32]>;
#[device]
type Row<'a> = &'a [f32];
#[device]
type GenericRows<'a, T> = (&'a [T], usize);
type Table = &'static [f32];

const WEIGHTS: Table = &[10.0, 20.0];

#[device]
fn row<'a>(rows: Rows<'a>, r: usize) -> Row<'a> {
    &rows.0[r * rows.1..][..rows.1]
}

#[device]
fn first_of((values, _): Rows<'_>) -> &f32 {
    &values[0]
}

#[device]
fn put(target: Target<'_>, value: f32) {
    if let Some(target) = target {
        target[0] = value;
    }
}

#[device]
fn weighted<T: Scalar>(rows: GenericRows<T>, weights: Table) -> f32 {
    rows.0[rows.1].to_f32() * weights[1]
}

#[kernel(block = 1)]
fn through_aliases(x: &[f32], out: &mut [f32]) {
    let rows: Rows<'_> = (x, 2);
    let plain = [0.0, 1.0];
    out[0] = row(rows, 1)[1] + first_of(rows) + first_of((&plain[..], 2));
    put(Some(&mut out[1..]), weighted(rows, WEIGHTS));
}

#[kernel(block = n)]
fn reversed(#[specialize] n: usize, x: &mut [u32]) {
    let (mut staged, t) = (shared::array::<u32>(n), thread::idx().x);
    staged[t] = x[t];
    block::sync();
    x[t] = staged[n - 1 - t];
}

testkit::on_each_back_end! {
    fn an_associated_type_has_the_functions_of_its_bound(dev: &Device) -> Result<()> {
        let (mut single, mut double) = (dev.zeros::<f32>(2)?, dev.zeros::<f64>(2)?);
        norm(&dev.upload(&[3.0, 4.0].map(f16::from_f32))?, &mut single).grid(1).run(dev)?;
        norm(&dev.upload(&[3, 4])?, &mut double).grid(1).run(dev)?;
        assert_eq!((single.to_vec()?, double.to_vec()?), (vec![6.0, 4.0], vec![6.0, 4.0]));
        Ok(())
    }

    fn an_alias_means_what_it_stands_for(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(2)?;
        through_aliases(&dev.upload(&[1.0, 2.0, 3.0, 4.0])?, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [5.0, 60.0]);
        Ok(())
    }

    fn a_specialized_parameter_gives_the_block_and_a_size(dev: &Device) -> Result<()> {
        let mut x = dev.upload(&[1, 2, 3, 4])?;
        reversed(3, &mut x).grid(1).run(dev)?;
        assert_eq!(x.to_vec()?, [3, 2, 1, 4]);
        Ok(())
    }
}
