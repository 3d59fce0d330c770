//! Ranges of every type, up to the ends of that type.

use crate::harness::assert_fails;
use warpsmith::{Result, prelude::*};

same_as_rust! {
    fn a_range_of_floats_is_empty_by_its_ends(x: f32 = [1.0, 3.0, 4.0, -0.0, f32::NAN]) -> [bool; 4] {
        [(x * 0.25..0.75).is_empty(), (x * 0.25..=0.75).is_empty(), (0.0..=f64::from(x)).is_empty(), (0.5..x).contains(&2.0)]
    }

    fn a_range_of_any_ordered_type_is_empty_by_its_ends(x: u8 = [0, 1, 2]) -> [bool; 3] {
        [((1, x)..(1, 1)).is_empty(), (false..x > 0).is_empty(), (Some(x)..=Some(1)).is_empty()]
    }

    fn a_full_range_has_all_its_items(x: u64 = [u64::MAX, u64::MAX - 1, 5]) -> [u64; 7] {
        [
            (0..=x).rev().nth(2).unwrap(),
            (0..=x).skip(3).count() as u64,
            (0..=x).skip(x as usize - 2).fold(0, |all, item| all ^ item.rotate_left(all as u32 % 7)),
            (0..=x).step_by(u64::MAX as usize / 3).count() as u64,
            (0..=x).step_by(u64::MAX as usize / 5).last().unwrap(),
            (0..=x).rev().skip(1).step_by(1 << 62).fold(1, u64::wrapping_mul),
            (i64::MIN..=(x ^ 1 << 63) as i64).rev().take(2).fold(0, |all, item| all ^ item as u64 >> 1 << (item & 1)),
        ]
    }

    fn an_empty_inclusive_range_has_none(x: u64 = [0, 1, 2, 3]) -> [u64; 4] {
        [
            (2..=x).count() as u64,
            (2..=x).skip(0).step_by(2).count() as u64,
            (2..=x).skip(1).last().unwrap_or(9),
            (2..=x).zip(0..=x).count() as u64,
        ]
    }
}

#[kernel(block = 1)]
fn count_through(last: u64, out: &mut [usize]) {
    out[0] = (0..=last).count();
}

#[kernel(block = 1)]
fn numbers_from(first: u8, out: &mut [u8]) {
    for (slot, number) in out.iter_mut().zip((first..).step_by(2)) {
        *slot = number;
    }
}

testkit::on_each_back_end! {
    fn a_count_that_does_not_fit_is_a_fault(dev: &Device) -> Result<()> {
        assert_fails(count_through(u64::MAX, &mut dev.zeros(1)?).grid(1).run(dev), &["count overflowed usize"]);
        Ok(())
    }

    fn a_range_without_an_end_does_not_end(dev: &Device) -> Result<()> {
        let mut out = dev.upload(&[9; 4])?;
        match numbers_from(252, &mut out).grid(1).run(dev) {
            Ok(()) => assert_eq!(out.to_vec()?, [252, 254, 0, 2]),
            // The simulator follows the build's overflow checks.
            fault => assert_fails(fault, &["overflow"]),
        }
        Ok(())
    }
}

/// NVRTC 13.0 adds a 64-bit copy of `i` that starts one step before `first`, which wraps for `i32::MIN`.
#[warpsmith::kernel(block = 1)]
fn hash_from(first: i32, end: i32, at: usize, data: &mut [i32], hash: &mut [u64]) {
    let mut sum = hash[0];
    for i in first..end {
        (data[0], data[at]) = (data[at], i);
        sum = sum.wrapping_mul(31).wrapping_add(i as u64);
    }
    hash[0] = sum;
}

#[warpsmith::kernel(block = 1)]
fn count_on(mut count: i8, hash: &mut [u64]) {
    let mut sum = 0u64;
    for _ in 0..6 {
        count = count.wrapping_add(1);
        sum = sum.wrapping_mul(31).wrapping_add(count as u64);
    }
    hash[0] = sum;
}

