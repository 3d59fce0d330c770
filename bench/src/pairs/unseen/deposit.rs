//! Spreads each particle's charge over the eight nearest nodes of a periodic grid, as a particle-in-cell code does.

use crate::Result;
use crate::pairs::harness::{Argument::*, Bench, Call, Outcome, Pair};
use std::cell::LazyCell;
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "deposit", cuda: include_str!("deposit.cu"), run };

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Particle {
    position: [f32; 3],
    charge: f32,
    velocity: [f32; 3],
    mass: f32,
}

/// The nodes on either side of a coordinate that is not negative, and the share of each.
#[device]
fn straddle(coordinate: f32, nodes: usize) -> ([usize; 2], [f32; 2]) {
    let below = coordinate.floor();
    let (node, fraction) = (below as usize, coordinate - below);
    ([node, if node + 1 == nodes { 0 } else { node + 1 }], [1.0 - fraction, fraction])
}

#[kernel(block = 256, fma)]
fn deposit(particles: &[Particle], cells_per_length: f32, mut density: NdViewMut<f32, 3>) {
    let Some(particle) = particles.get(thread::global_idx().x) else { return };
    let [nz, ny, nx] = density.shape();
    let (xs, wx) = straddle(particle.position[0] * cells_per_length, nx);
    let (ys, wy) = straddle(particle.position[1] * cells_per_length, ny);
    let (zs, wz) = straddle(particle.position[2] * cells_per_length, nz);
    for k in 0..2 {
        for j in 0..2 {
            for i in 0..2 {
                density.atomic_add([zs[k], ys[j], xs[i]], particle.charge * wz[k] * wy[j] * wx[i]);
            }
        }
    }
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (n, [nz, ny, nx]) = bench.size((1 << 23, [96, 128, 160]), (900, [4, 5, 6]));
    let (nodes, cells_per_length) = (nz * ny * nx, 4.0);
    // The particles were sorted by cell some steps ago, and have drifted since.
    let particles = bench.generate(n, |rng, i| {
        let cell = i * nodes / n;
        let position = [(cell % nx, nx), (cell / nx % ny, ny), (cell / (nx * ny), nz)]
            .map(|(start, side)| (start as f32 + 3.0 * rng.f32()) % side as f32 / cells_per_length);
        Particle { position, charge: rng.f32(), velocity: [0.0; 3], mass: 1.0 }
    })?;
    let expected = LazyCell::new(|| {
        let mut density = vec![0.0; nodes];
        for particle in &particles.host {
            for corner in 0..8 {
                let (mut node, mut share) = (0, particle.charge);
                for (axis, side) in [(2, nz), (1, ny), (0, nx)] {
                    let coordinate = particle.position[axis] * cells_per_length;
                    let nearby = coordinate as usize + ((corner >> axis) & 1);
                    node = node * side + nearby % side;
                    share *= 1.0 - (coordinate - nearby as f32).abs();
                }
                density[node] += share;
            }
        }
        density
    });
    let arguments = [Pointer(&particles.device), Int(n), Float(cells_per_length), Output, Int(nz), Int(ny), Int(nx)];
    bench.contest(&bench.device.zeros(nodes)?, Call::new("deposit", n, arguments)).tolerance(1e-5).run(
        |density, go| go(deposit(&particles.device, cells_per_length, density.view_mut([nz, ny, nx])).threads(n)),
        |node| expected[node],
    )
}
