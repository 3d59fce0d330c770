//! The reports on threads that wait at different barriers or warp calls, or that misuse a mask.

use crate::{assert_report, marked};
use warpsmith::{Result, prelude::*};

#[kernel]
fn two_barriers(out: &mut [u32]) {
    if thread::idx().x % 32 < 4 {
        block::sync(); // few
        out[thread::idx().x] = 1;
    } else {
        block::sync(); // many
    }
}

#[test]
fn a_report_lists_the_threads_at_each_barrier() -> Result<()> {
    let sim = Device::simulator();
    let few = format!("threads 0-3, 32-35 at `block::sync` at tests/simulator/{}", marked!("divergence.rs", "few"));
    let many = format!("threads 4-31, 36-63 at `block::sync` at tests/simulator/{}", marked!("divergence.rs", "many"));
    assert_report(two_barriers(&mut sim.zeros(64)?).grid(1).block(64).run(&sim), &["divergent", &few, &many]);
    Ok(())
}

#[device]
fn total(value: u32) -> u32 {
    warp::sum(value)
}

#[kernel]
fn two_chains(split: usize, out: &mut [u32]) {
    let t = thread::idx().x;
    if t < split {
        out[t] = total(1); // one call
    } else {
        out[t] = total(2); // another call
    }
}

#[test]
fn one_warp_call_reached_by_different_calls_is_divergent() -> Result<()> {
    let sim = Device::simulator();
    let mut out = sim.zeros(64)?;
    two_chains(32, &mut out).grid(1).block(64).run(&sim)?;
    assert_eq!(out.to_vec()?[31..33], [32, 64]);
    let parts =
        ["divergent", "`warp::sum`", marked!("divergence.rs", "one call"), marked!("divergence.rs", "another call")];
    assert_report(two_chains(5, &mut out).grid(1).block(64).run(&sim), &parts);
    Ok(())
}

#[kernel]
fn shuffle_among(staying: usize, masks: &[u32], source: usize, out: &mut [usize]) {
    let lane = warp::lane();
    if lane < staying {
        out[lane] = warp::masked(masks[lane]).shuffle(lane, source);
    }
}

#[test]
fn misused_masks_and_absent_lanes_are_named() -> Result<()> {
    let sim = Device::simulator();
    let run = |masks: &[u32], source| {
        shuffle_among(masks.len(), &sim.upload(masks)?, source, &mut sim.zeros(4)?).grid(1).block(4).run(&sim)
    };
    run(&[3, 3], 1)?;
    assert_report(run(&[3, 3], 2), &["divergent", "reads lane 2", "the mask leaves it out"]);
    assert_report(run(&[7, 7], 2), &["divergent", "reads lane 2", "it has returned"]);
    assert_report(run(&[1, 1], 0), &["divergent", "lane 1 calls `warp::masked(0x00000001).shuffle`"]);
    assert_report(run(&[3, 7], 0), &["divergent", "thread 0 at `warp::masked(0x00000003)", "thread 1 at"]);
    Ok(())
}

#[kernel]
fn half_leave(out: &mut [usize]) {
    let (mut staged, t) = (shared::array::<usize>(64), thread::idx().x);
    staged[t] = t;
    if t >= 24 {
        return;
    }
    block::sync();
    out[t] = staged[63 - t];
}

#[test]
fn a_barrier_waits_for_the_threads_that_return_instead() -> Result<()> {
    let dev = Device::auto()?;
    let mut out = dev.zeros(24)?;
    half_leave(&mut out).grid(1).block(64).run(&dev)?;
    assert_eq!(out.to_vec()?, (40..64).rev().collect::<Vec<_>>());
    Ok(())
}
