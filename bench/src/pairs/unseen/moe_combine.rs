//! Gathers each token's rows from a mixture of experts and adds them by their gates, in half precision.

use crate::Result;
use crate::pairs::harness::{Argument::*, Bench, Call, Outcome, Pair};
use warpsmith::f16;
use warpsmith::prelude::*;

pub const PAIR: Pair = Pair { name: "moe_combine", cuda: include_str!("moe_combine.cu"), run };

/// A block takes a token, and a thread eight features at a time. A negative slot marks a choice that was dropped.
#[kernel(block = 128, fma)]
fn moe_combine(rows: &[f16], slots: &[i32], gates: &[f32], choices: usize, features: usize, combined: &mut [f16]) {
    let token = block::idx().x;
    for feature in (8 * thread::idx().x..features).step_by(8 * block::dim().x) {
        let mut sums = [0.0f32; 8];
        for choice in token * choices..(token + 1) * choices {
            let slot = slots[choice];
            if slot < 0 {
                continue;
            }
            let gate = gates[choice];
            let values = rows.load::<8>(slot as usize * features + feature);
            for (sum, value) in sums.iter_mut().zip(values) {
                *sum += gate * value.to_f32();
            }
        }
        combined.store(token * features + feature, sums.map(f16::from_f32));
    }
}

fn run(bench: &Bench) -> Result<Outcome> {
    let (tokens, choices, features) = bench.size((1 << 14, 4, 2048), (6, 3, 1040));
    let n = tokens * choices;
    let rows = bench.generate(n * features, |rng, _| f16::from_f32(rng.f32() - 0.5))?;
    let slots = bench.build(n, |rng| {
        let mut slots = Vec::from_iter((0..n as i32).map(|slot| if slot % 32 == 7 { -1 } else { slot }));
        rng.shuffle(&mut slots);
        slots
    })?;
    let gates = bench.generate(n, |rng, _| rng.f32())?;
    let expected = |i: usize| {
        let terms = (0..choices).filter_map(|choice| {
            let choice = i / features * choices + choice;
            let slot = usize::try_from(slots.host[choice]).ok()?;
            Some(gates.host[choice] * rows.host[slot * features + i % features].to_f32())
        });
        f16::from_f32(terms.sum())
    };
    let (rows, slots, gates) = (&rows.device, &slots.device, &gates.device);
    let arguments = [Pointer(rows), Pointer(slots), Pointer(gates), Int(choices), Int(features), Output];
    bench
        .contest(&bench.device.zeros(tokens * features)?, Call::new("moe_combine", tokens * 128, arguments))
        .tolerance(2e-3)
        .run(|combined, go| go(moe_combine(rows, slots, gates, choices, features, combined).grid(tokens)), expected)
}