testkit::on_each_back_end! {
    fn a_counter_starts_at_the_end_of_its_type(dev: &warpsmith::Device) -> warpsmith::Result<()> {
        let (mut data, mut hash) = (dev.zeros(2)?, dev.zeros(1)?);
        for (first, step) in [(i32::MIN, "i = wrapping_add(i, 1)"), (-5, "i++")] {
            let source = hash_from(first, first + 1, 1, &mut data, &mut hash).grid(1).cuda_source()?;
            assert!(source.contains(step), "{source}");
        }
        hash_from(i32::MIN, i32::MIN + 1, 1, &mut data, &mut hash).grid(1).run(dev)?;
        assert_eq!(hash.to_vec()?, [i32::MIN as u64]);
        Ok(())
    }

    fn a_byte_counts_past_its_end(dev: &warpsmith::Device) -> warpsmith::Result<()> {
        let mut hash = dev.zeros(1)?;
        assert!(count_on(125, &mut hash).grid(1).cuda_source()?.contains(" += 1;"));
        count_on(125, &mut hash).grid(1).run(dev)?;
        let counts = [126i8, 127, -128, -127, -126, -125];
        assert_eq!(hash.to_vec()?, [counts.iter().fold(0u64, |sum, &it| sum.wrapping_mul(31).wrapping_add(it as u64))]);
        Ok(())
    }
}

/// Defines tests of loops that call `$step` with numbers from `$first` to `$end`. `$step` widens each to 64 bits.
macro_rules! stepping {
    ($($name:ident($first:ident, $end:ident, $step:ident) $body:block)*) => {$(
        mod $name {
            stepping!(@of i32 of_i32 [i32::MIN, i32::MAX] $first $end $step $body);
            stepping!(@of i16 of_i16 [i16::MIN, i16::MAX] $first $end $step $body);
            // A proof may narrow the counters of these two types to an `int`.
            stepping!(@of i64 of_i64 [-0x7fff_ffff, 0x7fff_ffff] $first $end $step $body);
            stepping!(@of usize of_usize [0, 0x7fff_ffff] $first $end $step $body);
        }
    )*};
    (@of $ty:ident $name:ident [$least:expr, $greatest:expr] $first:ident $end:ident $step:ident $body:block) => {
        mod $name {
            #[warpsmith::kernel(block = 1)]
            fn hashed($first: $ty, $end: $ty, at: usize, data: &mut [$ty], hash: &mut [u64]) {
                let mut sum = hash[0];
                let mut $step = |i: $ty| {
                    (data[0], data[at]) = (data[at], i);
                    sum = sum.wrapping_mul(31).wrapping_add(i as u64);
                };
                $body
                hash[0] = sum;
            }

            testkit::on_each_back_end! {
                fn from_the_ends_of_the_type(dev: &warpsmith::Device) -> warpsmith::Result<()> {
                    for count in [1, 2, 5, 8] {
                        for $first in [$least, $least + 1, $least / 2, $greatest / 2 - count, $greatest - count - 1, $greatest - count] {
                            let ($end, mut sum) = ($first + count, 0u64);
                            let mut $step = |i: $ty| sum = sum.wrapping_mul(31).wrapping_add(i as u64);
                            $body
                            let (mut data, mut hash) = (dev.zeros(2)?, dev.zeros(1)?);
                            hashed($first, $end, 1, &mut data, &mut hash).grid(1).run(dev)?;
                            assert_eq!(hash.to_vec()?, [sum], "{}..{}", $first, $end);
                        }
                    }
                    Ok(())
                }
            }
        }
    };
}

stepping! {
    counted(first, end, step) { for i in first..end { step(i); } }
    counted_down(first, end, step) { for i in (first..=end).rev() { step(i); } }
    upwards(first, end, step) { let mut i = first; while i < end { step(i); i += 1; } }
    downwards(first, end, step) { let mut i = end; while i > first { step(i); i -= 1; } }
    added(first, end, step) { for k in 0..end - first { step(first + k); } }
    subtracted(first, end, step) { for k in 0..end - first { step(end - k); } }
    in_threes(first, end, step) { let mut i = end; while i - first > 2 { step(i); i -= 3; } }
    scaled(first, end, step) { for k in 0..(end - first) / 2 { step(end - 2 * k); } }
    doubled(first, end, step) { for k in 0..(end - first) / 2 { step(first + 2 * k); } }
}
