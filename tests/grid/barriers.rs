//! What the barrier orders, wherever it stands and whoever has returned.

use crate::{expect_a_working_barrier, rotate, rotated};
use warpsmith::Result;
use warpsmith::prelude::*;

/// In each round a thread adds the number that the thread `far` places on has so far. It returns after `lives[i]` rounds.
#[kernel]
pub fn relay(far: usize, lives: &[u32], x: &mut [u32]) {
    let i = thread::global_idx().x;
    let mut round = 0;
    loop {
        if round == lives[i] {
            x[i] += 1;
            return;
        }
        grid::sync();
        let other = x[(i + far) % x.len()];
        grid::sync();
        x[i] = x[i].wrapping_add(other);
        round += 1;
    }
}

pub fn check_relay(dev: &Device, blocks: usize, block: usize, life: impl Fn(usize, usize) -> usize) -> Result<()> {
    let (len, far) = (blocks * block, block + 1);
    let lives = Vec::from_iter((0..len).map(|i| life(i / block, i % block) as u32));
    let mut expected = rotated(len, 0);
    let mut x = dev.upload(&expected)?;
    relay(far, &dev.upload(&lives)?, &mut x).grid(blocks).block(block).run(dev)?;
    for round in 0..=*lives.iter().max().unwrap() {
        (0..len).for_each(|i| expected[i] = expected[i].wrapping_add((lives[i] == round).into()));
        let added = |i: usize| if lives[i] > round { expected[(i + far) % len] } else { 0 };
        expected = Vec::from_iter((0..len).map(|i| expected[i].wrapping_add(added(i))));
    }
    assert!(x.to_vec()? == expected, "{blocks} blocks of {block}");
    Ok(())
}

#[device]
fn total_of_grid(value: u32, parts: &mut [u32]) -> u32 {
    let (index, size) = (block::idx(), grid::dim());
    let sum = block::sum(value);
    if thread::idx().x == 0 && thread::idx().y == 0 {
        parts[index.x + size.x * (index.y + size.y * index.z)] = sum;
    }
    grid::sync();
    let total = parts.iter().sum();
    grid::sync();
    total
}

/// Its variables have the names of the barrier's helpers.
#[kernel(block = (5, 8))]
fn totals(parts: &mut [u32], out: &mut [u32]) {
    let mut own = shared::array::<u32>(40);
    let (t, index) = (thread::idx().x + 5 * thread::idx().y, block::idx());
    let number = index.x + 2 * (index.y + 3 * index.z);
    own[t] = number as u32;
    let sync_grid = total_of_grid(1, parts);
    let leave_grid = total_of_grid(sync_grid, parts);
    out[40 * number + t] = leave_grid + own[39 - t];
}

/// The threads past the end skip all barriers and warp calls, with no `return`.
#[kernel(block = 64)]
pub fn guarded(x: &mut [u32]) {
    let i = thread::global_idx().x;
    if i < x.len() {
        let value = x[x.len() - 1 - i];
        let lanes = warp::sum(1u32);
        let threads = block::sync_count(true) as u32;
        grid::sync();
        block::sync();
        x[i] = value + 1000 * lanes + 100_000 * threads;
    }
}

/// The threads run different numbers of rounds, and end after their last.
#[kernel(block = 64)]
pub fn ragged(len: usize, counts: &mut [u32], seen: &mut [u32]) {
    for i in (thread::global_idx().x..len).step_by(grid::threads().x) {
        counts.atomic_add(i / grid::threads().x, 1);
        block::sync();
        grid::sync();
        seen[i] = counts[i / grid::threads().x];
    }
}

/// Only the barrier stands between the read and the write, which comes later in the text.
#[kernel(block = 1)]
fn late_writer(flags: &[u32], input: &[u32], x: &mut [u32]) {
    if block::idx().x == 0 {
        grid::sync();
        x[1] = if flags[0] == 1 { x[0] } else { input[0] };
    } else {
        x[0] = 7;
    }
}

testkit::on_each_back_end! {
    fn a_barrier_in_a_loop_orders_all_blocks(dev: &Device) -> Result<()> {
        for (blocks, block) in [(1, 1), (1, 33), (7, 1), (5, 33)] {
            let mut x = dev.upload(&rotated(200, 0))?;
            rotate(5, &mut x, &mut dev.zeros(200)?).grid(blocks).block(block).run(dev)?;
            assert_eq!(x.to_vec()?, rotated(200, 5));
        }
        Ok(())
    }

    fn a_helper_syncs_a_grid_of_three_axes_and_shared_memory_lasts(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(480)?;
        totals(&mut dev.zeros(12)?, &mut out).grid((2, 3, 2)).run(dev)?;
        assert_eq!(out.to_vec()?, Vec::from_iter((0..480).map(|i| 480 * 480 + i / 40)));
        Ok(())
    }

    fn threads_and_blocks_that_have_returned_take_no_part(dev: &Device) -> Result<()> {
        check_relay(dev, 5, 40, |_, _| 0)?;
        check_relay(dev, 5, 40, |block, _| block)?;
        check_relay(dev, 5, 40, |block, _| 4 - block)?;
        check_relay(dev, 5, 40, |_, thread| thread / 8)?;
        check_relay(dev, 5, 40, |block, thread| if (block, thread) == (3, 37) { 6 } else { 1 })?;
        check_relay(dev, 5, 40, |block, thread| (thread * 7 + block * 3) % (block + 2))?;
        expect_a_working_barrier(dev)
    }

    fn threads_that_end_without_a_return_take_no_part(dev: &Device) -> Result<()> {
        let mut x = dev.upload(&rotated(75, 0))?;
        guarded(&mut x).grid(3).run(dev)?;
        let expected = (0..75).map(|i| 74 - i + if i < 64 { 6_432_000 } else { 1_111_000 });
        assert_eq!(x.to_vec()?, Vec::from_iter(expected));

        let mut seen = dev.zeros(300)?;
        ragged(300, &mut dev.zeros(3)?, &mut seen).grid(2).run(dev)?;
        assert_eq!(seen.to_vec()?, [vec![128; 256], vec![44; 44]].concat());
        Ok(())
    }

    fn what_a_block_wrote_before_it_ended_is_seen(dev: &Device) -> Result<()> {
        let mut x = dev.zeros(2)?;
        late_writer(&dev.upload(&[1])?, &dev.upload(&[5])?, &mut x).grid(2).run(dev)?;
        assert_eq!(x.to_vec()?, [7, 7]);
        Ok(())
    }
}

#[test]
fn a_read_after_the_barrier_is_not_taken_for_read_only() -> Result<()> {
    let sim = Device::simulator();
    let source = late_writer(&sim.zeros(1)?, &sim.zeros(1)?, &mut sim.zeros(2)?).grid(2).cuda_source()?;
    assert!(source.contains("reloaded(x[0])"), "{source}");
    Ok(())
}

#[test]
fn a_simulator_on_several_cores_keeps_the_blocks_together() -> Result<()> {
    expect_a_working_barrier(&Simulator::new().checkers(false).cores(3).build()?)
}

#[test]
#[ignore = "needs NVRTC"]
fn the_barrier_compiles_for_every_card() -> Result<()> {
    let sim = Device::simulator();
    for architecture in ["sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"] {
        let report = relay(1, &sim.zeros(1)?, &mut sim.zeros(1)?).grid(2).block(64).compile_for(architecture)?;
        assert!(report.checks_left > 0 && report.local_bytes == 0 && report.shared_bytes == 0, "{report}");
    }
    Ok(())
}
