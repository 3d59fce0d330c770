//! A size that cannot be had is an error before anything runs.

use crate::fails_with;
use warpsmith::{Error, Result, prelude::*};

#[kernel(block = 1)]
fn sized(case: u32, n: usize, m: usize, out: &mut [usize]) {
    out[0] = 1;
    out[1] = match case {
        0 => shared::dynamic_array::<u8>(n - m).len(),
        1 => shared::dynamic_array::<u8>(n / m).len(),
        2 => shared::dynamic_array::<u8>(n.div_ceil(m)).len(),
        3 => shared::dynamic_array::<u8>(n * m / m).len(),
        4 => shared::dynamic_array::<u8>(n.pow(m as u32) % 7).len(),
        5 => shared::dynamic_array::<u8>(n << m).len(),
        6 => shared::dynamic_array::<u8>([3, 4][n]).len(),
        7 => shared::dynamic_array::<u64>([n, m]).len(),
        _ => local::dynamic_array::<u64>([n, m]).len(),
    };
}

#[test]
fn a_size_that_fails_names_its_line_and_nothing_runs() -> Result<()> {
    let dev = Device::auto()?;
    let mut out = dev.zeros(2)?;
    let cases = [
        (1, 2, "overflows"),
        (1, 0, "divide by zero"),
        (1, 0, "divide by zero"),
        (1 << 40, 1 << 40, "overflows"),
        (3, 50, "overflows"),
        (1, 64, "overflows"),
        (2, 0, "the len is 2 but the index is 2"),
        (1 << 40, 1 << 40, "9671406556917033397649408 bytes"),
        (256, 257, "526336 bytes of local memory"),
    ];
    for (case, (n, m, reason)) in (0..).zip(cases) {
        let place = format!("refusals.rs:{}:", 10 + case);
        let error = fails_with(sized(case, n, m, &mut out).grid(1).run(&dev), &[reason, &place]);
        assert_eq!(matches!(error, Error::Limit { .. }), case >= 7, "{error}");
        assert_eq!(out.to_vec()?, [0, 0]);
    }
    sized(0, 5, 2, &mut out).grid(1).run(&dev)?;
    assert_eq!(out.to_vec()?, [1, 3]);
    Ok(())
}

#[device]
fn scratch_len(len: usize) -> usize {
    shared::dynamic_array::<u8>(len).len()
}

#[kernel(block = 2)]
fn by_caller(#[specialize] case: u32, x: &[usize], out: &mut [usize]) {
    out[0] = match case {
        0 => scratch_len(thread::idx().x),
        1 => scratch_len(x[0]),
        2 => (0..x.len()).map(|len| scratch_len(len)).sum(),
        _ => scratch_len(if thread::idx().x == 0 { 1 } else { x.len() }),
    };
}

#[test]
fn a_size_that_only_a_caller_shows_to_vary_names_both_lines() -> Result<()> {
    let dev = Device::auto()?;
    let (x, mut out) = (dev.zeros(1)?, dev.zeros(1)?);
    for (case, cause) in (0..).zip(["position", "memory", "loop", "position"]) {
        let call = format!("refusals.rs:{}:", 56 + case);
        fails_with(
            by_caller(case, &x, &mut out).grid(1).run(&dev),
            &["known at launch", cause, "refusals.rs:50:", &call],
        );
    }
    Ok(())
}
