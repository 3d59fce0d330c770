//! Each fault has Rust's message and place, and stops the thread's writes.

use crate::harness::assert_fails;
use warpsmith::{Error, Result, prelude::*};

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
#[repr(u8)]
enum Mode {
    Off,
    On,
}

#[device]
fn at(values: &[i32], i: usize) -> i32 {
    values[i]
}

const FIRST_CASE_LINE: u32 = line!() + 6;
#[kernel(block = 1)]
#[rustfmt::skip]
fn fail(case: u32, n: usize, x: &[i32], out: &mut [i32]) {
    let (mut grid, plain) = (local::array::<i32>([2, 3]), [[1; 2]; 2]);
    match case {
        0 => out[1] = x[n] + x[n + 1],
        1 => out[n] = 1,
        2 => grid[[0, n]] = 1,
        3 => out[1] = plain[1][n],
        4 => out[1] = grid.row(n)[0],
        5 => out[1] = x[1..n].len() as i32,
        6 => out[1] = x[n..].len() as i32,
        7 => out[1] = x[n - 3..1].len() as i32,
        8 => out[1] = x[..=n - 2].len() as i32,
        9 => out.copy_from_slice(x),
        10 => out.swap(0, n),
        11 => out[1] = x.get(n).copied().unwrap(),
        12 => for _ in (0..n).step_by(n - 5) {},
        13 => assert!(n < x.len()),
        14 => assert!(n < 2, "{n} is not below {}, {:>6.2} {{{:?}}}", 2, 0.5 * n as f32, (Mode::On, Some([n; 2]))),
        15 => assert_eq!(x[0], 2 * x[1], "case {case}"),
        16 => assert_ne!(Mode::Off, Mode::Off),
        17 => panic!("100% \"sure\" \\ */ {}", "of it"),
        18 => unreachable!(),
        19 => out[1] = x.load::<4>(0)[0],
        20 => out[1] = out.atomic_add(n, 1),
        21 => loop { out[1] = x[n]; if out[1] == 77 { break; } },
        22 => out[1] = *x.get(n).expect("no {such} element"),
        _ => out[1] = at(x, n),
    }
    out[0] = 1;
}

const MESSAGES: [&str; 23] = [
    "index out of bounds: the len is 3 but the index is 5",
    "index out of bounds: the len is 2 but the index is 5",
    "index out of bounds: the len is 3 but the index is 5",
    "index out of bounds: the len is 2 but the index is 5",
    "index out of bounds: the len is 2 but the index is 5",
    "range end index 5 out of range for slice of length 3",
    "range start index 5 out of range for slice of length 3",
    "slice index starts at 2 but ends at 1",
    "range end index 3 out of range for slice of length 3",
    "copy_from_slice: source slice length (3) does not match destination slice length (2)",
    "index out of bounds: the len is 2 but the index is 5",
    "called `Option::unwrap()` on a `None` value",
    "assertion failed: step != 0",
    "assertion failed: n < x.len()",
    "5 is not below 2,   2.50 {(On, Some([5, 5]))}",
    "assertion `left == right` failed: case 15\n  left: 7\n right: 16",
    "assertion `left != right` failed\n  left: Off\n right: Off",
    "100% \"sure\" \\ */ of it",
    "internal error: entered unreachable code",
    "range end index 4 out of range for slice of length 3",
    "index out of bounds: the len is 2 but the index is 5",
    "index out of bounds: the len is 3 but the index is 5",
    "no {such} element",
];

fn outcome(dev: &Device, case: u32) -> Result<()> {
    let mut out = dev.zeros(2)?;
    let outcome = fail(case, 5, &dev.upload(&[7, 8, 9])?, &mut out).grid(1).run(dev);
    assert_eq!(out.to_vec()?, [0, 0], "case {case} wrote after its fault");
    outcome
}

testkit::on_each_back_end! {
    fn each_fault_has_its_message_and_line(dev: &Device) -> Result<()> {
        for (case, message) in (0..).zip(MESSAGES) {
            let outcome = outcome(dev, case);
            assert!(matches!(outcome, Err(Error::Fault(_))), "case {case}: {outcome:?}");
            assert_fails(outcome, &[message, &format!("faults.rs:{}:", FIRST_CASE_LINE + case)]);
        }
        Ok(())
    }

    fn a_fault_in_a_helper_is_on_the_helpers_line(dev: &Device) -> Result<()> {
        assert_fails(outcome(dev, 99), &[&format!("faults.rs:{}:11 ", FIRST_CASE_LINE - 9)]);
        assert_fails(outcome(dev, 3), &[&format!("faults.rs:{}:23 ", FIRST_CASE_LINE + 3)]);
        Ok(())
    }
}

#[test]
#[cfg(debug_assertions)]
fn an_overflow_in_an_update_is_reported_on_its_line() -> Result<()> {
    const LINE: u32 = line!() + 3;
    #[kernel(block = 1)]
    fn lower(by: u32, x: &mut [u32]) {
        x[0] -= by;
    }
    let sim = Device::simulator();
    assert_fails(lower(1, &mut sim.zeros(1)?).grid(1).run(&sim), &["overflow", &format!("faults.rs:{LINE}:9")]);
    Ok(())
}

#[kernel(block = 1)]
fn compare_with_none(x: &[u32]) {
    let missing = (x[0] > 8).then(|| -> (u32, u8) { panic!() });
    assert_eq!((missing, x[0] + 40), (Some((3, 4)), 7), "{missing:?} and {}", x[0] + 50);
}

testkit::on_each_back_end! {
    fn a_none_does_not_shift_the_values_of_a_message(dev: &Device) -> Result<()> {
        let outcome = compare_with_none(&dev.upload(&[1])?).grid(1).run(dev);
        assert_fails(outcome, &["None and 51", "left: (None, 41)", "right: (Some((3, 4)), 7)"]);
        Ok(())
    }
}
