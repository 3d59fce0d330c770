//! A number method that panics in Rust faults in a kernel, with a prefix of Rust's message.

use std::panic::catch_unwind;
use warpsmith::prelude::*;
use warpsmith::{Error, Result};

macro_rules! panicking {
    (|$zero:ident| $($case:literal => $value:expr,)*) => {
        #[kernel(block = 1)]
        fn evaluate(given: &[i32], out: &mut [i32]) {
            let $zero = given[1];
            out[0] = match given[0] {
                $($case => $value as i32,)*
                _ => 0,
            };
        }

        const CASES: &[(i32, fn(i32) -> i32)] = &[$(($case, |$zero| $value as i32)),*];
    };
}

panicking! { |zero|
    0 => 1i64.clamp(2, zero as i64),
    1 => 1f32.clamp(zero as f32, f32::NAN),
    2 => 7i8.div_euclid(zero as i8),
    3 => 7u8.rem_euclid(zero as u8),
    4 => i16::MIN.div_euclid(zero as i16 - 1),
    5 => i64::MIN.rem_euclid(zero as i64 - 1),
    6 => 7u32.div_ceil(zero as u32),
    7 => 7usize.next_multiple_of(zero as usize),
    8 => 7i64.wrapping_div(zero as i64),
    9 => 7u16.overflowing_rem(zero as u16).0,
    10 => (zero as i8 - 1).isqrt(),
    11 => zero.ilog2(),
    12 => zero.ilog10(),
    13 => 7i32.ilog(zero + 1),
}

testkit::on_each_back_end! {
    fn each_gives_rusts_message(dev: &Device) -> Result<()> {
        for &(case, in_rust) in CASES {
            let panic = catch_unwind(|| in_rust(0)).expect_err("Rust panics");
            let expected = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
            match evaluate(&dev.upload(&[case, 0])?, &mut dev.zeros(1)?).grid(1).run(dev) {
                Err(Error::Fault(fault)) => {
                    assert!(expected.is_some_and(|text| text.starts_with(&fault.message)), "{fault}, not {expected:?}");
                }
                other => panic!("case {case} gave {other:?}"),
            }
        }
        Ok(())
    }
}
