//! Estimates pi in integers, from a stream of the PCG32 generator for each thread.

use super::harness::{Argument::*, Bench, Call, Outcome, Pair};
use crate::Result;
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "pcg", cuda: include_str!("pcg.cu"), run };

const MULTIPLIER: u64 = 6364136223846793005;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Pcg {
    state: u64,
    increment: u64,
}

#[device]
impl Pcg {
    fn next_u32(&mut self) -> u32 {
        let old = self.state;
        self.state = old.wrapping_mul(MULTIPLIER).wrapping_add(self.increment);
        let mixed = (((old >> 18) ^ old) >> 27) as u32;
        mixed.rotate_right((old >> 59) as u32)
    }
}

/// Counts the random points of a square that lie in its quarter circle.
#[kernel(block = 256)]
fn pcg(seed: u64, draws: usize, hits: &mut [u32]) {
    let i = thread::global_idx().x;
    if i >= hits.len() {
        return;
    }
    let mut rng = Pcg { state: seed, increment: 2 * i as u64 + 1 };
    let mut count = 0;
    for _ in 0..draws {
        let (x, y) = (rng.next_u32() >> 17, rng.next_u32() >> 17);
        if x * x + y * y < 1 << 30 {
            count += 1;
        }
    }
    hits[i] = count;
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (n, draws) = bench.size((1 << 20, 256), (300, 20));
    let seed = 0x853c_49e6_748f_ea9b;
    let expected = |i: usize| {
        let mut rng = Pcg { state: seed, increment: 2 * i as u64 + 1 };
        let mut square = || (rng.next_u32().value() >> 17).pow(2);
        (0..draws).filter(|_| square() + square() < 1 << 30).count() as u32
    };
    let twin = Call::new("pcg", n, [Long(seed), Int(draws), Output, Int(n)]);
    bench.contest(&bench.device.zeros(n)?, twin).run(|hits, go| go(pcg(seed, draws, hits).threads(n)), expected)
}
