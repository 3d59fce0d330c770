//! The order of work across streams, captures and constants, on a GPU.

use crate::capture::refuse_all_work_in_a_capture;
use crate::order::run_each_case;
use crate::streams::slow_copy;
use crate::support::Child;
use warpsmith::{Result, prelude::*};

/// The rounds that keep a kernel busy for about a tenth of a second.
const ROUNDS: u32 = 10_000_000;

#[test]
#[ignore = "needs a GPU"]
fn a_second_stream_sees_what_a_slow_launch_wrote() -> Result<()> {
    let mut wrong = Vec::new();
    run_each_case(
        |dev, x, y| slow_copy(ROUNDS, x, y).grid(1).launch(dev),
        |case, values| wrong.extend(values.iter().any(|&value| value != 7).then(|| format!("{case}: {values:?}"))),
    )?;
    assert!(wrong.is_empty(), "{wrong:#?}");
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn work_in_a_capture_is_refused_and_leaves_no_trace() {
    // The scenario runs in a process of its own, since a capture forbids some calls in the whole process.
    let scenario = || {
        assert_eq!([refuse_all_work_in_a_capture(true)?, refuse_all_work_in_a_capture(false)?], [[2], [2]]);
        Ok(())
    };
    Child::running(scenario).succeeds();
}

#[kernel(block = 1)]
fn pick(#[constant] table: &[u32], slot: usize, out: &mut [u32]) {
    out[slot] = table[table.len() - 1 - slot];
}

#[test]
#[ignore = "needs a GPU"]
fn a_launch_with_all_of_constant_memory_does_not_wait_and_keeps_its_values() -> Result<()> {
    let dev = Device::cuda(0)?;
    let (x, mut y, mut out) = (dev.zeros(1)?, dev.zeros(1)?, dev.zeros(400)?);
    let mut launch = |slot: usize| pick(&vec![slot as u32; 16_384], slot, &mut out).grid(1).launch(&dev);
    launch(0)?;
    slow_copy(10 * ROUNDS, &x, &mut y).grid(1).launch(&dev)?;
    let slow_launch = dev.event()?;
    (1..20).try_for_each(&mut launch)?;
    assert!(!slow_launch.is_done()?);
    (20..400).try_for_each(&mut launch)?;
    assert_eq!(out.to_vec()?, (0..400).collect::<Vec<_>>());
    Ok(())
}
