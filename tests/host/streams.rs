//! Several streams: the order of the uses of a buffer, and which wait returns a fault.

use crate::support::{add, double, fails_with, poke};
use warpsmith::{Result, prelude::*};

/// How many rounds [`slow_copy`] needs on `dev`: on a GPU, enough for the host to get ahead of it.
pub fn rounds_for(dev: &Device) -> u32 {
    if dev.is_simulator() { 3 } else { 2_000_000 }
}

/// Copies `x[0]` to `y[0]` after a while.
#[kernel(block = 1)]
pub fn slow_copy(rounds: u32, x: &[u32], y: &mut [u32]) {
    let mut noise = 1u32;
    for _ in 0..rounds {
        // A xorshift is never 0, but the compiler cannot know that and drop the loop.
        noise ^= noise << 13;
        noise ^= noise >> 17;
        noise ^= noise << 5;
    }
    y[0] = x[(noise == 0) as usize];
}

#[test]
fn the_uses_of_a_buffer_stay_in_order_across_streams() -> Result<()> {
    let dev = Device::auto()?;
    let (a, b, rounds) = (dev.new_stream()?, dev.new_stream()?, rounds_for(&dev));
    let (mut x, mut slow, mut fast) = (dev.upload(&[21])?, a.zeros(1)?, b.zeros(1)?);
    for _warm_and_cold in 0..2 {
        x.copy_from(&[21])?;
        fast.copy_from(&[0])?;
        // The write must wait for both readers, though the quick one came last.
        slow_copy(rounds, &x, &mut slow).grid(1).launch(&a)?;
        add(&x, &mut fast).grid(1).launch(&b)?;
        poke(&mut x, 0, 5).grid(1).launch(&dev)?;
        double(&mut slow).grid(1).launch(&b)?;
        assert_eq!([x.to_vec()?, slow.to_vec()?, fast.to_vec()?], [[5], [42], [21]]);
    }
    Ok(())
}

#[test]
fn an_argument_may_be_dropped_while_its_launch_runs() -> Result<()> {
    let dev = Device::auto()?;
    let (other, mut out) = (dev.new_stream()?, dev.zeros(1)?);
    for (value, stream) in [(1, &dev), (2, &other), (3, &dev), (4, &other)] {
        slow_copy(rounds_for(&dev), &dev.upload(&[value])?, &mut out).grid(1).launch(stream)?;
        let _reused = dev.zeros::<u32>(1)?;
        assert_eq!(out.to_vec()?, [value]);
    }
    Ok(())
}

#[test]
fn a_fault_belongs_to_its_stream_and_to_the_buffer_that_it_wrote() -> Result<()> {
    let dev = Device::auto()?;
    let (stream, mut x) = (dev.new_stream()?, dev.zeros(1)?);
    poke(&mut x, 3, 0).grid(1).launch(&stream)?;
    dev.sync()?;
    fails_with(x.to_vec(), &["the index is 3"]);
    stream.sync()
}

#[test]
fn a_fault_follows_the_data_across_streams() -> Result<()> {
    type Read = fn(&Device, &mut Buffer<u32>) -> Result<()>;
    let reads: [Read; 5] = [
        |other, x| {
            let mut staged = other.pinned(1)?;
            other.copy_to_host(x, &mut staged)?;
            staged.as_slice().map(drop)
        },
        |other, x| {
            let mut y = other.zeros(1)?;
            other.copy(x, &mut y)?;
            y.to_vec().map(drop)
        },
        |other, x| {
            let (mut staged, mut y) = (other.pinned(1)?, other.zeros(1)?);
            other.copy_to_host(x, &mut staged)?;
            other.new_stream()?.copy_to_device(&staged, &mut y)?;
            y.to_vec().map(drop)
        },
        |other, x| {
            let mut y = other.zeros(1)?;
            add(x, &mut y).grid(1).launch(other)?;
            y.to_vec().map(drop)
        },
        |other, x| {
            (0..100).try_for_each(|_| double(x).grid(1).launch(&other.new_stream()?))?;
            x.to_vec().map(drop)
        },
    ];
    for (read, at_home) in reads.into_iter().flat_map(|read| [(read, true), (read, false)]) {
        let dev = Device::auto()?;
        let (mut x, faulting) = (dev.zeros(1)?, if at_home { dev.clone() } else { dev.new_stream()? });
        poke(&mut x, 9, 0).grid(1).launch(&faulting)?;
        let other = dev.new_stream()?;
        fails_with(read(&other, &mut x), &["the index is 9"]);
        read(&other, &mut x)?;
        faulting.sync()?;
    }
    Ok(())
}

#[test]
fn a_fault_does_not_follow_data_that_was_written_before_the_last_wait() -> Result<()> {
    let dev = Device::auto()?;
    let (other, mut x) = (dev.new_stream()?, dev.upload(&[1])?);
    double(&mut x).grid(1).launch(&dev)?;
    dev.sync()?;
    poke(&mut dev.zeros(1)?, 9, 0).grid(1).launch(&dev)?;
    let mut y = other.zeros(1)?;
    add(&x, &mut y).grid(1).launch(&other)?;
    assert_eq!(y.to_vec()?, [2]);
    fails_with(dev.sync(), &["the index is 9"]);
    Ok(())
}

#[test]
fn host_threads_write_the_parts_of_a_split_buffer_on_their_own_streams() -> Result<()> {
    let dev = Device::auto()?;
    let (a, b, rounds, mut y) = (dev.new_stream()?, dev.new_stream()?, rounds_for(&dev), dev.zeros(2)?);
    for value in 1..20 {
        let (x, (mut slow, mut fast)) = (dev.upload(&[value])?, y.split_at_mut(1));
        std::thread::scope(|scope| {
            scope.spawn(|| slow_copy(rounds, &x, &mut slow).grid(1).launch(&a).unwrap());
            scope.spawn(|| slow_copy(0, &x, &mut fast).grid(1).launch(&b).unwrap());
        });
        assert_eq!(y.to_vec()?, [value; 2]);
    }
    Ok(())
}

#[test]
fn pinned_copies_follow_and_precede_launches() -> Result<()> {
    let dev = Device::auto()?;
    let (copier, mut staged) = (dev.new_stream()?, dev.pinned(3)?);
    let (mut x, mut y) = (dev.zeros(4)?, dev.zeros(3)?);
    staged.as_mut_slice()?.copy_from_slice(&[1, 2, 3]);
    copier.copy_to_device(&staged, &mut x.slice_mut(1..))?;
    double(&mut x).grid(1).launch(&dev)?;
    dev.copy(&x.slice(..3), &mut y)?;
    copier.copy_to_host(&y, &mut staged)?;
    assert_eq!(staged.as_slice()?, [0, 2, 4]);

    fails_with(dev.copy_to_host(&x, &mut staged), &["4 elements", "length 3"]);
    poke(&mut y, 3, 0).grid(1).launch(&dev)?;
    dev.copy_to_host(&y, &mut staged)?;
    fails_with(staged.as_slice(), &["the index is 3"]);
    Ok(())
}

#[test]
fn events_measure_forwards_and_on_one_device() -> Result<()> {
    let dev = Device::auto()?;
    let start = dev.event()?;
    slow_copy(rounds_for(&dev), &dev.zeros(1)?, &mut dev.zeros(1)?).grid(1).launch(&dev)?;
    let end = dev.event()?;
    assert!(!end.since(&start)?.is_zero());
    assert!(start.since(&end)?.is_zero());
    assert!(end.is_done()?);
    fails_with(end.since(&Device::simulator().event()?), &["another device"]);
    Ok(())
}
