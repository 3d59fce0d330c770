//! What arrays that the launch sizes cost, and what overlaid arrays gain.

use crate::baseline::{Baseline, config};
use crate::data::{Inputs, Outputs, WINDOW};
use crate::{Result, kernels, timing, variants};
use warpsmith::__private::without_overlays;
use warpsmith::cudarc::driver::PushKernelArg;
use warpsmith::prelude::*;

const THREADS: usize = 256;
/// Two tiles of this many floats leave room for two blocks on a multiprocessor of an H100, and one for four.
const TILE: usize = 48 * THREADS;

/// Like `reduce` in `kernels.cu`, this takes two slices, a number and 1 KiB of dynamic shared memory, and ends at once.
#[kernel(block = THREADS)]
fn mirror(width: usize, x: &[f32], out: &mut [f32]) {
    let (mut staged, t) = (shared::dynamic_array::<f32>((2 * width).next_multiple_of(32)), thread::idx().x);
    staged[t] = x[t];
    block::sync();
    out[t] = staged[THREADS - 1 - t];
}

#[kernel(block = THREADS)]
fn tally(kinds: usize, x: &[f32], out: &mut [f32]) {
    let (mut counts, t) = (local::dynamic_array::<f32>(kinds), thread::idx().x);
    counts[x[t] as usize % kinds] += 1.0;
    out[t] = counts[t % kinds];
}

/// Reverses a block's tile through shared memory.
#[device]
fn reverse_tile(staged: &mut [f32], from: &[f32], to: &mut [f32]) {
    let start = block::idx().x * TILE;
    for i in (thread::idx().x..TILE).step_by(THREADS) {
        staged[i] = from[start + i];
    }
    block::sync();
    for i in (thread::idx().x..TILE).step_by(THREADS) {
        to[start + i] = staged[TILE - 1 - i].sqrt();
    }
}

#[kernel(block = THREADS)]
fn two_phases(x: &[f32], y: &[f32], x_out: &mut [f32], y_out: &mut [f32]) {
    reverse_tile(&mut shared::array::<f32>(TILE), x, x_out);
    block::sync();
    reverse_tile(&mut shared::array::<f32>(TILE), y, y_out);
}

pub fn report(device: &Device, baseline: &Baseline, inputs: &Inputs, outputs: &mut Outputs) -> Result<()> {
    println!("\narrays that the launch sizes");
    let mut second = device.zeros(outputs.floats.len())?;
    correlate(device, inputs, [&mut outputs.floats, &mut second])?;
    launches(device, baseline)?;
    overlays(device, inputs, [&mut outputs.floats, &mut second])
}

fn correlate(device: &Device, inputs: &Inputs, [given_out, sized_out]: [&mut Buffer<f32>; 2]) -> Result<()> {
    let (x, wide) = (&inputs.x.device, inputs.sizes.wide);
    let mut given = || {
        let launch = kernels::correlate(x, given_out, wide, wide, WINDOW).dynamic_shared([7 + WINDOW, 31 + WINDOW]);
        Ok(launch.threads((wide, wide)).launch(device)?)
    };
    let mut sized =
        || Ok(kernels::correlate_sized(x, sized_out, wide, wide, WINDOW).threads((wide, wide)).launch(device)?);
    let [given, sized] = timing::race(device, [&mut given, &mut sized])?.map(|seconds| seconds * 1e3);
    if given_out.to_vec()? != sized_out.to_vec()? {
        return Err("the two forms of `correlate` disagree".into());
    }
    println!("correlate: dynamic_2d {given:.4} ms, dynamic_array {sized:.4} ms, ratio {:.3}", sized / given);
    Ok(())
}

fn launches(device: &Device, baseline: &Baseline) -> Result<()> {
    let (x, mut out) = (device.zeros::<f32>(THREADS)?, device.zeros::<f32>(THREADS)?);
    let (stream, reduce) = (&baseline.stream, baseline.function("reduce")?);
    let (plain_x, mut plain_out) = (stream.alloc_zeros::<f32>(THREADS)?, stream.alloc_zeros::<f32>(THREADS)?);
    let mut plain = || {
        let (len, shape) = (THREADS as i32, config((1, 1), (THREADS as u32, 1), 4 * THREADS));
        // SAFETY: the arguments are those in `kernels.cu`, and the slices are long enough.
        unsafe { stream.launch_builder(&reduce).arg(&plain_x).arg(&mut plain_out).arg(&len).launch(shape) }?;
        Ok(())
    };
    let mut ours = |width| Ok(mirror(width, &x, &mut out).grid(1).launch(device)?);
    let [theirs, warm] = timing::race(device, [&mut plain, &mut || ours(THREADS / 2)])?.map(|seconds| seconds * 1e6);
    println!("a warm launch: cudarc {theirs:.2} us, warpsmith {warm:.2} us, ratio {:.2}", warm / theirs);

    let mut random = fastrand::Rng::with_seed(3);
    let shared = variants::needed_by(|| (0..1000).try_for_each(|_| ours(random.usize(THREADS..20_000))))?;
    let mut counting = |kinds| Ok(tally(kinds, &x, &mut out).grid(1).launch(device)?);
    let local = variants::needed_by(|| (0..1000).try_for_each(|_| counting(random.usize(17..=1024))))?;
    println!("1000 random sizes: {shared} more variants for a shared array, {local} for a local one of 17 to 1024");
    Ok(())
}

fn overlays(device: &Device, inputs: &Inputs, [x_out, y_out]: [&mut Buffer<f32>; 2]) -> Result<()> {
    let (x, y, blocks) = (&inputs.x.device, &inputs.y.device, inputs.sizes.elements() / TILE);
    let (major, minor) = device.properties().compute_capability;
    let architecture = format!("sm_{major}{minor}");
    let reports = [
        without_overlays(two_phases(x, y, x_out, y_out)).grid(blocks).compile_for(&architecture)?,
        two_phases(x, y, x_out, y_out).grid(blocks).compile_for(&architecture)?,
    ];
    let outputs = std::cell::RefCell::new((x_out, y_out));
    let launch = |is_overlaid: bool| {
        let (x_out, y_out) = &mut *outputs.borrow_mut();
        let launch = two_phases(x, y, *x_out, *y_out).grid(blocks);
        Ok(if is_overlaid { launch } else { without_overlays(launch) }.launch(device)?)
    };
    let times = timing::race(device, [&mut || launch(false), &mut || launch(true)])?;
    for ((name, report), seconds) in ["apart", "overlaid"].into_iter().zip(reports).zip(times) {
        let occupancy = report.occupancy.map_or("unknown".into(), |occupancy| occupancy.to_string());
        println!(
            "two phases, {name:8} {:.4} ms, {:6} bytes, occupancy {occupancy}",
            seconds * 1e3,
            report.shared_bytes
        );
    }
    Ok(())
}
