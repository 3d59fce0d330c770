//! A fault leaves no block waiting, and the next launch works.

use crate::{expect_a_working_barrier, fails_with};
use warpsmith::Result;
use warpsmith::prelude::*;

/// The `guilty` threads fault in round 2: by an index, which is deferred, or by an assertion, which is not.
#[kernel(block = 40)]
fn stumble(asserts: bool, first_guilty: usize, guilty: usize, x: &mut [u32]) {
    let i = thread::global_idx().x;
    for round in 0..5 {
        let faults = round == 2 && (first_guilty..first_guilty + guilty).contains(&i);
        assert!(!(faults && asserts), "stumbled");
        x[if faults { 1_000_000 } else { i }] = round;
        grid::sync();
    }
}

/// All wait for a flag that the first thread would set, had it not faulted.
#[kernel(block = 1)]
fn wait_for_flag(slot: usize, flag: &mut [u32]) {
    loop {
        if block::idx().x == 0 {
            flag[slot] = 1;
        }
        grid::sync();
        if flag[0] == 1 {
            return;
        }
        grid::sync();
    }
}

pub fn check_faults(dev: &Device, blocks: usize) -> Result<()> {
    for (asserts, message) in [(false, "the index is 1000000"), (true, "stumbled")] {
        for (first, count) in [(0, 1), (77, 1), (0, 40), (80, 40), (0, 40 * blocks)] {
            let launched = stumble(asserts, first, count, &mut dev.zeros(40 * blocks)?).grid(blocks).run(dev);
            assert!(matches!(launched, Err(warpsmith::Error::Fault(_))), "{launched:?}");
            fails_with(launched, &["kernel `stumble` faulted", message]);
            expect_a_working_barrier(dev)?;
        }
    }
    Ok(())
}

testkit::on_each_back_end! {
    fn a_fault_of_a_thread_a_block_or_all_comes_back(dev: &Device) -> Result<()> {
        check_faults(dev, 3)
    }

    fn a_loop_that_waits_for_a_faulted_block_ends(dev: &Device) -> Result<()> {
        fails_with(wait_for_flag(1, &mut dev.zeros(1)?).grid(3).run(dev), &["the len is 1 but the index is 1"]);
        expect_a_working_barrier(dev)
    }

    fn launches_behind_a_fault_end(dev: &Device) -> Result<()> {
        let mut x = dev.zeros(120)?;
        stumble(true, 50, 1, &mut x).grid(3).launch(dev)?;
        stumble(true, 0, 0, &mut x).grid(3).launch(dev)?;
        fails_with(dev.sync(), &["stumbled", "block (1, 0, 0), thread (10, 0, 0)"]);
        expect_a_working_barrier(dev)
    }
}
