//! Looks keys up in a hash table with open addressing and linear probing.

use super::harness::{Argument::*, Bench, Call, Outcome, Pair};
use crate::Result;
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "hash_probe", cuda: include_str!("hash_probe.cu"), run };

/// The key of a free slot, and the result for a key that the table lacks.
const EMPTY: u32 = u32::MAX;

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Slot {
    key: u32,
    value: u32,
}

/// MurmurHash3's finalizer.
#[device]
fn hash(key: u32) -> u32 {
    let key = (key ^ (key >> 16)).wrapping_mul(0x85eb_ca6b);
    let key = (key ^ (key >> 13)).wrapping_mul(0xc2b2_ae35);
    key ^ (key >> 16)
}

/// The table's length is a power of two, and a slot is free.
#[kernel(block = 256)]
fn hash_probe(table: &[Slot], keys: &[u32], values: &mut [u32]) {
    let i = thread::global_idx().x;
    if i >= keys.len() {
        return;
    }
    let (key, mask) = (keys[i], table.len() - 1);
    let mut at = hash(key) as usize & mask;
    values[i] = loop {
        let slot = table[at];
        if slot.key == key {
            break slot.value;
        }
        if slot.key == EMPTY {
            break EMPTY;
        }
        at = (at + 1) & mask;
    };
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (slots, n) = bench.size((1 << 21, 1 << 24), (256, 1000));
    let stored = (slots * 6 / 10) as u32;
    let value_of = |key: u32| 3 * key + 1;
    let table = bench.build(slots, |_| {
        let mut table = vec![Slot { key: EMPTY, value: 0 }; slots];
        for key in 0..stored {
            let mut at = hash(key).value() as usize % slots;
            while table[at].key != EMPTY {
                at = (at + 1) % slots;
            }
            table[at] = Slot { key, value: value_of(key) };
        }
        table
    })?;
    let keys = bench.generate(n, |rng, _| rng.u32(..stored + stored / 3))?;
    let twin = Call::new("hash_probe", n, [Pointer(&table.device), Int(slots), Pointer(&keys.device), Output, Int(n)]);
    bench.contest(&bench.device.zeros(n)?, twin).run(
        |values, go| go(hash_probe(&table.device, &keys.device, values).threads(n)),
        |i| if keys.host[i] < stored { value_of(keys.host[i]) } else { EMPTY },
    )
}
