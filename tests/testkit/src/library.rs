//! Device code for tests to use from another crate.

use warpsmith::prelude::*;

/// The numbers from `low` to `high`.
#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Interval {
    /// The least number of the interval.
    pub low: i32,
    /// The greatest number of the interval.
    pub high: i32,
}

/// The interval from 0 to 1.
pub const UNIT: Interval = Interval { low: 0, high: 1 };

/// The first three primes.
#[constant]
pub static PRIMES: [i32; 3] = [2, 3, 5];

#[device]
impl Interval {
    /// How far the interval's ends are apart.
    pub fn width(&self) -> i32 {
        self.high - self.low
    }
}

#[device]
impl std::ops::Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

/// Runs Euclid's algorithm, through a function that is private to this crate.
#[device]
pub fn greatest_common_divisor<T: Int>(mut a: T, mut b: T) -> T {
    while b != T::ZERO {
        (a, b) = step(a, b);
    }
    a
}

#[device]
fn step<T: Int>(a: T, b: T) -> (T, T) {
    (b, a % b)
}
