//! Sorts of whole buffers.

use crate::{Guarded, assert_same, lengths};
use fastrand::Rng;
use std::cmp::Ordering;
use std::fmt::Debug;
use warpsmith::Result;
use warpsmith::prelude::*;
use warpsmith_algorithms::{Algorithms, Key};

/// Sorts random bit patterns, among them the `special` keys, and compares the bytes.
fn compare_keys<K: Key>(dev: &Device, special: &[K], order: impl Fn(&K, &K) -> Ordering) -> Result<()> {
    let mut rng = Rng::with_seed(size_of::<K>() as u64);
    let len = if dev.is_simulator() { 200 } else { 200_001 };
    let mut bytes = dev.upload(&Vec::from_iter((0..len * size_of::<K>()).map(|_| rng.u8(..))))?;
    bytes.cast_mut::<K>().slice_mut(..special.len()).copy_from(special)?;
    let mut expected = bytes.cast::<K>().to_vec()?;
    expected.sort_by(order);
    Algorithms::new(dev).sort(&mut bytes.cast_mut::<K>())?;
    assert_same(&bytes.to_vec()?, &dev.upload(&expected)?.cast::<u8>().to_vec()?);
    Ok(())
}

fn compare_pairs<K, V>(dev: &Device, rng: &mut Rng, keys: &[K], value_at: impl Fn(usize) -> V) -> Result<()>
where
    K: Key + Ord + Debug,
    V: DeviceCopy + PartialEq + Debug,
{
    let values = Vec::from_iter((0..keys.len()).map(&value_at));
    let mut pairs = Vec::from_iter(keys.iter().copied().zip(values.iter().copied()));
    pairs.sort_by_key(|pair| pair.0);
    let (expected_keys, expected_values): (Vec<K>, Vec<V>) = pairs.into_iter().unzip();
    let mut keys = Guarded::new(dev, rng, keys, keys[0])?;
    let mut values = Guarded::new(dev, rng, &values, value_at(keys.len))?;
    Algorithms::new(dev).sort_by_key(&mut keys.part(), &mut values.part())?;
    assert_same(&keys.to_vec()?, &expected_keys);
    assert_same(&values.to_vec()?, &expected_values);
    Ok(())
}

macro_rules! compare_integers {
    ($dev:ident: $($ty:ident)*) => {$(
        compare_keys($dev, &[$ty::MAX, $ty::MIN, 0, 1, $ty::MAX], $ty::cmp)?;
    )*};
}

macro_rules! compare_floats {
    ($dev:ident: $($ty:ident)*) => {$(
        let (zero, last) = ($ty::from_bits(0), $ty::from_bits(!0 >> 1));
        let special = [last, $ty::NAN, $ty::INFINITY, zero, $ty::from_bits(1)].map(|key| [key, -key]);
        compare_keys($dev, special.as_flattened(), $ty::total_cmp)?;
    )*};
}

testkit::on_each_back_end! {
    fn any_length_is_sorted(dev: &Device) -> Result<()> {
        let (mut algorithms, rng) = (Algorithms::new(dev), &mut Rng::with_seed(5));
        // The longest goes first, so that the others find its leavings in the scratch.
        for len in lengths(dev, rng, 9216).into_iter().rev() {
            let mut expected = Vec::from_iter((0..len).map(|_| rng.u32(..)));
            let mut keys = Guarded::new(dev, rng, &expected, 7)?;
            algorithms.sort(&mut keys.part())?;
            expected.sort();
            assert_same(&keys.to_vec()?, &expected);
        }
        Ok(())
    }

    fn integers_are_sorted(dev: &Device) -> Result<()> {
        compare_integers!(dev: u8 i8 i16 i32 u64 isize);
        Ok(())
    }

    fn floats_are_sorted_as_by_total_cmp(dev: &Device) -> Result<()> {
        compare_floats!(dev: f16 bf16 f32 f64);
        Ok(())
    }

    fn equal_keys_keep_their_order(dev: &Device) -> Result<()> {
        let rng = &mut Rng::with_seed(6);
        let len = if dev.is_simulator() { 11_003 } else { 2_000_003 };
        let few = Vec::from_iter((0..len).map(|_| [i16::MIN, -1, 0, 255, 256, i16::MAX][rng.usize(..6)]));
        compare_pairs(dev, rng, &few, |i| i as u32)?;
        // One pass, with the key that pads a tile.
        compare_pairs(dev, rng, &vec![u8::MAX; len / 2], |i| i as u64)
    }

    fn large_values_follow_their_keys(dev: &Device) -> Result<()> {
        let rng = &mut Rng::with_seed(7);
        let len = if dev.is_simulator() { 9300 } else { 500_001 };
        let keys = Vec::from_iter((0..len).map(|_| rng.u8(..)));
        compare_pairs(dev, rng, &keys, |i| [i, i + 1, i + 2])
    }
}

#[test]
fn a_tile_fits_the_card_with_the_least_shared_memory() -> Result<()> {
    let (t4, rng) = (Simulator::new().architecture("sm_75").build()?, &mut Rng::with_seed(8));
    compare_pairs(&t4, rng, &[3u16, 1, 2], |i| i as u32)?;
    compare_pairs(&t4, rng, &[3u8, 1, 2], |i| [i as u8; 10])
}

#[test]
fn scratch_is_reused() -> Result<()> {
    let dev = Device::auto()?;
    let (mut algorithms, mut keys) = (Algorithms::new(&dev), dev.zeros::<u8>(1000)?);
    assert_eq!(algorithms.scratch_bytes(), 0);
    algorithms.sort(&mut keys)?;
    let held = algorithms.scratch_bytes();
    assert!(held >= 1000);
    algorithms.sort(&mut keys.slice_mut(..10))?;
    assert_eq!(algorithms.scratch_bytes(), held);
    algorithms.sort(&mut dev.zeros::<u8>(1500)?)?;
    assert_eq!(algorithms.scratch_bytes(), held + 500);
    Ok(())
}
