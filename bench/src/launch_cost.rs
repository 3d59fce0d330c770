//! What the host pays for a launch of a tiny kernel, against plain cudarc.

use crate::baseline::{Baseline, config};
use crate::{Result, kernels, timing, variants};
use fastrand::Rng;
use warpsmith::cudarc::driver::PushKernelArg;
use warpsmith::prelude::*;
use warpsmith::tile::{Acc, Tiles, TilesMut};

/// The most elements of a slice. Even at this length a kernel takes less time than its launch.
const CAPACITY: usize = 1 << 14;
const SIDE: usize = 32;

pub fn report(device: &Device, baseline: &Baseline) -> Result<()> {
    let stream = &baseline.stream;
    let (x, mut y) = (device.zeros::<f32>(CAPACITY)?, device.zeros::<f32>(CAPACITY)?);
    let (plain_x, mut plain_y) = (stream.alloc_zeros::<f32>(CAPACITY)?, stream.alloc_zeros::<f32>(CAPACITY)?);
    let (saxpy, matmul) = (baseline.function("saxpy")?, baseline.function("matmul")?);
    println!("\nlaunch cost, us         cudarc  warpsmith  ratio");
    for name in ["saxpy", "matmul"] {
        let mut plain = |waits: bool| -> Result<()> {
            let (len, side) = ((SIDE * SIDE) as i32, SIDE as i32);
            // SAFETY: the arguments are those in `kernels.cu`, and the slices are long enough.
            unsafe {
                if name == "saxpy" {
                    let shape = config((SIDE * SIDE / 256, 1), (256, 1), 0);
                    stream
                        .launch_builder(&saxpy)
                        .arg(&2.0f32)
                        .arg(&plain_x)
                        .arg(&mut plain_y)
                        .arg(&len)
                        .launch(shape)?;
                } else {
                    let shape = config((1, 1), (32, 32), 0);
                    stream
                        .launch_builder(&matmul)
                        .arg(&plain_x)
                        .arg(&plain_x)
                        .arg(&mut plain_y)
                        .arg(&side)
                        .launch(shape)?;
                }
            }
            Ok(if waits { stream.synchronize() } else { Ok(()) }?)
        };
        let mut ours = |waits: bool, [first, second]: [usize; 2]| -> Result<()> {
            let (a, out) = (&x.slice(..first), &mut y.slice_mut(..first.max(second)));
            Ok(match (name, waits) {
                ("saxpy", false) => kernels::saxpy(2.0, a, out).threads(first).block(256).launch(device),
                ("saxpy", true) => kernels::saxpy(2.0, a, out).threads(first).block(256).run(device),
                (_, false) => kernels::matmul(a, &x.slice(..second), out, SIDE).grid(1).launch(device),
                (_, true) => kernels::matmul(a, &x.slice(..second), out, SIDE).grid(1).run(device),
            }?)
        };
        let (mut random, least) = (Rng::with_seed(2), if name == "saxpy" { 1 } else { SIDE * SIDE });
        let mut new_lengths = || [(); 2].map(|()| least + random.usize(..CAPACITY - least));
        let variants = variants::needed_by(|| (0..1000).try_for_each(|_| ours(false, new_lengths())))?;

        for (call, waits) in [("launch", false), ("run", true)] {
            let [theirs, warm] = timing::race(device, [&mut || plain(waits), &mut || ours(waits, [SIDE * SIDE; 2])])?;
            let [fresh] = timing::race(device, [&mut || ours(waits, new_lengths())])?;
            let [theirs, warm, fresh] = [theirs, warm, fresh].map(|seconds| seconds * 1e6);
            print!("{:20} {theirs:9.2} {warm:10.2} {:6.2}", format!("{name} .{call}()"), warm / theirs);
            println!("   with new lengths {fresh:.2}, {:.2} times warm", fresh / warm);
        }
        println!("{name} needed {variants} more variants for 1000 random lengths");
    }
    report_offsets(device)?;
    report_composites(device)
}

#[kernel(block = 128)]
fn copy_slices(from: &[f16], to: &mut [f16]) {
    to[thread::idx().x] = from[thread::idx().x];
}

#[kernel(block = 128)]
fn copy_views(from: NdView<f16, 2>, mut to: NdViewMut<f16, 2>) {
    let at = [thread::idx().x / 64, thread::idx().x % 64];
    to[at] = from[at];
}

#[kernel(block = 128)]
fn multiply_tiles(a: Tiles<f16, 64, 64>, b: Tiles<f16, 64, 64>, mut c: TilesMut<f16, 64, 64>) {
    let mut product = Acc::zeros();
    product.mma(a.at([0, 0]).load(), b.at([0, 0]).load().t());
    c.store([0, 0], product.cast());
}

/// What views and tiles add to a launch. A view is several arguments, and a tiled input needs a tensor map too.
fn report_composites(device: &Device) -> Result<()> {
    let (shape, zeros) = ([64, 64], || device.zeros(64 * 64));
    let (x, mut a, mut b, mut c) = (zeros()?, zeros()?, zeros()?, zeros()?);
    let mut slices = || Ok(copy_slices(&x, &mut a).grid(1).launch(device)?);
    let mut views = || Ok(copy_views(x.view(shape), b.view_mut(shape)).grid(1).launch(device)?);
    let [slices, views] = timing::race(device, [&mut slices, &mut views])?.map(|seconds| seconds * 1e6);
    println!("a launch with two slices {slices:.2} us, with two views {views:.2} us");
    if device.properties().compute_capability >= (8, 0) {
        let mut tiles =
            || Ok(multiply_tiles(x.view(shape), x.view(shape), c.view_mut(shape)).grid(1).launch(device)?);
        let [tiles] = timing::race(device, [&mut tiles])?;
        println!("a launch with three tiled matrices {:.2} us", tiles * 1e6);
    }
    Ok(())
}

/// Counts the variants of launches that differ in whether their threads can be merged.
fn report_offsets(device: &Device) -> Result<()> {
    const LONGEST: usize = 1 << 22;
    let (x, mut y) = (device.zeros::<f32>(LONGEST + 8)?, device.zeros::<f32>(LONGEST + 8)?);
    let mut random = Rng::with_seed(3);
    let mut launch = || {
        let (len, [from, to]) = (random.usize(1..LONGEST), [(); 2].map(|()| random.usize(..8)));
        let (x, mut y) = (x.slice(from..from + len), y.slice_mut(to..to + len));
        Ok(kernels::saxpy(2.0, &x, &mut y).threads(len).block(256).launch(device)?)
    };
    let variants = variants::needed_by(|| (0..1000).try_for_each(|_| launch()))?;
    println!("saxpy needed {variants} more variants for 1000 random lengths and offsets");
    Ok(())
}
