//! Reductions, scans and selection.

use crate::operators::{Affine, Compose, Sample, Segment, SegmentedSum, running_totals};
use crate::{Guarded, assert_same, lengths};
use fastrand::Rng;
use warpsmith::Result;
use warpsmith::prelude::*;
use warpsmith_algorithms::{Algorithms, Max, Min, Operator, Predicate, Sum};

/// The elements of four bytes that one block takes.
const TILE: usize = 16_384;

fn compare_with_a_loop<T: Sample>(dev: &Device, rng: &mut Rng, len: usize, op: impl Operator<T>) -> Result<()> {
    let mut algorithms = Algorithms::new(dev);
    let values = Vec::from_iter((0..len).map(|_| T::draw(rng)));
    let (totals, guard) = (running_totals(&values, op), T::draw(rng));
    let mut input = Guarded::new(dev, rng, &values, guard)?;
    let mut output = Guarded::new(dev, rng, &vec![guard; len], guard)?;
    assert_eq!(algorithms.reduce(&input.part(), op)?, totals[len], "of {len} elements");
    algorithms.scan(&input.part(), &mut output.part(), op)?;
    assert_same(&output.to_vec()?, &totals[1..]);
    algorithms.exclusive_scan(&input.part(), &mut output.part(), op)?;
    assert_same(&output.to_vec()?, &totals[..len]);
    Ok(())
}

/// Keeps the numbers below its field. It faults on 0, which the tests' inputs lack and padding would hold.
#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
pub struct Below(pub u32);

#[device]
impl Predicate<u32> for Below {
    fn test(self, value: u32) -> bool {
        assert!(value != 0, "a zero");
        value < self.0
    }
}

testkit::on_each_back_end! {
    fn any_length_is_combined_in_order(dev: &Device) -> Result<()> {
        let rng = &mut Rng::with_seed(1);
        for len in lengths(dev, rng, TILE) {
            compare_with_a_loop::<Affine<u16>>(dev, rng, len, Compose)?;
        }
        Ok(())
    }

    fn elements_of_any_layout_are_combined_in_order(dev: &Device) -> Result<()> {
        let rng = &mut Rng::with_seed(2);
        let scale = if dev.is_simulator() { 1 } else { 500 };
        compare_with_a_loop::<Affine<u8>>(dev, rng, 17_001 * scale, Compose)?;
        compare_with_a_loop::<Affine<u64>>(dev, rng, 5001 * scale, Compose)?;
        compare_with_a_loop::<Segment>(dev, rng, 7001 * scale, SegmentedSum)
    }

    fn the_given_operators_agree_with_iterators(dev: &Device) -> Result<()> {
        let (mut algorithms, mut rng) = (Algorithms::new(dev), Rng::with_seed(3));
        let integers = Vec::from_iter((0..300).map(|_| rng.i32(1..)));
        let (x, mut out) = (dev.upload(&integers)?, dev.zeros(2)?);
        algorithms.reduce_into(&x, &mut out.slice_mut(..1), Sum)?;
        algorithms.reduce_into(&x, &mut out.slice_mut(1..), Min)?;
        let sum = integers.iter().fold(0i32, |sum, &value| sum.wrapping_add(value));
        assert_eq!(out.to_vec()?, [sum, *integers.iter().min().unwrap()]);

        let floats = dev.upload(&[-3.0, f32::NAN, -0.5, -8.0])?;
        assert_eq!(algorithms.reduce(&floats, Max)?, -0.5);
        assert_eq!(algorithms.reduce(&floats.slice(..0), Max)?, f32::NEG_INFINITY);
        let halves = dev.upload(&[2.0, 0.5, 4.0].map(f16::from_f32))?;
        assert_eq!(algorithms.reduce(&halves, Sum)?.to_f32(), 6.5);
        assert_eq!(algorithms.reduce(&halves, Min)?.to_f32(), 0.5);
        Ok(())
    }

    fn select_agrees_with_filter(dev: &Device) -> Result<()> {
        let (mut algorithms, rng) = (Algorithms::new(dev), &mut Rng::with_seed(4));
        let halves = lengths(dev, rng, TILE).into_iter().map(|len| (len, 1 << 30));
        for (len, bound) in halves.chain([(TILE + 99, 0), (TILE + 99, 1 << 22), (TILE + 99, u32::MAX)]) {
            let values = Vec::from_iter((0..len).map(|_| rng.u32(1..1 << 31)));
            let mut input = Guarded::new(dev, rng, &values, 0)?;
            let mut output = Guarded::new(dev, rng, &vec![7; len], 7)?;
            let mut expected = Vec::from_iter(values.into_iter().filter(|&value| value < bound));
            assert_eq!(algorithms.select(&input.part(), &mut output.part(), Below(bound))?, expected.len());
            expected.resize(len, 7);
            assert_same(&output.to_vec()?, &expected);
        }
        Ok(())
    }
}
