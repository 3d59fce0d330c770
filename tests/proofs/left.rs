//! The checks that stay, their reasons, and how many variants similar launches need.

use crate::{Trial, Tried};
use std::collections::HashSet;
use warpsmith::prelude::*;

crate::trials![each_check_left_has_its_line_and_its_reason, an_index_with_two_axes_names_the_one_that_is_left];

const GATHER_LINE: u32 = line!() + 5;
#[kernel(block = 32)]
fn gather(x: &[f32], out: &mut [f32], n: usize) {
    let i = thread::global_idx().x;
    if i < n {
        out[i] = x[x[i] as usize];
    }
}

fn each_check_left_has_its_line_and_its_reason(trial: &Trial) {
    let Tried { report, .. } = trial.launch([40, 30], |x, out| gather(x, out, 40).threads(40));
    let expected = ["it depends on data, which a launch does not know", "it needs a value in 0..=39 to be below 30"];
    if let Some(report) = report {
        let reasons: Vec<_> = report.checks.iter().map(|check| (check.line, check.why.as_str())).collect();
        assert_eq!(reasons, expected.map(|why| (GATHER_LINE, why)));
    }
}

fn an_index_with_two_axes_names_the_one_that_is_left(trial: &Trial) {
    #[kernel(block = 1)]
    fn look_up(x: &[f32], out: &mut [f32]) {
        let grid = local::array::<f32>([2, 2]);
        out[0] = grid[[thread::idx().x, x[0] as usize]];
    }
    let Tried { report, .. } = trial.launch([1, 1], |x, out| look_up(x, out).grid(1));
    if let Some(report) = report {
        let subjects: Vec<_> = report.checks.iter().map(|check| check.subject.as_str()).collect();
        assert_eq!(subjects, ["the index into `grid` along axis 1"]);
    }
}

#[test]
fn indices_past_31_bits_stay_wide() {
    #[kernel(block = 256)]
    fn last(out: &mut [u64]) {
        let i = thread::global_idx().x;
        if i + 1 == grid::threads().x {
            out[0] = i as u64;
        }
    }
    let mut out = Device::auto().unwrap().zeros::<u64>(1).unwrap();
    assert!(last(&mut out).grid(1 << 23).cuda_source().unwrap().contains("int i ="));
    assert!(last(&mut out).grid((1 << 23) + 1).cuda_source().unwrap().contains("size_t i ="));
}

#[test]
fn lengths_and_factors_make_no_new_variant() {
    #[kernel(block = 256)]
    fn scale(factor: i32, seed: u64, x: &[i32], out: &mut [u64]) {
        for i in (thread::global_idx().x..x.len()).step_by(grid::threads().x) {
            out[i] = (factor * x[i]) as u64 ^ seed.wrapping_mul(i as u64);
        }
    }
    let device = Device::auto().unwrap();
    let (x, mut out) = (device.zeros::<i32>(100_000).unwrap(), device.zeros::<u64>(100_000).unwrap());
    let source = |case: usize| {
        let (len, factor, seed) = (1 + case * case * 7 % 100_000, case as i32 - 3, 1 << (case % 64));
        scale(factor, seed, &x.slice(..len), &mut out.slice_mut(..len)).grid(1 + case % 9).cuda_source().unwrap()
    };
    assert_eq!((0..100).map(source).collect::<HashSet<_>>().len(), 1);
}
