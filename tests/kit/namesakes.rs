//! Methods that are named like those of `Complex` and the 8-bit floats. `ui-tests/cases/names` has those that rustc
//! refuses.

use warpsmith::num_complex::Complex32;
use warpsmith::{Result, f8e4m3, prelude::*};

mod on_the_device {
    use super::*;

    #[device]
    pub trait Mirror {
        fn conj(self) -> Self;
    }

    #[device]
    impl Mirror for Complex32 {
        fn conj(self) -> Self {
            Complex32::new(-self.re, self.im)
        }
    }

    /// By value the trait's method comes first, and by reference the inherent one.
    #[kernel(block = 1)]
    pub fn both(x: &mut [Complex32]) {
        let z = x[0];
        let reference = &z;
        (x[0], x[1]) = (z.conj(), reference.conj());
    }
}

mod on_the_host {
    use super::*;

    #[allow(dead_code, reason = "the inherent methods always come first")]
    pub trait Loses {
        fn norm(&self) -> f32 {
            -1.0
        }

        fn to_f32(&mut self) -> f32 {
            -1.0
        }
    }

    impl Loses for Complex32 {}
    impl Loses for f8e4m3 {}

    #[kernel(block = 1)]
    pub fn beside_a_trait(z: Complex32, small: f8e4m3, out: &mut [f32]) {
        (out[0], out[1]) = (z.norm(), small.to_f32());
    }
}

#[kernel(block = 1)]
fn through_references(x: &mut [Complex32], out: &mut [f32]) {
    let mut z = x[0];
    let twice = &&z;
    (out[0], out[1]) = (twice.norm(), twice.norm_sqr());
    let mutable = &mut z;
    (out[2], out[3]) = (mutable.norm(), mutable.scale(2.0).re);
    out[4] = x.iter().map(|item| item.norm() + item.norm_sqr()).sum();
}

testkit::on_each_back_end! {
    fn a_device_trait_runs_where_rustc_picks_it(dev: &Device) -> Result<()> {
        let mut x = dev.upload(&[Complex32::new(3.0, 4.0); 2])?;
        on_the_device::both(&mut x).grid(1).run(dev)?;
        assert_eq!(x.to_vec()?, [Complex32::new(-3.0, 4.0), Complex32::new(3.0, -4.0)]);
        Ok(())
    }

    fn a_plain_trait_that_rustc_does_not_pick_does_no_harm(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(2)?;
        on_the_host::beside_a_trait(Complex32::new(3.0, 4.0), f8e4m3::from_f32(2.0), &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [5.0, 2.0]);
        Ok(())
    }

    fn inherent_methods_work_through_references(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(5)?;
        through_references(&mut dev.upload(&[Complex32::new(3.0, 4.0)])?, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [5.0, 25.0, 5.0, 6.0, 30.0]);
        Ok(())
    }
}

trait Root {
    fn sqrt(self) -> Self;
}

impl Root for Complex32 {
    fn sqrt(self) -> Self {
        self
    }
}

#[kernel(block = 1)]
fn by_a_bound<T: DeviceCopy + Root>(x: &mut [T]) {
    x[0] = x[0].sqrt();
}

#[test]
fn a_plain_bound_of_a_complex_number_is_refused() -> Result<()> {
    let dev = Device::simulator();
    let error = by_a_bound::<Complex32>(&mut dev.zeros(1)?).grid(1).run(&dev).unwrap_err().to_string();
    assert!(error.contains("`sqrt`") && error.contains("#[device]"), "{error}");
    Ok(())
}
