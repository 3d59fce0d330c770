//! Reads of shared memory that the block has not written.

use crate::{assert_report, marked};
use warpsmith::{Result, prelude::*};

#[kernel]
fn accumulate(writers: usize, out: &mut [f32]) {
    let mut slots = shared::dynamic::<f32>();
    let t = thread::idx().x;
    if block::idx().x < writers {
        slots[t] = 0.0;
    }
    slots[t] += 1.0; // add
    out[thread::global_idx().x] = slots[t];
}

#[test]
fn adding_to_a_slot_that_this_block_did_not_write_is_reported() -> Result<()> {
    let sim = Device::simulator();
    let run = |writers| accumulate(writers, &mut sim.zeros(8)?).grid(2).block(4).dynamic_shared(4).run(&sim);
    run(2)?;
    assert_report(run(0), &["uninitialized", "`slots[0]`", "in block (0, 0, 0)", marked!("unwritten.rs", "add")]);
    assert_report(run(1), &["uninitialized", "in block (1, 0, 0)"]);
    Ok(())
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Best {
    found: bool,
    score: u64,
}

#[device]
fn copy_of_first(candidates: &[Best]) -> Best {
    candidates[0] // helper
}

#[kernel]
fn partly_written(complete: bool, out: &mut [u64]) {
    let mut best = shared::array::<Best>(1);
    best[0].found = true;
    out[0] = best[0].found as u64;
    if complete {
        best[0].score = 9;
    }
    out[1] = copy_of_first(&best).score;
}

#[test]
fn each_field_counts_and_padding_does_not() -> Result<()> {
    let sim = Device::simulator();
    let run = |complete| partly_written(complete, &mut sim.zeros(2)?).grid(1).block(1).run(&sim);
    run(true)?;
    assert_report(run(false), &["uninitialized", "`best[0].score`", marked!("unwritten.rs", "helper")]);
    Ok(())
}

#[kernel]
fn by_atomics(stores: bool, out: &mut [u32]) {
    let mut divisor = shared::array::<u32>(1);
    if stores {
        divisor.atomic_store(0, 4);
    }
    block::sync();
    out[thread::idx().x] = 12 / divisor.atomic_max(0, 0);
}

#[test]
fn atomics_read_and_write_and_the_cause_is_reported_before_its_effect() -> Result<()> {
    let sim = Device::simulator();
    let mut out = sim.zeros(3)?;
    by_atomics(true, &mut out).grid(1).block(3).run(&sim)?;
    assert_eq!(out.to_vec()?, [3, 3, 3]);
    assert_report(by_atomics(false, &mut out).grid(1).block(3).run(&sim), &["uninitialized", "atomically updates"]);
    Ok(())
}

#[kernel]
fn rows_filled(rows: usize, out: &mut [f32]) {
    let mut tile = shared::array::<[f32; 4]>(2);
    for row in 0..rows {
        tile[row].fill(1.5);
    }
    out[0] = tile[1][3];
}

#[test]
fn filling_an_element_that_is_an_array_writes_it() -> Result<()> {
    let sim = Device::simulator();
    let run = |rows| rows_filled(rows, &mut sim.zeros(1)?).grid(1).block(1).run(&sim);
    run(2)?;
    assert_report(run(1), &["uninitialized", "`tile[1][3]`"]);
    Ok(())
}
