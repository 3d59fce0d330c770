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

#[kernel(block = 64)]
fn chosen_slice(x: &[u32], own: usize, staged: &mut [u32], out: &mut [u32]) {
    let t = thread::idx().x;
    staged[t] = x[t] + 100;
    block::sync();
    let source = if t < own { &*staged } else { x };
    out[t] = source[63 - t];
}

#[test]
fn a_choice_between_the_slices_reads_the_new_value() -> Result<()> {
    let dev = Device::auto()?;
    let (x, mut staged, mut out) = (dev.upload(&Vec::from_iter(0..64))?, dev.zeros(64)?, dev.zeros(64)?);
    chosen_slice(&x, 40, &mut staged, &mut out).grid(1).run(&dev)?;
    assert_eq!(out.to_vec()?, Vec::from_iter((0..24).chain(124..164).rev()));
    Ok(())
}

#[test]
fn restrict_is_lost_only_where_a_load_cannot_be_hidden() -> Result<()> {
    let sim = Device::simulator();
    let (x, mut staged, mut out) = (sim.zeros(64)?, sim.zeros(64)?, sim.zeros(64)?);
    let marks = |source: String| [source.contains("__restrict__"), source.contains("reloaded(")];
    assert_eq!(marks(add_once(&x, &mut out).grid(1).cuda_source()?), [true, false]);
    assert_eq!(marks(own_or_input(&x, 40, &mut staged, &mut out).grid(1).cuda_source()?), [true, true]);
    assert_eq!(marks(chosen_slice(&x, 40, &mut staged, &mut out).grid(1).cuda_source()?), [false, false]);
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn a_hidden_load_is_not_taken_for_read_only() -> Result<()> {
    let sim = Device::simulator();
    let (x, mut staged, mut out) = (sim.zeros(64)?, sim.zeros(64)?, sim.zeros(64)?);
    for architecture in ["sm_80", "sm_90", "sm_100"] {
        let ptx = own_or_input(&x, 40, &mut staged, &mut out).grid(1).compile_for(architecture)?.ptx;
        let (_, after_the_barrier) = ptx.split_once("bar.sync").expect("the kernel has a barrier");
        assert!(
            ptx.contains("ld.global.nc.")
                && after_the_barrier.matches("ld.global.").count() > after_the_barrier.matches("ld.global.nc.").count(),
            "{ptx}"
        );
    }
    Ok(())
}
