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

/// A way to combine values, with one that changes nothing.
#[device]
pub trait Monoid: DeviceCopy {
    /// The value that changes nothing.
    const IDENTITY: Self;

    /// Combines two values. It is associative.
    fn combine(self, other: Self) -> Self;
}

#[device]
impl Monoid for u32 {
    const IDENTITY: Self = 0;

    fn combine(self, other: Self) -> Self {
        self + other
    }
}

/// A step from the elements of a matrix to the values that are combined.
#[device]
pub trait Lift<T: DeviceCopy>: DeviceCopy {
    /// What the elements become.
    type Value: Monoid;

    /// What `element` becomes.
    fn lift(&self, element: T) -> Self::Value;
}

/// One row of a matrix. Its field is private to this crate.
#[device]
pub struct Row<'a, T>(NdView<'a, T, 1>);

#[device]
impl<'a, T: DeviceCopy> Row<'a, T> {
    /// The row `index` of `matrix`.
    pub fn of(matrix: NdView<'a, T, 2>, index: usize) -> Self {
        Self(matrix.at(index))
    }

    /// Combines what `map` makes of each element.
    pub fn fold<M: Monoid>(&self, mut map: impl FnMut(T) -> M) -> M {
        (0..self.0.len()).fold(M::IDENTITY, |total, i| total.combine(map(self.0[i])))
    }
}

/// Combines what `lift` makes of the elements of each row. A block of one thread takes each row.
#[kernel(block = 1)]
pub fn fold_rows<T: DeviceCopy, L: Lift<T>>(lift: L, matrix: NdView<T, 2>, out: &mut [L::Value]) {
    let row = block::idx().x;
    out[row] = Row::of(matrix, row).fold(|element| lift.lift(element));
}
