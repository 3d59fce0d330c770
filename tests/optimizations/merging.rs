//! One real thread does the work of several.

use crate::{fault_of, kinds};
use warpsmith::OptimizationKind::{MergedThreads, PackedHalves};
use warpsmith::{Result, prelude::*};

/// So many threads are merged. Most of them return at once, which keeps the tests short.
const MANY: usize = 1 << 20;

#[kernel(block = 64)]
fn scale<T: Float>(a: T, x: &[T], y: &mut [T]) {
    let i = thread::global_idx().x;
    if i < y.len() {
        y[i] = a * x[i];
    }
}

#[kernel(block = (16, 4))]
fn position(width: usize, bias: &[u32], out: &mut [u32]) {
    let (col, row) = (thread::global_idx().x, thread::global_idx().y);
    if col >= width || row >= bias.len() {
        return;
    }
    let cells = &mut out[row * width..][..width];
    cells[col] = bias[row] + (thread::idx().x + 100 * block::idx().x + 10_000 * grid::dim().x) as u32;
}

#[kernel(block = 64)]
fn only_positive(x: &[f32], y: &mut [f32]) {
    let i = thread::global_idx().x;
    if i < y.len() && x[i] > 0.0 {
        y[i] = x[i];
    }
}

#[kernel(block = 64)]
fn differences(x: &[f32], y: &mut [f32]) {
    let i = thread::global_idx().x;
    if i < y.len() {
        y[i] = x[i + 1] - x[i];
    }
}

fn ragged_ends_and_odd_offsets_are_exact(dev: &Device) -> Result<()> {
    let values = Vec::from_iter((0..400).map(|i| bf16::from_f32(i as f32 / 7.0 - 20.0)));
    let (x, a) = (dev.upload(&values)?, bf16::from_f32(1.37));
    for (from, to, len) in [(0, 0, 256), (8, 16, 333), (0, 8, 7), (3, 0, 100), (0, 5, 100)] {
        let mut y = dev.zeros::<bf16>(400)?;
        scale(a, &x.slice(from..), &mut y.slice_mut(to..to + len)).threads(MANY + 64).run(dev)?;
        let expected =
            (0..400).map(|i| if (to..to + len).contains(&i) { a * values[i - to + from] } else { bf16::ZERO });
        assert_eq!(y.to_vec()?, Vec::from_iter(expected), "{from} {to} {len}");
    }
    Ok(())
}

fn each_lane_keeps_its_position(dev: &Device) -> Result<()> {
    let (bias, blocks) = (dev.upload(&[1, 2, 3, 4, 5])?, MANY / 128 + 1);
    for width in [44, 43] {
        let mut out = dev.zeros(5 * width)?;
        position(width, &bias, &mut out).grid((blocks, 2)).run(dev)?;
        let cell = |at: usize| (at / width + 1 + at % width % 16 + at % width / 16 * 100 + 10_000 * blocks) as u32;
        assert_eq!(out.to_vec()?, Vec::from_iter((0..5 * width).map(cell)));
    }
    Ok(())
}

fn a_fault_names_the_users_thread(dev: &Device) -> Result<()> {
    let (x, mut y) = (dev.zeros::<f32>(199)?, dev.zeros(200)?);
    let fault = fault_of(scale(2.0, &x, &mut y).threads(MANY).run(dev));
    assert_eq!((fault.block.x, fault.thread.x), (3, 7));
    assert_eq!(fault.message, "index out of bounds: the len is 199 but the index is 199");
    Ok(())
}

/// The simulator runs no variant, and would take long over so many threads.
macro_rules! on_cuda_c {
    ($($name:ident),*) => {$(
        mod $name {
            #[test]
            #[ignore = "needs a C++ compiler"]
            fn host_c() -> warpsmith::Result<()> {
                super::$name(&testkit::host_c())
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn gpu() -> warpsmith::Result<()> {
                super::$name(&warpsmith::Device::cuda(0)?)
            }
        }
    )*};
}

on_cuda_c!(ragged_ends_and_odd_offsets_are_exact, each_lane_keeps_its_position, a_fault_names_the_users_thread);

#[test]
fn threads_are_merged_only_where_that_is_sound_and_faster() -> Result<()> {
    let sim = Device::simulator();
    let (x, mut y) = (sim.zeros::<f32>(1001)?, sim.zeros::<f32>(1000)?);
    let is_merged = |source: Result<String>| source.unwrap().contains("first_thread");
    assert!(is_merged(scale(2.0, &x, &mut y).threads(MANY).cuda_source()));
    assert!(is_merged(scale(2.0, &x.slice(4..), &mut y.slice_mut(8..)).threads(MANY).cuda_source()));

    assert!(!is_merged(scale(2.0, &x, &mut y).threads(MANY - 64).cuda_source()), "too few threads");
    assert!(!is_merged(scale(2.0, &x.slice(1..), &mut y).threads(MANY).cuda_source()), "an odd offset");
    assert!(!is_merged(scale(2.0, &x.slice(4..), &mut y).threads(MANY).cuda_source()), "a check is left");
    assert!(!is_merged(only_positive(&x, &mut y).threads(MANY).cuda_source()), "some lanes store nothing");
    assert!(!is_merged(differences(&x, &mut y).threads(MANY).cuda_source()), "a run is never aligned");

    let (bias, mut out) = (sim.zeros(5)?, sim.zeros(220)?);
    assert!(is_merged(position(44, &bias, &mut out).grid((MANY, 2)).cuda_source()));
    assert!(!is_merged(position(43, &bias, &mut out).grid((MANY, 2)).cuda_source()), "rows start anywhere");
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn merged_threads_use_wide_accesses_and_packed_arithmetic() -> Result<()> {
    let sim = Device::simulator();
    let (x, mut y) = (sim.zeros(1000)?, sim.zeros(1000)?);
    assert_eq!(kinds(scale(bf16::ONE, &x, &mut y).threads(MANY)), [PackedHalves, MergedThreads]);
    for architecture in ["sm_75", "sm_80", "sm_90", "sm_120"] {
        let report = scale(bf16::ONE, &x, &mut y).threads(MANY).compile_for(architecture)?;
        assert!(report.ptx.contains("ld.global.nc.v4.") && report.ptx.contains("st.global.v4."), "{}", report.ptx);
        assert_eq!(report.ptx.contains("mul.rn.bf16x2"), ["sm_90", "sm_120"].contains(&architecture));
        assert!(report.to_string().contains("each real thread does the work of 8") && report.local_bytes == 0);
    }
    Ok(())
}

#[test]
#[ignore = "needs a C++ compiler"]
fn one_plan_serves_slices_at_any_offset() -> Result<()> {
    let dev = testkit::host_c();
    let x = dev.upload(&Vec::from_iter((0..40).map(f64::from)))?;
    for offset in [0, 0, 1, 2, 1, 0] {
        let mut y = dev.zeros(32)?;
        scale(2.0, &x.slice(offset..offset + 32), &mut y).threads(MANY).run(&dev)?;
        assert_eq!(y.to_vec()?, Vec::from_iter((offset..offset + 32).map(|at| 2.0 * at as f64)));
    }
    Ok(())
}
