//! Compares every algorithm with the standard library's.

mod gpu;
mod in_block;
mod mistakes;
mod operators;
mod scans;
mod sorts;

use fastrand::Rng;
use std::fmt::Debug;
use warpsmith::Result;
use warpsmith::prelude::*;

/// Lengths around a warp's row and a `tile`, and one of several tiles. A GPU gets a long one too, in which tiles
/// look back at tiles that are still running.
fn lengths(dev: &Device, rng: &mut Rng, tile: usize) -> Vec<usize> {
    let mut lengths = vec![0, 1, rng.usize(2..128), rng.usize(129..tile), tile, 2 * tile + rng.usize(1..2000)];
    lengths.extend((!dev.is_simulator()).then(|| rng.usize(3_000_000..4_000_000)));
    lengths
}

/// Elements at a random offset in a buffer, between others that must not change.
struct Guarded<T> {
    buffer: Buffer<T>,
    offset: usize,
    len: usize,
    guard: T,
}

impl<T: DeviceCopy + PartialEq + Debug> Guarded<T> {
    fn new(dev: &Device, rng: &mut Rng, values: &[T], guard: T) -> Result<Self> {
        let offset = rng.usize(..4);
        let buffer = dev.upload(&[&[guard; 3][..offset], values, &[guard; 5]].concat())?;
        Ok(Self { buffer, offset, len: values.len(), guard })
    }

    fn part(&mut self) -> BufferSliceMut<'_, T> {
        self.buffer.slice_mut(self.offset..self.offset + self.len)
    }

    fn to_vec(&self) -> Result<Vec<T>> {
        let mut all = self.buffer.to_vec()?;
        let inside = all.drain(self.offset..self.offset + self.len).collect();
        assert!(all.iter().all(|value| *value == self.guard), "elements outside the slice changed: {all:?}");
        Ok(inside)
    }
}

/// As `assert_eq!`, but shows only the first difference.
#[track_caller]
fn assert_same<T: PartialEq + Debug>(actual: &[T], expected: &[T]) {
    assert_eq!(actual.len(), expected.len());
    if let Some(i) = (0..actual.len()).find(|&i| actual[i] != expected[i]) {
        panic!("element {i} of {} is {:?}, not {:?}", actual.len(), actual[i], expected[i]);
    }
}
