//! Device functions that are spelt like the constructors of `Complex`, for which the macros probe the function itself.

use warpsmith::{Result, prelude::*};

#[device]
struct Window<'a, T> {
    values: &'a [T],
    seen: Array1<T>,
}

#[device]
impl<'a, T: Scalar> Window<'a, T> {
    fn new(values: &'a [T], #[specialize] len: usize) -> Self {
        Self { values, seen: local::array::<T>(len) }
    }
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Total(u32);

#[device]
impl Total {
    fn new(values: &[u32], mut weigh: impl FnMut(&u32) -> u32) -> Self {
        Self(values.iter().fold(0, |total, value| total + weigh(value)))
    }
}

#[device]
trait Unit: DeviceCopy {
    fn one() -> Self;
}

#[device]
impl Unit for u32 {
    fn one() -> Self {
        1
    }
}

#[kernel(block = 1)]
fn construct<U: Unit>(x: &[u32], out: &mut [u32], unit: &mut [U]) {
    let (plain, mut calls) = ([5, 6], 0);
    let (of_slice, of_array) = (Window::new(&x[1..], 3), Window::new(&plain, 4));
    out[0] = of_slice.values[0] + of_array.values[1] + (of_slice.seen.len() * of_array.seen.len()) as u32;
    out[1] = Total::new(x, |value| {
        calls += 1;
        value.pow(2) * calls
    })
    .0;
    out[1] += Total::new(&plain, {
        let power = x[0];
        move |value| value.pow(power)
    })
    .0;
    unit[0] = U::one();
}

testkit::on_each_back_end! {
    fn their_arguments_coerce_and_infer_as_in_any_call(dev: &Device) -> Result<()> {
        let (mut out, mut unit) = (dev.zeros(2)?, dev.zeros::<u32>(1)?);
        construct(&dev.upload(&[2, 3])?, &mut out, &mut unit).grid(1).run(dev)?;
        assert_eq!((out.to_vec()?, unit.to_vec()?), (vec![21, 22 + 61], vec![1]));
        Ok(())
    }
}
