//! The gravity of all bodies on each, through tiles in shared memory.

use super::harness::{Argument::*, Bench, Call, Float4, Outcome, Pair};
use crate::Result;
use warpsmith::{math, prelude::*};

pub const PAIR: Pair = Pair { name: "nbody", cuda: include_str!("nbody.cu"), run };

const TILE: usize = 256;
const SOFTENING: f32 = 0.01;

/// A body's `w` is its mass. The number of bodies is a multiple of `TILE`.
#[kernel(block = TILE, fma)]
fn nbody(bodies: &[Float4], accelerations: &mut [Float4]) {
    let mut tile = shared::array::<Float4>(TILE);
    let (i, t) = (thread::global_idx().x, thread::idx().x);
    let me = bodies[i];
    let (mut ax, mut ay, mut az) = (0.0, 0.0, 0.0);
    for first in (0..bodies.len()).step_by(TILE) {
        tile[t] = bodies[first + t];
        block::sync();
        for other in tile.iter() {
            let (dx, dy, dz) = (other.x - me.x, other.y - me.y, other.z - me.z);
            let inverse = math::rsqrt(dx * dx + dy * dy + dz * dz + SOFTENING);
            let pull = other.w * inverse * inverse * inverse;
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        block::sync();
    }
    accelerations[i] = Float4 { x: ax, y: ay, z: az, w: 0.0 };
}

fn run(bench: &Bench) -> Result<Outcome> {
    let n = bench.size(1 << 15, 2 * TILE);
    let bodies =
        bench.generate(n, |rng, _| Float4 { x: rng.f32(), y: rng.f32(), z: rng.f32(), w: rng.f32() / n as f32 })?;
    let twin = Call::new("nbody", n, [Pointer(&bodies.device), Output, Int(n)]);
    let expected = |i: usize| {
        let (me, mut sum) = (bodies.host[i], Float4::default());
        for other in &bodies.host {
            let (dx, dy, dz) = (other.x - me.x, other.y - me.y, other.z - me.z);
            let pull = other.w * (dx * dx + dy * dy + dz * dz + SOFTENING).powf(-1.5);
            sum = Float4 { x: sum.x + dx * pull, y: sum.y + dy * pull, z: sum.z + dz * pull, w: 0.0 };
        }
        sum
    };
    let start = bench.device.zeros(n)?;
    bench.contest(&start, twin).tolerance(1e-4).run(|out, go| go(nbody(&bodies.device, out).threads(n)), expected)
}
