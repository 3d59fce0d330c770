use crate::support::{add, double, fails_with, poke};
use warpsmith::{Result, prelude::*};

/// Long enough on a GPU for the host to get ahead of it.
pub fn rounds_for(dev: &Device) -> u32 {
    if dev.is_simulator() { 3 } else { 2_000_000 }
}

/// Copies `x[0]` to `y[0]` after a while.
#[kernel(block = 1)]
pub fn slow_copy(rounds: u32, x: &[u32], y: &mut [u32]) {
    let mut noise = 1u32;
    for _ in 0..rounds {
        noise = (noise.wrapping_mul(noise) >> 3) | 1;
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
    fails_with(end.since(&Device::simulator().event()?), &["another device"]);
    Ok(())
}
