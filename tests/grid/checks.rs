//! What the simulator reports round a grid barrier.

use crate::fails_with;
use warpsmith::Result;
use warpsmith::prelude::*;

#[kernel(block = 2)]
fn exchange(syncs_after_write: bool, syncs_after_read: bool, x: &mut [u32]) {
    let i = thread::global_idx().x;
    grid::sync();
    x[i] = 1;
    if syncs_after_write {
        grid::sync();
    }
    let other = x[(i + 2) % x.len()];
    if syncs_after_read {
        grid::sync();
    }
    x[i] = other;
}

#[test]
fn a_race_between_two_barriers_is_found() -> Result<()> {
    let sim = Device::simulator();
    let run = |after_write, after_read| exchange(after_write, after_read, &mut sim.zeros(6)?).grid(3).run(&sim);
    fails_with(run(false, true), &["data race on `x[", "reads it", "writes it", "`grid::sync()`"]);
    fails_with(run(true, false), &["data race on `x[", "reads it", "writes it"]);
    run(true, true)
}

#[kernel(block = 4)]
fn two_places(first_part: usize) {
    if thread::global_idx().x < first_part {
        grid::sync();
    } else {
        thread::idx();
        grid::sync();
    }
}

#[kernel(block = 4)]
fn skipping(first_part: usize, x: &mut [u32]) {
    if thread::global_idx().x >= first_part {
        grid::sync();
    }
    x[thread::global_idx().x] = 1;
}

#[kernel(block = 1)]
fn uneven_rounds(x: &mut [u32]) {
    for _ in 0..2 + block::idx().x {
        grid::sync();
    }
    x[block::idx().x] = 1;
}

#[test]
fn threads_and_blocks_at_different_barriers_diverge() {
    let sim = Device::simulator();
    let run = |first_part| two_places(first_part).grid(3).run(&sim);
    fails_with(run(2), &["divergent threads wait", "threads 0-1 at `grid::sync`", "threads 2-3 at `grid::sync`"]);
    fails_with(
        run(8),
        &["divergent blocks wait", "block (0, 0, 0) at `grid::sync`", "block (2, 0, 0) at `grid::sync`"],
    );
}

#[test]
fn threads_and_blocks_that_skip_a_barrier_and_go_on_diverge() -> Result<()> {
    let sim = Device::simulator();
    let run = |first_part| skipping(first_part, &mut sim.zeros(12)?).grid(3).run(&sim);
    fails_with(run(2), &["divergent threads: some skip", "threads 0-1 past it"]);
    fails_with(run(4), &["in block (1, 0, 0)", "divergent blocks: some skip", "block (0, 0, 0) past it, with a write"]);
    fails_with(uneven_rounds(&mut sim.zeros(2)?).grid(2).run(&sim), &["block (0, 0, 0) past it"]);
    run(0).and(run(12))
}

#[kernel(block = 1)]
fn waits_too_early(flag: &mut [u32]) {
    while block::idx().x == 1 && flag.atomic_load(0) == 0 {}
    grid::sync();
    flag.atomic_store(0, 1);
}

#[test]
fn a_spin_for_a_block_at_the_barrier_is_endless() -> Result<()> {
    let sim = Simulator::new().spin_limit(1000).build()?;
    fails_with(waits_too_early(&mut sim.zeros(1)?).grid(2).run(&sim), &["endless spin"]);
    Ok(())
}
