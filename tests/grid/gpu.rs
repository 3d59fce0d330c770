//! What only a full GPU shows.

use crate::barriers::check_relay;
use crate::faults::check_faults;
use crate::sizes::{many_registers, resident_size};
use crate::{expect_a_working_barrier, limit_in, rotate, rotated};
use warpsmith::Result;
use warpsmith::prelude::*;

#[test]
#[ignore = "needs a GPU"]
fn refusals_count_threads_shared_memory_and_registers() -> Result<()> {
    let dev = Device::cuda(0)?;
    let card = dev.properties();
    for (block, bytes) in [(1, 1), (33, 1), (256, 1), (1024, 1), (64, 20_000), (64, 60_000)] {
        let fits = resident_size(&dev, block, bytes)?;
        assert!(fits % card.multiprocessors == 0 && fits / card.multiprocessors * bytes <= card.max_shared_bytes);
    }
    let (mut blocks, mut x) = (dev.zeros(1)?, dev.upload(&rotated(64, 0))?);
    many_registers(&mut blocks, &mut x).resident_grid().run(&dev)?;
    assert_eq!(x.to_vec()?, Vec::from_iter((0..64).rev()));
    let fits = blocks.to_vec()?[0];
    assert!(fits <= 3 * card.multiprocessors);
    assert_eq!(limit_in(many_registers(&mut blocks, &mut x).grid(fits + 1).run(&dev)), fits);
    expect_a_working_barrier(&dev)
}

#[test]
#[ignore = "needs a GPU"]
fn threads_of_a_large_grid_return_at_random() -> Result<()> {
    let dev = Device::cuda(0)?;
    let processors = dev.properties().multiprocessors;
    for (blocks, block) in [(processors, 1024), (processors * 4, 100), (processors * 16, 1)] {
        for seed in 0..10 {
            let random = |number: usize, below| fastrand::Rng::with_seed(seed << 32 | number as u64).usize(..below);
            check_relay(&dev, blocks, block, |block, thread| {
                random(block << 10 | thread, 1 + random(!block >> 40, 40))
            })?;
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn a_fault_in_a_large_grid_leaves_no_block_waiting() -> Result<()> {
    let dev = Device::cuda(0)?;
    check_faults(&dev, 8 * dev.properties().multiprocessors)
}

#[test]
#[ignore = "needs a GPU"]
fn streams_sync_their_grids_at_once() -> Result<()> {
    const LEN: usize = 1 << 18;
    let dev = Device::cuda(0)?;
    let work = |number: usize| {
        let stream = dev.new_stream()?;
        let (mut x, mut spare) = (stream.upload(&rotated(LEN, 0))?, stream.zeros(LEN)?);
        for _ in 0..10 {
            // Two streams each want the whole GPU, and the grids of the others fit side by side.
            let launch = rotate(50, &mut x, &mut spare).block(128);
            if number < 2 { launch.resident_grid() } else { launch.grid(10 * number) }.launch(&stream)?;
        }
        if number == 2 {
            assert!(x.to_vec()? == rotated(LEN, 500));
            check_faults(&stream, 20)?;
        }
        assert!(x.to_vec()? == rotated(LEN, 500));
        Ok(())
    };
    std::thread::scope(|scope| {
        let workers = [0, 1, 2, 3, 4].map(|number| scope.spawn(move || work(number)));
        workers.into_iter().try_for_each(|worker| worker.join().unwrap())
    })
}

#[kernel(block = 256)]
fn only_barriers(rounds: usize) {
    for _ in 0..rounds {
        grid::sync();
    }
}

/// Prints the time of one barrier, beside that of the launch which it replaces.
#[test]
#[ignore = "needs a GPU"]
fn a_barrier_takes_a_few_microseconds() -> Result<()> {
    let dev = Device::cuda(0)?;
    let blocks = dev.properties().multiprocessors;
    let time = |launches: u32, rounds| {
        only_barriers(rounds).grid(blocks).run(&dev)?;
        let start = dev.event()?;
        (0..launches).try_for_each(|_| only_barriers(rounds).grid(blocks).launch(&dev))?;
        dev.event()?.since(&start)
    };
    let (barrier, launch) = (time(1, 10_000)? / 10_000, time(1000, 0)? / 1000);
    println!("{blocks} blocks: {barrier:?} for a barrier, {launch:?} for a cooperative launch");
    assert!(barrier.as_micros() < 10);
    Ok(())
}
