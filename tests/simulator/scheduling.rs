//! How threads and blocks take turns: spins, several cores, stacks, and panics among waiting threads.

use crate::{assert_report, marked};
use warpsmith::{Result, Simulator, prelude::*};

#[kernel]
fn wait_for_ever(flag: &mut [u32], way: u32) {
    match way {
        0 => while flag.atomic_load(0) == 1 {}, // spin
        1 => while flag.atomic_compare_swap(0, 0, 1) != 0 {},
        2 => while block::sync_any(thread::idx().x == 0 && flag.atomic_add(0, 0) == 1) {},
        _ => {
            while flag.atomic_add(0, 1) != 0 {
                flag.atomic_sub(0, 1);
            }
        }
    }
}

#[test]
fn an_endless_spin_is_an_error() -> Result<()> {
    let sim = Simulator::new().spin_limit(2000).build()?;
    let run = |way| wait_for_ever(&mut sim.upload(&[1])?, way).grid(2).block(3).run(&sim);
    assert_report(run(0), &[marked!("scheduling.rs", "spin")]);
    (0..4).for_each(|way| assert_report(run(way), &["endless spin", "2000 steps", "spin_limit"]));
    Ok(())
}

#[kernel]
fn count_alone(rounds: u32, out: &mut [u32]) {
    for i in 0..rounds {
        out.atomic_add(0, 1);
        out.atomic_max(1, rounds - i);
    }
}

#[test]
fn long_work_with_atomics_is_no_spin() -> Result<()> {
    let sim = Simulator::new().spin_limit(10).build()?;
    let mut out = sim.zeros(2)?;
    count_alone(40_000, &mut out).grid(2).block(1).run(&sim)?;
    assert_eq!(out.to_vec()?, [80_000, 40_000]);
    Ok(())
}

#[kernel]
fn wait_for_next_block(done: &mut [u32]) {
    let b = block::idx().x;
    if thread::idx().x == 0 {
        let mut after = 0;
        while after == 0 && b + 1 < done.len() {
            after = done.atomic_load(b + 1);
        }
        done.atomic_store(b, after + 1);
    }
    block::sync();
}

#[test]
fn blocks_that_wait_for_later_ones_get_on_with_checkers_or_without() -> Result<()> {
    for checkers in [true, false] {
        let sim = Simulator::new().checkers(checkers).build()?;
        let mut done = sim.zeros(30)?;
        wait_for_next_block(&mut done).grid(30).block(8).run(&sim)?;
        assert_eq!(done.to_vec()?, (1..=30).rev().collect::<Vec<_>>());
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(u16)]
enum Side {
    Neither = 0,
    Low = 0x0001,
    High = 0x0100,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
struct Entry {
    side: Side,
    sum: u64,
}

/// Each block fills in its own sum, and all of them race to write the first side.
#[kernel]
fn racy_sums(x: &[u64], out: &mut [Entry]) {
    let (sum, b) = (block::sum(x[thread::global_idx().x]), block::idx().x);
    if thread::idx().x == 0 {
        out[b].sum += sum;
        out[0].side = if b % 2 == 0 { Side::Low } else { Side::High };
    }
}

#[test]
fn blocks_on_many_cores_give_whole_values_and_the_first_fault() -> Result<()> {
    let sim = Simulator::new().checkers(false).cores(4).build()?;
    let x = sim.upload(&(0..64 * 300).collect::<Vec<u64>>())?;
    let mut out = sim.upload(&[Entry { side: Side::Neither, sum: 1 }; 300])?;
    racy_sums(&x, &mut out).grid(300).block(64).run(&sim)?;
    let entries = out.to_vec()?;
    assert!([Side::Low, Side::High].contains(&entries[0].side));
    assert!(entries.iter().zip(0..).all(|(entry, b)| entry.sum == 1 + 2016 + 4096 * b));
    assert_report(racy_sums(&x, &mut out.slice_mut(..200)).grid(300).block(64).run(&sim), &["in block (200, 0, 0)"]);
    Ok(())
}

#[kernel]
fn big_frames(out: &mut [u32]) {
    let mut plain = [0u32; 60_000];
    plain[out.len() + thread::idx().x] = 7;
    let copy = plain;
    block::sync();
    out[thread::idx().x] = copy[out.len() + 1];
}

#[test]
fn stacks_grow_with_the_arrays_on_them() -> Result<()> {
    let sim = Device::simulator();
    let mut out = sim.zeros(2)?;
    big_frames(&mut out).grid(1).block(2).run(&sim)?;
    assert_eq!(out.to_vec()?, [0, 7]);
    Ok(())
}

#[kernel]
fn divide(by: &[i32], out: &mut [i32]) {
    let (own, t) = (local::array::<i32>(8), thread::idx().x);
    block::sync();
    out[t] = (own[t] + 6) / by[t]; // divide
    block::sync();
}

#[test]
fn a_panic_among_waiting_threads_is_a_fault_and_the_next_launch_works() -> Result<()> {
    let sim = Device::simulator();
    let mut out = sim.zeros(3)?;
    let parts = ["attempt to divide by zero", "thread (1, 0, 0)", marked!("scheduling.rs", "divide")];
    assert_report(divide(&sim.upload(&[1, 0, 3])?, &mut out).grid(1).block(3).run(&sim), &parts);
    divide(&sim.upload(&[1, 2, 3])?, &mut out).grid(1).block(3).run(&sim)?;
    assert_eq!(out.to_vec()?, [6, 3, 2]);
    Ok(())
}
