//! Moves particles in place: they fall, feel drag, and bounce off the floor.

use super::harness::{Approximate, Argument::*, Bench, Call, Outcome, Pair};
use crate::Result;
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "particles", cuda: include_str!("particles.cu"), run };

const GRAVITY: f32 = 9.81;
const DRAG: f32 = 0.1;

#[derive(Clone, Copy, Debug, DeviceCopy)]
#[repr(C)]
struct Particle {
    position: [f32; 3],
    inverse_mass: f32,
    velocity: [f32; 3],
    age: f32,
}

#[kernel(block = 256, fma)]
fn particles(dt: f32, particles: &mut [Particle]) {
    let i = thread::global_idx().x;
    if i >= particles.len() {
        return;
    }
    let p = &mut particles[i];
    p.velocity[2] -= GRAVITY * dt;
    let kept = 1.0 - DRAG * p.inverse_mass * dt;
    for axis in 0..3 {
        p.velocity[axis] *= kept;
        p.position[axis] += p.velocity[axis] * dt;
    }
    if p.position[2] < 0.0 {
        p.position[2] = -p.position[2];
        p.velocity[2] = -p.velocity[2];
    }
    p.age += dt;
}

impl Approximate for Particle {
    fn error(self, expected: Self) -> f64 {
        let numbers = |p: Self| p.position.into_iter().chain(p.velocity).chain([p.inverse_mass, p.age]);
        numbers(self).zip(numbers(expected)).map(|(found, expected)| found.error(expected)).fold(0.0, f64::max)
    }
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (n, dt) = (bench.size(1 << 23, 1000), 0.01);
    // A particle starts either well above the floor or falls well through it, so rounding never decides a bounce.
    let start = bench.generate(n, |rng, _| Particle {
        position: [rng.f32(), rng.f32(), if rng.u8(..16) == 0 { 0.001 } else { 0.1 + rng.f32() }],
        inverse_mass: 0.5 + rng.f32(),
        velocity: [rng.f32(), rng.f32(), -0.5 - rng.f32()],
        age: rng.f32(),
    })?;
    let expected = |i: usize| {
        let Particle { position, inverse_mass, velocity: [vx, vy, vz], age } = start.host[i];
        let [vx, vy, vz] = [vx, vy, vz - GRAVITY * dt].map(|speed| speed * (1.0 - DRAG * inverse_mass * dt));
        let [x, y, z] = [position[0] + vx * dt, position[1] + vy * dt, position[2] + vz * dt];
        Particle { position: [x, y, z.abs()], inverse_mass, velocity: [vx, vy, vz * z.signum()], age: age + dt }
    };
    let twin = Call::new("particles", n, [Float(dt), Output, Int(n)]);
    bench.contest(&start.device, twin).tolerance(1e-5).run(|all, go| go(particles(dt, all).threads(n)), expected)
}
