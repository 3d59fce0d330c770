//! Smoothed-particle density and its gradient, summed over each particle's list of neighbours.

use super::harness::{Argument::*, Bench, Call, Float4, Outcome, Pair};
use crate::Result;
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "neighbours", cuda: include_str!("neighbours.cu"), run };

const MAX_NEIGHBOURS: usize = 40;
const RADIUS_SQUARED: f32 = 6.25;

/// A particle's `w` is its mass, and a result's is the density. Neighbour `k` of particle `i` is at `k * n + i`.
#[kernel(block = 128, fma)]
fn neighbours(particles: &[Float4], counts: &[u32], lists: &[u32], radius_squared: f32, fields: &mut [Float4]) {
    let (i, n) = (thread::global_idx().x, particles.len());
    if i >= n {
        return;
    }
    let me = particles[i];
    let mut sum = Float4 { x: 0.0, y: 0.0, z: 0.0, w: 0.0 };
    for k in 0..counts[i] as usize {
        let other = particles[lists[k * n + i] as usize];
        let (dx, dy, dz) = (other.x - me.x, other.y - me.y, other.z - me.z);
        let closeness = radius_squared - (dx * dx + dy * dy + dz * dz);
        if closeness > 0.0 {
            let weight = other.w * closeness * closeness;
            sum.x += weight * dx;
            sum.y += weight * dy;
            sum.z += weight * dz;
            sum.w += weight * closeness;
        }
    }
    fields[i] = sum;
}

fn run(bench: &Bench) -> Result<Outcome> {
    let side: usize = bench.size(100, 7);
    let n = side.pow(3);
    let particles = bench.generate(n, |rng, i| {
        let [x, y, z] = [i, i / side, i / side / side].map(|cell| (cell % side) as f32 + rng.f32());
        Float4 { x, y, z, w: 0.1 * rng.f32() }
    })?;
    let counts = bench.generate(n, |rng, _| rng.u32(24..=MAX_NEIGHBOURS as u32))?;
    // Each list runs through the 5 x 5 x 5 cells around its particle in order, and takes one cell in three.
    let lists = bench.generate(MAX_NEIGHBOURS * n, |rng, at| {
        let cell = 3 * (at / n) + rng.usize(..3);
        let offset = cell % 5 + side * (cell / 5 % 5 + side * (cell / 25));
        ((at + n + offset - 2 * (1 + side + side * side)) % n) as u32
    })?;
    let twin = Call::new(
        "neighbours",
        n,
        [
            Pointer(&particles.device),
            Pointer(&counts.device),
            Pointer(&lists.device),
            Float(RADIUS_SQUARED),
            Output,
            Int(n),
        ],
    );
    let expected = |i: usize| {
        let (me, mut sum) = (particles.host[i], Float4::default());
        for j in lists.host[i..].iter().step_by(n).take(counts.host[i] as usize) {
            let other = particles.host[*j as usize];
            let (dx, dy, dz) = (other.x - me.x, other.y - me.y, other.z - me.z);
            let closeness = (RADIUS_SQUARED - dx * dx - dy * dy - dz * dz).max(0.0);
            let [x, y, z, w] = [dx, dy, dz, closeness].map(|it| it * other.w * closeness.powi(2));
            sum = Float4 { x: sum.x + x, y: sum.y + y, z: sum.z + z, w: sum.w + w };
        }
        sum
    };
    bench.contest(&bench.device.zeros(n)?, twin).tolerance(1e-4).run(
        |out, go| go(neighbours(&particles.device, &counts.device, &lists.device, RADIUS_SQUARED, out).threads(n)),
        expected,
    )
}
