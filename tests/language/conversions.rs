//! `try_from` and `try_into`.

use crate::harness::assert_fails;
use warpsmith::{Result, prelude::*};

same_as_rust! {
    fn between_integers(x: i64 = [i64::MIN, -129, -128, -1, 0, 127, 128, 255, 256, 1 << 32, i64::MAX]) -> [i64; 8] {
        let narrow: Option<i8> = x.try_into().ok();
        let count: u32 = (x as u8).try_into().unwrap();
        [
            narrow.map_or(999, i64::from),
            count.into(),
            u8::try_from(x).unwrap_or(9) as i64,
            usize::try_from(x).is_ok() as i64,
            i64::try_from(x as u64).is_err() as i64,
            u64::try_from(x as i8).unwrap_or(9) as i64,
            i32::try_from(x as u32).ok().map_or(9, |fits| fits as i64),
            f64::try_from(x as i32).expect("exact") as i64,
        ]
    }
}

#[kernel(block = 1)]
fn narrowed(says_why: bool, at: i32, out: &mut [u8]) {
    let value = if says_why { u8::try_from(at).expect("a byte") } else { 7 };
    let at: usize = at.try_into().unwrap();
    out[at] = value;
}

testkit::on_each_back_end! {
    fn a_failed_one_faults_in_the_words_of_rust(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(2)?;
        narrowed(false, 1, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [0, 7]);
        let mut launch = |says_why| narrowed(says_why, -1, &mut out).grid(1).run(dev);
        assert_fails(launch(false), &["called `Result::unwrap()` on an `Err` value: TryFromIntError", "conversions.rs:26:"]);
        assert_fails(launch(true), &["a byte: TryFromIntError", "conversions.rs:25:"]);
        Ok(())
    }
}
