//! Tests the race checker against a plain model of happens-before, on random scripts of accesses and barriers.

use crate::assert_report;
use warpsmith::{Result, prelude::*};

const READ: u8 = 1;
const WRITE: u8 = 2;
const LOAD: u8 = 3;
const ADD: u8 = 4;

/// In each round a thread makes at most one access, and then syncs with its block, its mask, or nobody.
#[derive(Clone, Copy, Debug, Default, DeviceCopy)]
#[repr(C)]
struct Step {
    access: u8,
    barrier: bool,
    mask: u32,
}

#[kernel]
fn follow(script: &[Step], cell: &mut [u32], sink: &mut [u32], #[specialize] warps: bool, #[specialize] fences: bool) {
    let i = thread::global_idx().x;
    for round in (i..script.len()).step_by(grid::threads().x) {
        let step = script[round];
        match step.access {
            READ => sink[i] = cell[0],
            WRITE => cell[0] = 1,
            LOAD => sink[i] = cell.atomic_load(0),
            ADD => sink[i] = cell.atomic_add(0, 1),
            _ => {}
        }
        if step.barrier {
            block::sync();
        } else if warps && step.mask != 0 {
            warp::masked(step.mask).sync();
        }
    }
    // This fence orders nothing, but makes the checker keep every reader.
    if fences {
        fence::device();
    }
}

const BLOCK: usize = 36;
const THREADS: usize = 2 * BLOCK;

fn has_race(script: &[Step]) -> bool {
    let mut accesses: Vec<u8> = Vec::new();
    // For each thread, one bit for each access that happens before its next step.
    let mut known = [0u128; THREADS];
    for round in script.chunks(THREADS) {
        for (i, &Step { access, .. }) in round.iter().enumerate().filter(|(_, step)| step.access != 0) {
            let conflicts = |other| matches!((access, other), (WRITE, _) | (_, WRITE) | (READ, ADD) | (ADD, READ));
            if accesses.iter().enumerate().any(|(bit, &other)| known[i] >> bit & 1 == 0 && conflicts(other)) {
                return true;
            }
            known[i] |= 1 << accesses.len();
            accesses.push(access);
        }
        let meets = |i: usize, j: usize| {
            let in_mask = i % BLOCK / 32 == j % BLOCK / 32 && round[i].mask >> (j % BLOCK % 32) & 1 == 1;
            i == j || (i / BLOCK == j / BLOCK && (round[i].barrier || in_mask))
        };
        known = std::array::from_fn(|i| (0..THREADS).filter(|&j| meets(i, j)).fold(0, |all, j| all | known[j]));
    }
    false
}

fn random_script(random: &mut impl FnMut(usize) -> usize, warps: bool) -> Vec<Step> {
    let actors = &[0, 1, 2, 3, 32, 33, BLOCK, BLOCK + 1][..[3, 4, 4, 6, 6, 8][random(6)]];
    let (usual, rounds) = ([READ, READ, LOAD, ADD][random(4)], 2 + random(5));
    let mut script = vec![Step::default(); rounds * THREADS];
    for (number, round) in script.chunks_mut(THREADS).enumerate() {
        if number + 1 == rounds || random(8) == 0 {
            round[actors[random(actors.len())]].access = [READ, WRITE, WRITE, LOAD, ADD][random(5)];
        } else {
            (0..random(4)).for_each(|_| round[actors[random(actors.len())]].access = usual);
        }
        let (barrier, mask) = (random(4) == 0, if warps { [u32::MAX, 3, 5, 6, 7, 9, 12, 14][random(8)] } else { 0 });
        for (i, step) in round.iter_mut().enumerate() {
            (step.barrier, step.mask) = (barrier, if mask >> (i % BLOCK % 32) & 1 == 1 { mask } else { 0 });
        }
    }
    script
}

