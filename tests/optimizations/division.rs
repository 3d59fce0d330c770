//! A division by a number of the launch is a multiplication, and is exact for every value.

use crate::{fault_of, kinds};
use warpsmith::OptimizationKind::{DivisionByMultiplying, UnrolledLoop};
use warpsmith::{Result, prelude::*};

macro_rules! each_type {
    ($($ty:ident),*) => {$(
        mod $ty {
            use super::*;

            #[kernel(block = 32)]
            fn divide(by: $ty, x: &[$ty], out: &mut [[$ty; 3]]) {
                let i = thread::global_idx().x;
                if i < x.len() {
                    out[i] = [x[i] / by, x[i] % by, x[i].rem_euclid(by)];
                }
            }

            testkit::on_each_back_end! {
                fn edge_values_divide_as_in_rust(dev: &Device) -> Result<()> {
                    let mut random = fastrand::Rng::with_seed(1);
                    let powers = (0..$ty::BITS).step_by(5).chain([$ty::BITS - 1]).map(|bits| (1 as $ty) << bits);
                    let edges = powers.chain([3, 7, $ty::MAX]).flat_map(|edge| [edge.wrapping_sub(1), edge, edge.wrapping_neg()]);
                    let edges = Vec::from_iter(edges.chain((0..6).map(|_| random.$ty(..))));
                    for &by in edges.iter().filter(|by| **by != 0) {
                        let multiples = [$ty::MAX / by, 2].map(|times| times.wrapping_mul(by));
                        let near = multiples.into_iter().flat_map(|multiple| [multiple.wrapping_sub(1), multiple]);
                        let x = Vec::from_iter(edges.iter().copied().chain(near).filter(|a| a.checked_div(by).is_some()));
                        let (on_device, mut out) = (dev.upload(&x)?, dev.zeros(x.len())?);
                        assert!(divide(by, &on_device, &mut out).threads(x.len()).cuda_source()?.contains("by_multiplier"));
                        divide(by, &on_device, &mut out).threads(x.len()).run(dev)?;
                        assert_eq!(out.to_vec()?, Vec::from_iter(x.iter().map(|a| [a / by, a % by, a.rem_euclid(by)])), "{by}");
                    }
                    let fault = fault_of(divide(0, &dev.upload(&[1])?, &mut dev.zeros(1)?).grid(1).run(dev));
                    assert_eq!(fault.message, "attempt to divide by zero");
                    Ok(())
                }
            }
        }
    )*};
}

each_type!(u8, i16, u32, i32, u64, i64);

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Layout {
    rank: usize,
    shape: [usize; 4],
    strides: [usize; 4],
}

#[device]
fn unravel(mut at: usize, shape: &[usize; 4]) -> [usize; 4] {
    let mut index = [0; 4];
    for axis in (0..4).rev() {
        index[axis] = at % shape[axis];
        at /= shape[axis];
    }
    index
}

#[kernel(block = 32)]
fn through_helpers(layout: Layout, x: &[u32], y: &mut [u32]) {
    let i = thread::global_idx().x;
    if i < y.len() {
        y[i] = x[unravel(i, &layout.shape).iter().zip(&layout.strides).map(|(at, by)| at * by).sum::<usize>()];
    }
}

#[kernel(block = 32)]
fn of_any_rank(layout: Layout, x: &[u32], y: &mut [u32]) {
    let i = thread::global_idx().x;
    if i < y.len() {
        let (mut rest, mut offset) = (i, 0);
        for (len, stride) in layout.shape[..layout.rank].iter().zip(&layout.strides).rev() {
            offset += rest % len * stride;
            rest /= len;
        }
        y[i] = x[offset];
    }
}

const TRANSPOSED: Layout = Layout { rank: 3, shape: [5, 3, 7, 1], strides: [1, 35, 5, 0] };

testkit::on_each_back_end! {
    fn a_strided_copy_takes_each_element(dev: &Device) -> Result<()> {
        let x = dev.upload(&Vec::from_iter(0..105))?;
        let (mut y, mut z) = (dev.zeros(105)?, dev.zeros(105)?);
        through_helpers(TRANSPOSED, &x, &mut y).threads(105).run(dev)?;
        of_any_rank(TRANSPOSED, &x, &mut z).threads(105).run(dev)?;
        let expected = Vec::from_iter((0..105).map(|i| i / 21 + i / 7 % 3 * 35 + i % 7 * 5));
        assert_eq!([y.to_vec()?, z.to_vec()?], [expected.clone(), expected]);
        let fault = fault_of(of_any_rank(TRANSPOSED, &x.slice(..104), &mut z).threads(105).run(dev));
        assert_eq!(fault.message, "index out of bounds: the len is 104 but the index is 104");
        Ok(())
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn a_strided_copy_has_no_check_and_no_division() -> Result<()> {
    let sim = Device::simulator();
    let (x, mut y) = (sim.zeros(105)?, sim.zeros(105)?);
    let helpers = through_helpers(TRANSPOSED, &x, &mut y).threads(105).compile_for("sm_90")?;
    for report in [helpers, of_any_rank(TRANSPOSED, &x, &mut y).threads(105).compile_for("sm_90")?] {
        assert!(report.checks_left == 0 && !report.ptx.contains("div.") && !report.ptx.contains("rem."), "{report}");
    }
    let applied = kinds(of_any_rank(TRANSPOSED, &x, &mut y).threads(105));
    assert!(applied.contains(&UnrolledLoop) && applied.contains(&DivisionByMultiplying));

    let report = of_any_rank(TRANSPOSED, &x.slice(..104), &mut y).threads(105).compile_for("sm_90")?;
    assert_eq!(report.checks[0].why, "it needs a value in 0..=104 to be below 104");
    Ok(())
}
