//! Inputs that several pairs use, and how results are compared.

use super::Bench;
use crate::Result;
use fastrand::Rng;
use std::fmt::Debug;
use warpsmith::{Buffer, DeviceCopy, bf16, f16};

/// The same values on the host and on the device.
pub struct Data<T: DeviceCopy> {
    pub host: Vec<T>,
    pub device: Buffer<T>,
}

/// An element of an output.
pub trait Approximate: DeviceCopy + Debug {
    /// The distance from `expected`: relative above 1, and absolute below. It is never NaN.
    fn error(self, expected: Self) -> f64;
}

impl Approximate for u32 {
    fn error(self, expected: Self) -> f64 {
        if self == expected { 0.0 } else { f64::INFINITY }
    }
}

macro_rules! approximate_floats {
    ($($float:ty),*) => {$(
        impl Approximate for $float {
            fn error(self, expected: Self) -> f64 {
                let (found, expected) = (f64::from(self), f64::from(expected));
                let error = (found - expected).abs() / expected.abs().max(1.0);
                if error.is_nan() { f64::INFINITY } else { error }
            }
        }
    )*};
}

approximate_floats!(f16, bf16, f32);

/// A position with a mass, or any other four floats. The twins take it as a `float4`.
#[derive(Clone, Copy, Debug, Default, DeviceCopy)]
#[repr(C)]
pub struct Float4 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

impl Approximate for Float4 {
    fn error(self, expected: Self) -> f64 {
        let pairs = [(self.x, expected.x), (self.y, expected.y), (self.z, expected.z), (self.w, expected.w)];
        pairs.into_iter().map(|(found, expected)| found.error(expected)).fold(0.0, f64::max)
    }
}

/// A directed graph, or the pattern of a square sparse matrix, in compressed sparse rows.
pub struct Graph {
    /// Where each vertex's edges begin in `targets`, and where the last vertex's end.
    pub starts: Data<u32>,
    pub targets: Data<u32>,
}

impl Graph {
    /// The degrees are log-normal around `median`: most are within a factor of two, and a few are 20 times as large.
    /// Seven edges in eight lead to a vertex nearby, and the others anywhere.
    pub fn random(bench: &Bench, vertices: usize, median: f32) -> Result<Self> {
        let mut rng = Rng::with_seed(1);
        let mut starts = vec![0];
        for vertex in 0..vertices {
            let normal = (-2.0 * (1.0 - rng.f32()).ln()).sqrt() * (std::f32::consts::TAU * rng.f32()).cos();
            starts.push(starts[vertex] + (median * (0.7 * normal).exp()) as u32);
        }
        let targets = bench.build(starts[vertices] as usize, |rng| {
            let mut targets = Vec::new();
            for vertex in 0..vertices {
                for _ in starts[vertex]..starts[vertex + 1] {
                    let reach = if rng.u8(..8) == 0 { vertices } else { 2048 };
                    targets.push(((vertex + rng.usize(..reach)) % vertices) as u32);
                }
                targets[starts[vertex] as usize..].sort_unstable();
            }
            targets
        })?;
        Ok(Self { starts: bench.build(vertices + 1, |_| starts)?, targets })
    }

    /// The number and the target of each edge of `vertex`.
    pub fn edges(&self, vertex: usize) -> impl Iterator<Item = (usize, usize)> {
        let edges = self.starts.host[vertex] as usize..self.starts.host[vertex + 1] as usize;
        edges.map(|edge| (edge, self.targets.host[edge] as usize))
    }
}
