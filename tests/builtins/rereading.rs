//! After a barrier a thread sees what others wrote, also where the same expression could read an input instead.

use warpsmith::{Result, prelude::*};

#[kernel(block = 64)]
fn own_or_input(x: &[u32], own: usize, staged: &mut [u32], out: &mut [u32]) {
    let t = thread::idx().x;
    staged[t] = x[t] + 100;
    block::sync();
    out[t] = if t < own { staged[63 - t] } else { x[63 - t] };
}

#[kernel(block = 64)]
fn add_once(x: &[u32], y: &mut [u32]) {
    y[thread::idx().x] += x[thread::idx().x];
}

#[test]
fn a_choice_between_an_output_and_an_input_reads_the_new_value() -> Result<()> {
    let dev = Device::auto()?;
    let (x, mut staged, mut out) = (dev.upload(&Vec::from_iter(0..64))?, dev.zeros(64)?, dev.zeros(64)?);
    own_or_input(&x, 40, &mut staged, &mut out).grid(1).run(&dev)?;
    assert_eq!(out.to_vec()?, Vec::from_iter((0..24).chain(124..164).rev()));
    Ok(())
}

#[test]
fn only_a_kernel_that_rereads_its_output_loses_restrict() -> Result<()> {
    let sim = Device::simulator();
    let (x, mut staged, mut out) = (sim.zeros(64)?, sim.zeros(64)?, sim.zeros(64)?);
    assert!(!own_or_input(&x, 40, &mut staged, &mut out).grid(1).cuda_source()?.contains("__restrict__"));
    assert!(add_once(&x, &mut out).grid(1).cuda_source()?.contains("__restrict__"));
    Ok(())
}