#[test]
fn races_are_exactly_those_of_the_model() -> Result<()> {
    let (sim, mut generator, mut racy) = (Device::simulator(), fastrand::Rng::with_seed(7), 0);
    let mut random = |below: usize| generator.usize(..below);
    for case in 0..1500 {
        let (warps, fences) = (case % 3 != 0, case % 4 == 0);
        let script = random_script(&mut random, warps);
        let (steps, mut cell, mut sink) = (sim.upload(&script)?, sim.zeros(1)?, sim.zeros(THREADS)?);
        let outcome = follow(&steps, &mut cell, &mut sink, warps, fences).grid(2).block(BLOCK).run(&sim);
        assert_eq!(outcome.is_err(), has_race(&script), "case {case}: {outcome:?}");
        if outcome.is_err() {
            assert_report(outcome, &["data race on `cell[0]`"]);
            racy += 1;
        }
    }
    assert!((400..1100).contains(&racy), "{racy} scripts race, so one side is hardly tested");
    Ok(())
}

/// All threads read `x[0]`, fence and count themselves, but `careless` skips the fence. The last one writes `x[0]`.
#[kernel]
fn last_reader_writes(x: &mut [u32], count: &mut [usize], seen: &mut [u32], careless: usize) {
    let i = thread::global_idx().x;
    seen[i] = x[0];
    if i != careless {
        fence::device();
    }
    if count.atomic_add(0, 1) == seen.len() - 1 {
        fence::device();
        x[0] = 1;
    }
}

#[test]
fn one_unordered_reader_among_thousands_is_found() -> Result<()> {
    let sim = Device::simulator();
    let run = |careless| {
        last_reader_writes(&mut sim.zeros(1)?, &mut sim.zeros(1)?, &mut sim.zeros(5000)?, careless)
            .grid(50)
            .block(100)
            .run(&sim)
    };
    run(usize::MAX)?;
    assert_report(run(2345), &["data race on `x[0]`", "thread (45, 0, 0) of block (23, 0, 0) reads"]);
    Ok(())
}

/// A value goes from block 0 to block 2 by way of block 1, which uses a fence only if it `relays`.
#[kernel]
fn relay(value: &mut [u32], flags: &mut [u32], relays: bool) {
    let b = block::idx().x;
    if b == 0 {
        value[0] = 5;
    } else {
        while flags.atomic_load(b - 1) == 0 {}
    }
    if b != 1 || relays {
        fence::device();
    }
    flags.atomic_store(b, 1);
    if b == 2 {
        value[0] += 1;
    }
}

#[test]
fn order_passes_through_a_third_thread_only_with_its_fence() -> Result<()> {
    let sim = Device::simulator();
    let mut value = sim.zeros(1)?;
    relay(&mut value, &mut sim.zeros(3)?, true).grid(3).block(1).run(&sim)?;
    assert_eq!(value.to_vec()?, [6]);
    assert_report(relay(&mut value, &mut sim.zeros(3)?, false).grid(3).block(1).run(&sim), &["data race"]);
    Ok(())
}

/// The pattern of CUDA's own samples: all threads fence, and after a barrier one of them counts.
#[kernel]
fn last_block_sums(parts: &mut [u32], count: &mut [usize], total: &mut [u32]) {
    parts[thread::global_idx().x] = 2;
    fence::device();
    block::sync();
    if block::sync_any(thread::idx().x == 0 && count.atomic_add(0, 1) == grid::dim().x - 1) {
        fence::device();
        for i in (thread::idx().x..parts.len()).step_by(block::dim().x) {
            total.atomic_add(0, parts[i]);
        }
    }
}

#[test]
fn a_barrier_shares_the_fences_and_atomics_of_a_block() -> Result<()> {
    let sim = Device::simulator();
    let mut total = sim.zeros(1)?;
    last_block_sums(&mut sim.zeros(200)?, &mut sim.zeros(1)?, &mut total).grid(5).block(40).run(&sim)?;
    assert_eq!(total.to_vec()?, [400]);
    Ok(())
}
