//! Inserts 64-bit keys into a Bloom filter, by double hashing.

use crate::Result;
use crate::pairs::harness::{Argument::*, Bench, Call, Outcome, Pair};
use std::cell::LazyCell;
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "bloom", cuda: include_str!("bloom.cu"), run };

/// The finaliser of MurmurHash3.
#[device]
fn mix(mut key: u64) -> u64 {
    key = (key ^ (key >> 33)).wrapping_mul(0xff51_afd7_ed55_8ccd);
    key = (key ^ (key >> 33)).wrapping_mul(0xc4ce_b9fe_1a85_ec53);
    key ^ (key >> 33)
}

#[kernel(block = 256)]
fn bloom(keys: &[u64], hashes: u32, bits: u32, filter: &mut [u32]) {
    for i in (thread::global_idx().x..keys.len()).step_by(grid::threads().x) {
        let hash = mix(keys[i]);
        let (first, step) = (hash as u32, (hash >> 32) as u32 | 1);
        for k in 0..hashes {
            let bit = first.wrapping_add(k.wrapping_mul(step)) % bits;
            filter.atomic_or((bit / 32) as usize, 1 << (bit % 32));
        }
    }
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (n, threads) = bench.size((1 << 23, 1 << 20), (700, 256));
    let (hashes, bits) = (5, 10 * n);
    let keys = bench.generate(n, |rng, _| rng.u64(..))?;
    let expected = LazyCell::new(|| {
        let mut filter = vec![0u32; bits.div_ceil(32)];
        for key in &keys.host {
            let factors = [0xff51_afd7_ed55_8ccd, 0xc4ce_b9fe_1a85_ec53, 1];
            let hash = factors.into_iter().fold(*key, |hash, factor| (hash ^ (hash >> 33)).wrapping_mul(factor));
            let mut position = hash as u32;
            for _ in 0..hashes {
                let bit = position as usize % bits;
                filter[bit / 32] |= 1 << (bit % 32);
                position = position.wrapping_add((hash >> 32) as u32 | 1);
            }
        }
        filter
    });
    let twin = Call::new("bloom", threads, [Pointer(&keys.device), Int(n), Int(hashes), Int(bits), Output]);
    bench.contest(&bench.device.zeros(bits.div_ceil(32))?, twin).run(
        |filter, go| go(bloom(&keys.device, hashes as u32, bits as u32, filter).threads(threads)),
        |word| expected[word],
    )
}
