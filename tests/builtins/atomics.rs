//! The atomics of every type: what they return, what they leave in memory, and that no update is lost.

use crate::{for_types, reductions, values};
use warpsmith::{Result, prelude::*};

#[device]
fn one_by_one<T: Scalar>(s: &mut [T], seen: &mut [T]) {
    s.atomic_store(1, T::from_i32(10));
    seen[0] = s.atomic_add(1, T::from_i32(5));
    seen[1] = s.atomic_sub(1, T::from_i32(3));
    seen[2] = s.atomic_min(1, T::from_i32(20));
    seen[3] = s.atomic_min(1, T::MIN);
    seen[4] = s.atomic_max(1, T::from_i32(7));
    seen[5] = s.atomic_max(1, T::MIN);
    seen[6] = s.atomic_swap(1, T::MAX);
    seen[7] = s.atomic_load(1);
}

#[kernel]
fn in_each_memory<T: Scalar>(global: &mut [T], seen: &mut [T]) {
    let mut in_block = shared::array::<T>(3);
    one_by_one(global, &mut seen[..8]);
    one_by_one(&mut in_block, &mut seen[8..]);
}

#[kernel]
fn on_bits<T: Int>(s: &mut [T], seen: &mut [T]) {
    seen[0] = s.atomic_and(3, T::from_i32(0b0110));
    seen[1] = s.atomic_or(3, T::from_i32(0b0101));
    seen[2] = s.atomic_xor(3, !T::ZERO);
    seen[3] = s.atomic_compare_swap(3, T::ONE, T::ZERO);
    seen[4] = s.atomic_compare_swap(3, seen[3], T::MAX);
    seen[5] = s.atomic_add(3, s[0]);
}

#[kernel]
fn contend<T: Scalar>(x: &[T], out: &mut [T]) {
    let (mut count, i) = (shared::array::<T>(1), thread::global_idx().x);
    if thread::idx().x == 0 {
        count[0] = T::ZERO;
    }
    block::sync();
    count.atomic_add(0, T::ONE);
    out.atomic_min(1, x[i]);
    out.atomic_max(2, x[i]);
    out.atomic_sub(3, T::ONE);
    block::sync();
    if thread::idx().x == 0 {
        out.atomic_add(0, count[0]);
    }
}

#[kernel]
fn extremes(s: &mut [f32], x: &[f32]) {
    let i = thread::idx().x;
    s.atomic_min(2 * i, x[i]);
    s.atomic_max(2 * i + 1, x[i]);
}

testkit::on_each_back_end! {
    fn each_atomic_returns_the_old_value_and_leaves_the_neighbours(dev: &Device) -> Result<()> {
        fn check<T: Scalar>(dev: &Device) -> Result<()> {
            let n = T::from_i32;
            let (mut global, mut seen) = (dev.upload(&[n(1), n(2), n(3), n(4)])?, dev.zeros::<T>(16)?);
            in_each_memory(&mut global, &mut seen).grid(1).block(1).run(dev)?;
            assert_eq!(seen.to_vec()?, [n(10), n(15), n(12), n(12), T::MIN, n(7), n(7), T::MAX].repeat(2));
            assert_eq!(global.to_vec()?, [n(1), T::MAX, n(3), n(4)]);
            Ok(())
        }
        for_types!(dev, check)
    }

    fn integers_have_bit_operations_and_compare_swap_and_they_wrap(dev: &Device) -> Result<()> {
        fn check<T: Int>(dev: &Device) -> Result<()> {
            let n = T::from_i32;
            let (mut s, mut seen) = (dev.upload(&[n(1), n(2), n(3), n(0b1100)])?, dev.zeros::<T>(6)?);
            on_bits(&mut s, &mut seen).grid(1).block(1).run(dev)?;
            assert_eq!(seen.to_vec()?, [n(0b1100), n(0b0100), n(0b0101), !n(0b0101), !n(0b0101), T::MAX]);
            assert_eq!(s.to_vec()?, [n(1), n(2), n(3), T::MIN]);
            Ok(())
        }
        for_types!(dev, check: u8, i8, u16, i16, u32, i32, u64, i64, usize)
    }

    fn no_update_is_lost_among_many_threads(dev: &Device) -> Result<()> {
        fn check<T: Scalar>(dev: &Device) -> Result<()> {
            let (x, n) = (values::<T>(120), T::from_i32);
            let mut out = dev.upload(&[n(0), n(99), n(0), n(127)])?;
            contend(&dev.upload(&x)?, &mut out).grid(3).block(40).run(dev)?;
            let [_, min, max] = reductions(x.into_iter());
            assert_eq!(out.to_vec()?, [n(120), min, max, n(7)]);
            Ok(())
        }
        for_types!(dev, check)
    }

    fn nan_loses_to_numbers(dev: &Device) -> Result<()> {
        let mut s = dev.upload(&[f32::NAN, f32::NAN, 1.5, 1.5])?;
        extremes(&mut s, &dev.upload(&[-2.0, f32::NAN])?).grid(1).block(2).run(dev)?;
        assert_eq!(s.to_vec()?, [-2.0, -2.0, 1.5, 1.5]);
        Ok(())
    }

    fn an_atomic_out_of_bounds_is_a_fault(dev: &Device) -> Result<()> {
        let mut s = dev.zeros(3)?;
        let fault = extremes(&mut s, &dev.upload(&[1.0, 2.0])?).grid(1).block(2).run(dev).unwrap_err().to_string();
        assert!(fault.contains("thread (1, 0, 0)") && fault.contains("the len is 3 but the index is 3"), "{fault}");
        Ok(())
    }
}
