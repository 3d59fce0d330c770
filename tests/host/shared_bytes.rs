//! Shared memory is counted as the driver counts it, with the padding between its arrays.

use crate::support::{fails_with, random};
use warpsmith::{Error, Result, prelude::*};

/// How many layouts are compiled for each architecture.
const ROUNDS: usize = 10;

#[kernel(block = 64)]
fn sum_beside_dynamic(out: &mut [u32]) {
    let mut staged = shared::dynamic::<u32>();
    let t = thread::idx().x;
    staged[t] = 1;
    block::sync();
    out[t] = block::sum(staged[63 - t]);
}

#[test]
fn the_padding_before_dynamic_arrays_counts() -> Result<()> {
    let dev = Device::auto()?;
    let (limit, mut out) = (dev.properties().max_shared_bytes, dev.zeros(64)?);
    // The sum takes 8 bytes, and the dynamic array starts at 16.
    let fitting = (limit - 16) / 4;
    sum_beside_dynamic(&mut out).grid(1).dynamic_shared(fitting).run(&dev)?;
    assert_eq!(out.to_vec()?, [64; 64]);
    let refused = sum_beside_dynamic(&mut out).grid(1).dynamic_shared(fitting + 2).run(&dev);
    assert!(matches!(refused, Err(Error::Limit { .. })));
    fails_with(refused, &[&format!("needs {} bytes of shared memory", limit + 8), "16 bytes are static"]);
    Ok(())
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C, align(64))]
struct Line(u8);

/// Passes an element through `tile`, in a way that no optimiser can see through.
#[device]
fn pass_through<T: DeviceCopy>(tile: &mut [T], cells: &mut [T], at: &[usize]) {
    if !tile.is_empty() {
        tile[at[0]] = cells[0];
        block::sync();
        cells[0] = tile[at[1]];
    }
}

/// Runs one of three block reductions, or none, as the lowest base-4 digit of `plan` says.
#[device]
fn reduce(#[specialize] plan: usize, bytes: &mut [u8]) {
    match plan % 4 {
        1 => bytes[1] = block::sum(bytes[1]),
        2 => bytes[2] = block::max(bytes[2] as f64) as u8,
        3 => bytes[3] = block::min(bytes[3] as f32) as u8,
        _ => {}
    }
}

#[kernel]
fn laid_out<T: DeviceCopy>(
    #[specialize] sizes: usize,
    #[specialize] plan: usize,
    at: &[usize],
    bytes: &mut [u8],
    lines: &mut [Line],
    cells: &mut [T],
) {
    let mut dynamic = shared::dynamic::<T>();
    reduce(plan, bytes);
    pass_through(&mut shared::array::<u8>(sizes % 40), bytes, at);
    reduce(plan / 4, bytes);
    pass_through(&mut shared::array::<Line>(sizes / 40 % 2), lines, at);
    pass_through(&mut shared::array::<u8>(sizes / 80), bytes, at);
    reduce(plan / 16, bytes);
    pass_through(&mut dynamic, cells, at);
}

/// For random layouts beside a dynamic array of `T`, checks that the static shared bytes in the error for a launch that
/// is too large equal those that the assembler reports.
fn compare_layouts<T: DeviceCopy>(architecture: &str, seed: u64) -> Result<()> {
    let (sim, mut below) = (Device::simulator(), random(seed));
    let (at, mut bytes, mut lines, mut cells) = (sim.zeros(2)?, sim.zeros(4)?, sim.zeros(1)?, sim.zeros::<T>(1)?);
    for _ in 0..ROUNDS {
        let (sizes, plan, block) = (below(80 * 40), below(64), 1 + below(300));
        let fitting = laid_out(sizes, plan, &at, &mut bytes, &mut lines, &mut cells).grid(1).block(block);
        let assembled = fitting.dynamic_shared(0).compile_for(architecture)?.shared_bytes;
        let too_large = laid_out(sizes, plan, &at, &mut bytes, &mut lines, &mut cells).grid(1).block(block);
        println!("sizes {sizes}, plan {plan}, block {block}, {architecture}");
        fails_with(too_large.dynamic_shared(1 << 20).run(&sim), &[&format!("({assembled} bytes are static")]);
    }
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn static_shared_memory_is_counted_as_the_assembler_counts_it() -> Result<()> {
    compare_layouts::<u8>("sm_75", 1)?;
    compare_layouts::<u8>("sm_120", 2)?;
    compare_layouts::<Line>("sm_90", 3)
}

#[kernel(block = 96)]
fn sum_beside_static(#[specialize] len: usize, out: &mut [u32]) {
    let (mut staged, t) = (shared::array::<u8>(len), thread::idx().x);
    staged[len - 1 - t] = 1;
    block::sync();
    out[t] = block::sum(staged[len - 1 - out[t] as usize] as u32);
}

#[test]
fn a_reduction_fits_the_last_bytes_of_static_and_of_all_shared_memory() -> Result<()> {
    let dev = Device::auto()?;
    let (limit, mut out) = (dev.properties().max_shared_bytes, dev.zeros(96)?);
    for len in [49_152 - 12, 49_152 - 11, limit - 12] {
        sum_beside_static(len, &mut out).grid(1).run(&dev)?;
        assert_eq!(out.to_vec()?, [96; 96]);
        out = dev.zeros(96)?;
    }
    let too_much = format!("{} bytes of shared memory", limit + 4);
    fails_with(
        sum_beside_static(limit - 11, &mut out).grid(1).run(&dev),
        &[&too_much, "`staged`", "`block_sum_scratch`"],
    );
    Ok(())
}
