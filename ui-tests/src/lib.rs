//! Correct code, which has to be silent under rustc and `cargo clippy`. Each `#[expect]` is a lint that has to fire.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, unused, unused_qualifications, unused_results, unreachable_pub, trivial_casts)]
#![deny(trivial_numeric_casts, missing_debug_implementations, rust_2018_idioms, unused_lifetimes, clippy::pedantic)]

use warpsmith::prelude::*;

#[cfg(doctest)]
#[doc = include_str!("../../docs/errors.md")]
struct Reference;

const TILE: usize = 16;

/// Weights in constant memory.
#[constant]
pub static WEIGHTS: [f32; 3] = [0.25, 0.5, 0.25];

/// A struct with methods and operators.
#[derive(Clone, Copy, Debug, DeviceCopy, PartialEq)]
#[repr(C)]
pub struct Point {
    /// Across.
    pub x: f32,
    /// Down.
    pub y: f32,
}

/// An enum.
#[derive(Clone, Copy, Debug, DeviceCopy, PartialEq)]
#[repr(u8)]
pub enum Edge {
    /// Repeat the last element.
    Clamp,
    /// Start again.
    Wrap,
}

#[device]
impl Point {
    /// A constructor.
    pub fn splat(value: f32) -> Self {
        Self { x: value, y: value }
    }

    /// A method.
    pub fn norm(&self) -> f32 {
        (self.x * self.x + self.y * self.y).sqrt()
    }
}

#[device]
impl std::ops::Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

/// A generic function.
#[device]
pub fn total<T: Scalar>(values: &[T]) -> T {
    let mut sum = T::ZERO;
    for &value in values {
        sum += value;
    }
    sum
}

#[device]
fn neighbour(i: usize, #[specialize] len: usize, edge: Edge) -> usize {
    match edge {
        Edge::Clamp => (i + 1).min(len - 1),
        Edge::Wrap => (i + 1) % len,
    }
}

/// Uses every kind of memory, and most of what the macros rewrite.
#[kernel(block = (TILE, TILE))]
pub fn blur(#[specialize] radius: usize, #[constant] taps: &[f32], edge: Edge, points: &[Point], out: &mut [f32]) {
    let mut tile = shared::array::<f32>([TILE, TILE + 1]);
    let mut row = local::array::<f32>(2 * radius + 1);
    let mut part = shared::dynamic::<f32>();
    let Dim3 { x, y, .. } = thread::idx();
    assert!(x < TILE && y < TILE, "thread ({x}, {y}) is outside the tile of {}", TILE);
    debug_assert_ne!(points[x], Point::splat(0.0));
    tile[[y, x]] = (points[x] + Point::splat(y as f32)).norm();
    block::sync();
    #[unroll]
    for k in 0..row.len() {
        row[k] = tile[[y, neighbour(x, TILE, edge)]] * WEIGHTS[k % 3] * taps[0];
    }
    part[part.len() - 1] += total(&row[1..]) + total(tile.row(y));
    if matches!(edge, Edge::Wrap) || edge == Edge::Clamp {
        let width = 8;
        println!("{:width$.*} {:?}", 2, part[0], (edge, Some(1)));
    }
    let _ = out.atomic_add(0, warp::sum(part[0]));
}

#[device]
impl PartialEq<f32> for Point {
    fn eq(&self, &norm: &f32) -> bool {
        self.norm() > norm - 0.5 && self.norm() < norm + 0.5
    }
}

/// Reads through references in each way that the simulator is told of.
#[device]
pub fn through_references(&Point { x, .. }: &Point, points: &mut [Point], order: &[usize], rows: &[[u32; 2]]) -> f32 {
    let Point { y, .. } = points[order[0]];
    let mut sum = points[order[1]].x.abs() + points.iter().map(|&Point { x, .. }| x).sum::<f32>();
    let mut found = order.first();
    while let Some(&i @ (0 | 1..=9)) = found {
        found = order.get(i + 1);
        if points[i] == x && warp::any(found < order.last()) {
            continue;
        }
        sum += match &rows[i] {
            [0, _] => block::sum(y),
            &[first, ref second] if first > *second => 1.0,
            _ => 2.0,
        };
    }
    for (point, &[weight, _]) in points.iter_mut().zip(rows) {
        if let Some(&last) = order.last() {
            core::mem::swap(&mut point.x, &mut point.y);
            sum += warp::sum((last + weight as usize) as f32);
        }
    }
    (0..2).for_each(|_| block::sync());
    sum
}

/// A generic kernel with no slice.
#[kernel]
pub fn idle<T: Float, const N: usize>(_values: [T; N]) {}

/// The user's own lints fire, and their attributes work on the function, a parameter and a statement.
#[kernel]
#[expect(unused_mut)]
pub fn untidy(#[expect(unused_variables)] unused: u32, out: &mut [u32]) {
    #[expect(unused_variables)]
    let lane = warp::lane();
    let mut one = 1;
    #[expect(clippy::eq_op)]
    let zero = one - one;
    out[0] = zero;
}

/// A lint of clippy's can be turned on again.
#[device]
#[expect(clippy::cast_precision_loss)]
pub fn rounded(x: u32) -> f32 {
    x as f32
}

#[cfg(any())]
#[kernel]
fn left_out(x: NoSuchType) {}

#[kernel]
#[cfg(any())]
fn left_out_too(x: NoSuchType) {}

mod inner {
    #[warpsmith::kernel]
    pub(crate) fn visible(out: &mut [u32]) {
        out.fill(1);
    }
}

/// Launches a kernel of another module.
///
/// # Errors
///
/// Whatever the device reports.
pub fn launch(dev: &Device) -> warpsmith::Result<()> {
    inner::visible(&mut dev.zeros(1)?).grid(1).block(1).run(dev)
}
