//! The checks that stay, their reasons, and how many variants similar launches need.

use crate::try_launch;
use std::collections::HashSet;
use warpsmith::prelude::*;

const GATHER_LINE: u32 = line!() + 5;
#[kernel(block = 32)]
fn gather(x: &[f32], out: &mut [f32], n: usize) {
    let i = thread::global_idx().x;
    if i < n {
        out[i] = x[x[i] as usize];
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn each_check_left_has_its_line_and_its_reason() {
    let (_, report, _) = try_launch([40, 30], &|x, out| gather(x, out, 40).threads(40));
    let reasons: Vec<_> = report.checks.iter().map(|check| (check.line, check.why.as_str())).collect();
    let expected = ["it depends on data, which a launch does not know", "it needs a value in 0..=39 to be below 30"];
    assert_eq!(reasons, expected.map(|why| (GATHER_LINE, why)));
}

#[test]
#[ignore = "needs NVRTC"]
fn an_index_with_two_axes_names_the_one_that_is_left() {
    #[kernel(block = 1)]
    fn look_up(x: &[f32], out: &mut [f32]) {
        let grid = local::array::<f32>([2, 2]);
        out[0] = grid[[thread::idx().x, x[0] as usize]];
    }
    let (_, report, _) = try_launch([1, 1], &|x, out| look_up(x, out).grid(1));
    let subjects: Vec<_> = report.checks.iter().map(|check| check.subject.as_str()).collect();
    assert_eq!(subjects, ["the index into `grid` along axis 1"]);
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

#[test]
fn a_long_loop_over_data_faults_at_the_first_bad_index() {
    #[kernel(block = 1)]
    fn sum_range(ends: &[u64], x: &[f32], out: &mut [f32]) {
        let mut sum = 0.0;
        for k in ends[0] as usize..ends[1] as usize {
            sum += x[k];
        }
        out[0] = sum;
    }
    let device = Device::auto().unwrap();
    let (x, mut out) = (device.upload(&[1.0; 10_000]).unwrap(), device.zeros::<f32>(1).unwrap());
    sum_range(&device.upload(&[3, 9003]).unwrap(), &x, &mut out).grid(1).run(&device).unwrap();
    let error = sum_range(&device.upload(&[3, u64::MAX]).unwrap(), &x, &mut out).grid(1).run(&device).unwrap_err();
    assert!(error.to_string().ends_with("the len is 10000 but the index is 10000"), "{error}");
    assert_eq!(out.to_vec().unwrap(), [9000.0]);
}

#[test]
fn a_sparse_product_keeps_its_indices_in_32_bits() {
    #[kernel(block = 4)]
    fn product(starts: &[u32], cols: &[u32], x: &[f32], y: &mut [f32]) {
        let row = thread::global_idx().x;
        let mut sum = 0.0;
        for k in starts[row] as usize..starts[row + 1] as usize {
            sum += x[cols[k] as usize];
        }
        y[row] = sum;
    }
    let device = Device::auto().unwrap();
    let (starts, cols) = (device.upload(&[0, 2, 2, 3, 6]).unwrap(), device.upload(&[0, 1, 2, 2, 1, 0]).unwrap());
    let (x, mut y) = (device.upload(&[1.0, 10.0, 100.0]).unwrap(), device.zeros::<f32>(4).unwrap());
    let source = product(&starts, &cols, &x, &mut y).grid(1).cuda_source().unwrap();
    assert!(source.contains("for (unsigned k =") && source.contains("unsigned first,"), "{source}");
    product(&starts, &cols, &x, &mut y).grid(1).run(&device).unwrap();
    assert_eq!(y.to_vec().unwrap(), [11.0, 0.0, 100.0, 111.0]);
}

#[test]
fn a_scatter_that_loads_ahead_reports_its_own_index() {
    #[kernel(block = 2)]
    fn count(keys: &[u32], counts: &mut [u32]) {
        for i in (thread::idx().x..keys.len()).step_by(2) {
            counts.atomic_add(keys[i] as usize, 1);
        }
    }
    let device = Device::auto().unwrap();
    let (keys, mut counts) = (device.upload(&[2, 0, 2, 1, 2, 7, 0, 9]).unwrap(), device.zeros::<u32>(3).unwrap());
    let source = count(&keys, &mut counts).grid(1).cuda_source().unwrap();
    assert!(source.contains("#pragma unroll 4"), "{source}");
    // With a fence anywhere in a kernel, each of its atomics waits for a result that nobody reads.
    assert!(!source.contains("__threadfence"), "{source}");
    count(&keys.slice(..5), &mut counts).grid(1).run(&device).unwrap();
    assert_eq!(counts.to_vec().unwrap(), [1, 1, 3]);
    let error = count(&keys, &mut counts).grid(1).run(&device).unwrap_err();
    assert!(error.to_string().ends_with("the len is 3 but the index is 7"), "{error}");
}
