//! `reduce`, `scan` and `exclusive_scan` with an operator that does not commute, in blocks of any shape, and without
//! the threads that have returned.

use warpsmith::{Result, prelude::*};

/// The function `x * factor + offset`, and the ranks of the first thread that it covers and of the one after the last.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(C)]
struct Affine {
    factor: u32,
    offset: u32,
    ranks: [u16; 2],
}

const IDENTITY: Affine = Affine { factor: 1, offset: 0, ranks: [0; 2] };

#[device]
fn compose(first: Affine, then: Affine) -> Affine {
    assert!(first.ranks[1] == then.ranks[0], "these are no neighbours");
    let offset = first.offset.wrapping_mul(then.factor).wrapping_add(then.offset);
    Affine { factor: first.factor.wrapping_mul(then.factor), offset, ranks: [first.ranks[0], then.ranks[1]] }
}

#[device]
fn thread_number() -> usize {
    let (t, size) = (thread::idx(), block::dim());
    t.x + size.x * (t.y + size.y * t.z)
}

/// Gives the three results over the block, over the warp, and over the caller's half of the warp.
#[kernel]
fn collect(stays: &[bool], x: &[Affine], out: &mut [[[Affine; 3]; 3]]) {
    let t = thread_number();
    if !stays[t] {
        return;
    }
    let (v, half) = (x[t], warp::masked(0xffff << (t & 16)));
    out[t] = [
        [block::reduce(v, compose), block::scan(v, compose), block::exclusive_scan(v, IDENTITY, compose)],
        [warp::reduce(v, compose), warp::scan(v, compose), warp::exclusive_scan(v, IDENTITY, compose)],
        [half.reduce(v, compose), half.scan(v, compose), half.exclusive_scan(v, IDENTITY, compose)],
    ];
}

/// The running sums of a slice of any length, one tile after another.
#[kernel]
fn running_sums<T: Scalar>(x: &mut [T]) {
    let mut before = T::ZERO;
    for i in (thread::idx().x..x.len()).step_by(block::dim().x) {
        let own = x[i];
        x[i] = before + block::scan(own, |a, b| a + b);
        before += block::reduce(own, |a, b| a + b);
    }
}

/// Each thread reads what its neighbour wrote before the call.
#[kernel]
fn as_barriers(out: &mut [u32]) {
    let (mut seen, t, last) = (shared::array::<u32>([3, 64]), thread::idx().x, block::dim().x - 1);
    seen[[0, t]] = t as u32;
    block::reduce(0u8, u8::max);
    seen[[1, t]] = seen[[0, last - t]];
    block::scan(0u8, u8::max);
    seen[[2, t]] = seen[[1, last - t]];
    block::exclusive_scan(0u8, 0, u8::max);
    out[t] = seen[[2, last - t]];
}

#[kernel(block = 64)]
fn skipped(x: &mut [u32]) {
    let t = thread::idx().x;
    x[t] = if t < 40 { block::scan(x[t], |a, b| a + b) } else { 0 };
}

fn check(dev: &Device, shape: (usize, usize, usize), stays: &[bool]) -> Result<()> {
    let (size, mut random) = (stays.len(), fastrand::Rng::with_seed(3));
    let rank = |t: usize| stays[..t].iter().filter(|&&stays| stays).count() as u16;
    let affine = |t| Affine { factor: random.u32(..) | 1, offset: random.u32(..), ranks: [rank(t), rank(t + 1)] };
    let (x, mut out) = (Vec::from_iter((0..size).map(affine)), dev.zeros(size)?);
    collect(&dev.upload(stays)?, &dev.upload(&x)?, &mut out).grid(1).block(shape).run(dev)?;
    let found = out.to_vec()?;
    for (level, width) in [size, 32, 16].into_iter().enumerate() {
        for group in Vec::from_iter(0..size).chunks(width) {
            let (mut total, mut scans) = (None, Vec::new());
            for &t in group.iter().filter(|&&t| stays[t]) {
                let inclusive = total.map_or(x[t], |total| compose(total, x[t]).value());
                scans.push((t, inclusive, total.replace(inclusive).unwrap_or(IDENTITY)));
            }
            for (t, inclusive, exclusive) in scans {
                assert_eq!(found[t][level], [total.unwrap(), inclusive, exclusive], "{t} of {shape:?}, by {width}");
            }
        }
    }
    Ok(())
}

testkit::on_each_back_end! {
    fn results_are_in_thread_order_for_any_shape_and_without_threads_that_returned(dev: &Device) -> Result<()> {
        let mut random = fastrand::Rng::with_seed(4);
        for shape in [(1, 1, 1), (20, 1, 1), (5, 3, 7), (16, 16, 1), (289, 1, 1), (32, 11, 1), (1024, 1, 1)] {
            let size = shape.0 * shape.1 * shape.2;
            let rosters: [&mut dyn FnMut(usize) -> bool; 4] = [
                &mut |_| true,
                &mut |t| t < size * 2 / 3,
                &mut |t| t / 32 % 3 == 1 && t % 3 != 0,
                &mut |_| random.bool(),
            ];
            rosters.into_iter().try_for_each(|stays| check(dev, shape, &Vec::from_iter((0..size).map(stays))))?;
        }
        Ok(())
    }

    fn calls_in_a_loop_that_threads_leave_one_by_one(dev: &Device) -> Result<()> {
        for block in [70, 320] {
            let mut x = dev.upload(&Vec::from_iter(1..=1000u64))?;
            running_sums(&mut x).grid(1).block(block).run(dev)?;
            assert_eq!(x.to_vec()?, Vec::from_iter((1..=1000).map(|n| n * (n + 1) / 2)));
        }
        Ok(())
    }

    fn each_call_of_a_block_is_a_barrier(dev: &Device) -> Result<()> {
        for block in [7, 64] {
            let mut out = dev.zeros(block)?;
            as_barriers(&mut out).grid(1).block(block).run(dev)?;
            assert_eq!(out.to_vec()?, Vec::from_iter((0..block as u32).rev()));
        }
        Ok(())
    }
}

#[test]
fn the_simulator_reports_threads_that_skip_a_call() -> Result<()> {
    let dev = Device::simulator();
    let fault = skipped(&mut dev.zeros(64)?).grid(1).run(&dev).unwrap_err().to_string();
    assert!(fault.contains("some skip a call") && fault.contains(&format!("called from {}", file!())), "{fault}");
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn they_compile_without_checks_for_each_architecture() {
    let dev = Device::simulator();
    for block in [20, 256, 1024] {
        crate::compiles_everywhere(|it| {
            let report = running_sums::<f32>(&mut dev.zeros(5000)?).grid(1).block(block).compile_for(it)?;
            assert_eq!((report.checks_left, report.shared_bytes), (0, if block > 32 { 128 } else { 0 }), "{report}");
            Ok(report)
        });
    }
    crate::compiles_everywhere(|it| {
        collect(&dev.zeros(1024)?, &dev.zeros(1024)?, &mut dev.zeros(1024)?).grid(1).block(1024).compile_for(it)
    });
}
