//! Checks in loops cost little, and still give the first fault with its numbers.

use crate::{fault_of, kinds};
use warpsmith::OptimizationKind::{FlaggedChecks, RangeTestedOnce, SkippedZeroing};
use warpsmith::{Result, prelude::*};

#[kernel(block = 4)]
fn product(starts: &[u32], columns: &[u32], x: &[u32], y: &mut [u32]) {
    let (row, mut sum) = (thread::idx().x, 0);
    for k in starts[row] as usize..starts[row + 1] as usize {
        sum += x[columns[k] as usize];
    }
    y[row] = sum;
}

/// The line of the loop's body in `product`.
const BODY: u32 = 11;

#[kernel(block = 1)]
fn chase(rounds: usize, next: &[u32], trail: &mut [u32]) {
    let mut at = 0;
    for round in 0..rounds {
        at = next[at as usize];
        trail[round] = at;
    }
}

#[kernel(block = 1)]
fn walk(#[specialize] peeks: bool, children: &[[u32; 2]], out: &mut [u32]) {
    let (mut stack, mut top) = ([0u32; 32], 1);
    while top > 0 {
        top -= 1;
        let node = stack[top];
        out[0] = 10 * out[0] + node + if peeks { stack[top + 1] } else { 0 };
        for child in children[node as usize] {
            if child != 0 {
                stack[top] = child;
                top += 1;
            }
        }
    }
}

#[kernel(block = 32)]
fn by_float(scale: f32, x: &[f32], y: &mut [f32]) {
    y[thread::idx().x] = x[(thread::idx().x as f32 * scale) as usize] + x[y[0] as usize];
}

testkit::on_each_back_end! {
    fn a_sparse_product_gives_its_first_fault(dev: &Device) -> Result<()> {
        let (x, mut y) = (dev.upload(&[1, 10, 100])?, dev.zeros(4)?);
        let mut run = |starts: &[u32], columns: &[u32]| {
            product(&dev.upload(starts)?, &dev.upload(columns)?, &x, &mut y).grid(1).run(dev)
        };
        let faults = [
            (run(&[0, 2, 2, 6, 6], &[0, 1, 2, 9, 8, 0]), 2, "the len is 3 but the index is 9"),
            (run(&[0, 2, 2, 3, 7], &[0, 1, 2, 2, 1, 0]), 3, "the len is 6 but the index is 6"),
            (run(&[0, 2, 2, 3, u32::MAX], &[0, 1, 2, 2, 7, 0]), 3, "the len is 3 but the index is 7"),
        ];
        for (outcome, thread, numbers) in faults {
            let fault = fault_of(outcome);
            assert_eq!((fault.line, fault.thread.x, fault.message), (BODY, thread, format!("index out of bounds: {numbers}")));
        }
        run(&[0, 2, 9, 3, 6], &[0, 1, 2, 2, 1, 0, 0, 0, 0])?;
        assert_eq!(y.to_vec()?, [11, 214, 0, 111]);
        Ok(())
    }

    fn a_replay_starts_from_the_values_before_the_loop(dev: &Device) -> Result<()> {
        let (next, mut trail) = (dev.upload(&[2, 70, 3, 1])?, dev.upload(&[9; 8])?);
        let fault = fault_of(chase(8, &next, &mut trail).grid(1).run(dev));
        assert_eq!(fault.message, "index out of bounds: the len is 4 but the index is 70");
        assert_eq!(trail.to_vec()?, [2, 3, 1, 70, 9, 9, 9, 9]);
        Ok(())
    }

    fn an_empty_slice_is_never_read(dev: &Device) -> Result<()> {
        let fault = fault_of(chase(8, &dev.zeros(0)?, &mut dev.zeros(8)?).grid(1).run(dev));
        assert_eq!(fault.message, "index out of bounds: the len is 0 but the index is 0");
        Ok(())
    }

    fn a_stack_keeps_the_zeros_that_are_read(dev: &Device) -> Result<()> {
        let children = dev.upload(&[[1, 2], [0, 0], [3, 0], [0, 0]])?;
        for (peeks, expected) in [(false, 231), (true, 234)] {
            let mut out = dev.zeros(1)?;
            walk(peeks, &children, &mut out).grid(1).run(dev)?;
            assert_eq!(out.to_vec()?, [expected]);
        }
        Ok(())
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn the_report_says_what_was_done() -> Result<()> {
    let sim = Device::simulator();
    let (x, mut y) = (sim.zeros(5)?, sim.zeros(4)?);
    let report = product(&x, &x, &x, &mut y).grid(1).compile_for("sm_90")?;
    let applied = Vec::from_iter(report.optimizations.iter().map(|it| (it.kind, it.line)));
    assert_eq!(
        (applied, report.checks_left),
        (vec![(RangeTestedOnce, BODY - 1), (FlaggedChecks, BODY - 1)], 2),
        "{report}"
    );

    let children = sim.zeros(4)?;
    assert!(kinds(walk(false, &children, &mut y).grid(1)).contains(&SkippedZeroing));
    assert!(!kinds(walk(true, &children, &mut y).grid(1)).contains(&SkippedZeroing));
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn only_data_is_called_data() -> Result<()> {
    let sim = Device::simulator();
    let report = by_float(0.5, &sim.zeros(32)?, &mut sim.zeros(32)?).grid(1).compile_for("sm_90")?;
    let is_data = report.checks.iter().map(|check| check.why.starts_with("it depends on data"));
    assert_eq!(Vec::from_iter(is_data), [false, true], "{report}");
    Ok(())
}
