//! This crate extends the kernels of `testkit::library` with types of its own.

use testkit::library::{Lift, Monoid, Row, fold_rows};
use warpsmith::{Result, prelude::*};

/// A number's digits, which do not commute.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
struct Digits {
    value: u32,
    weight: u32,
}

#[device]
impl Monoid for Digits {
    const IDENTITY: Self = Self { value: 0, weight: 1 };

    fn combine(self, other: Self) -> Self {
        Self { value: self.value * other.weight + other.value, weight: self.weight * other.weight }
    }
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Base(u32);

#[device]
impl Lift<u8> for Base {
    type Value = Digits;

    fn lift(&self, digit: u8) -> Digits {
        Digits { value: digit.into(), weight: self.0 }
    }
}

testkit::on_each_back_end! {
    fn another_crates_kernel_runs_this_crates_impls(dev: &Device) -> Result<()> {
        let (digits, mut out) = (dev.upload(&[1, 2, 3, 4, 5, 6])?, dev.zeros(2)?);
        fold_rows(Base(10), digits.view([3, 2]).permuted([1, 0]), &mut out).grid(2).run(dev)?;
        assert_eq!(out.to_vec()?, [135, 246].map(|value| Digits { value, weight: 1000 }));
        Ok(())
    }
}

gives! {
    fn another_crates_struct_runs_this_crates_closure(out: &mut [u32]) = [70, 2], {
        let mut calls = 0;
        out[0] = Row::of([1, 2, 3, 4].view([2, 2]), 1).fold(|element: u32| {
            calls += 1;
            10 * element
        });
        out[1] = calls;
    }
}
