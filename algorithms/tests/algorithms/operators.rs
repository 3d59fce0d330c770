//! Operators that do not commute, on elements of several layouts.

use fastrand::Rng;
use std::fmt::Debug;
use warpsmith::prelude::*;
use warpsmith_algorithms::Operator;

pub trait Sample: DeviceCopy + PartialEq + Debug {
    fn draw(rng: &mut Rng) -> Self;
}

/// The map `x -> scale * x + shift`. An odd scale loses no bits, so every element counts in a composition.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
pub struct Affine<T> {
    scale: T,
    shift: T,
}

impl<T: Int> Sample for Affine<T> {
    fn draw(rng: &mut Rng) -> Self {
        Self { scale: T::from_u64(rng.u64(..) | 1), shift: T::from_u64(rng.u64(..)) }
    }
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Compose;

#[device]
impl<T: Int> Operator<Affine<T>> for Compose {
    fn identity(self) -> Affine<T> {
        Affine { scale: T::ONE, shift: T::ZERO }
    }

    fn combine(self, earlier: Affine<T>, later: Affine<T>) -> Affine<T> {
        let shift = later.scale.wrapping_mul(earlier.shift).wrapping_add(later.shift);
        Affine { scale: later.scale.wrapping_mul(earlier.scale), shift }
    }
}

/// An element of a segmented sum. It has padding and a `bool`, so its bytes cannot be cast.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
pub struct Segment {
    is_start: bool,
    sum: u64,
}

impl Sample for Segment {
    fn draw(rng: &mut Rng) -> Self {
        Self { is_start: rng.u32(..5000) == 0, sum: rng.u64(..1000) }
    }
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct SegmentedSum;

#[device]
impl Operator<Segment> for SegmentedSum {
    fn identity(self) -> Segment {
        Segment { is_start: false, sum: 0 }
    }

    fn combine(self, earlier: Segment, later: Segment) -> Segment {
        if later.is_start { later } else { Segment { is_start: earlier.is_start, sum: earlier.sum + later.sum } }
    }
}

/// The totals before each position, and then the total of all.
pub fn running_totals<T: DeviceCopy>(values: &[T], op: impl Operator<T>) -> Vec<T> {
    let mut totals = vec![op.identity().value()];
    for &value in values {
        totals.push(op.combine(totals[totals.len() - 1], value).value());
    }
    totals
}
