//! Compare-and-swap on floats, and additions to 16-bit floats, which a GPU makes in pairs.

use warpsmith::{Result, prelude::*};

#[kernel(block = 4)]
fn swap_if<T: Float>(expected: &[T], x: &mut [T], old: &mut [T]) {
    let t = thread::idx().x;
    old[t] = x.atomic_compare_swap(t, expected[t], T::PI);
}

/// Adds to each element of `words[first..][..addends.len()]`, and takes half of that off again.
#[kernel(block = 8)]
fn add_within<T: Float>(first: usize, addends: &[T], words: &mut [u16], old: &mut [T]) {
    let (t, part) = (thread::idx().x, words[first..][..addends.len()].cast_mut::<T>());
    if t < addends.len() {
        old[t] = part.atomic_add(t, addends[t] + addends[t]);
        part.atomic_sub(t, addends[t]);
    }
}

#[kernel(block = 64)]
fn count_in_column<T: Float>(mut counts: NdViewMut<T, 2>) {
    counts.atomic_add([thread::idx().x % 4, 1], T::ONE);
}

fn check_swaps<T: Float>(dev: &Device) -> Result<()> {
    let start = [T::NAN, T::ZERO, -T::ZERO, T::ONE];
    let (mut x, mut old) = (dev.upload(&start)?, dev.zeros(4)?);
    swap_if(&dev.upload(&[T::NAN, -T::ZERO, -T::ZERO, T::E])?, &mut x, &mut old).grid(1).run(dev)?;
    assert_eq!(format!("{:?}", old.to_vec()?), format!("{start:?}"));
    assert_eq!(format!("{:?}", x.to_vec()?), format!("{:?}", [T::PI, T::ZERO, T::PI, T::ONE]));
    Ok(())
}

fn check_additions<T: Float>(dev: &Device, bits_of: fn(T) -> u16) -> Result<()> {
    // In both formats these bits spell a NaN, which an addition would replace by its own.
    const OTHER_DATA: u16 = 0xff81;
    let tiny = T::MIN_POSITIVE * T::EPSILON;
    let (start, addends) = ([T::ONE, tiny, T::PI, -T::ZERO, T::ZERO], [T::E, tiny, -T::ONE, -T::ZERO, T::EPSILON]);
    for (first, len) in [(0, 5), (1, 4), (1, 5), (2, 1), (3, 1)] {
        let mut expected = [OTHER_DATA; 8];
        expected[first..][..len].copy_from_slice(&start.map(bits_of)[..len]);
        let (mut words, mut old) = (dev.upload(&expected)?, dev.zeros(len)?);
        add_within(first, &dev.upload(&addends[..len])?, &mut words, &mut old).grid(1).run(dev)?;
        (0..len).for_each(|i| expected[first + i] = bits_of(start[i] + (addends[i] + addends[i]) - addends[i]));
        assert_eq!(words.to_vec()?, expected, "{len} from {first}");
        assert_eq!(Vec::from_iter(old.to_vec()?.into_iter().map(bits_of)), start.map(bits_of)[..len]);
    }
    let mut counts = dev.upload(&[-T::ZERO; 12])?;
    count_in_column(counts.view_mut([4, 3])).grid(3).run(dev)?;
    let row = [-T::ZERO, T::from_i32(48), -T::ZERO].map(bits_of);
    assert_eq!(Vec::from_iter(counts.to_vec()?.into_iter().map(bits_of)), row.repeat(4));
    Ok(())
}

testkit::on_each_back_end! {
    fn compare_swap_goes_by_the_bits(dev: &Device) -> Result<()> {
        check_swaps::<f32>(dev).and(check_swaps::<f64>(dev)).and(check_swaps::<f16>(dev)).and(check_swaps::<bf16>(dev))
    }

    fn an_addition_keeps_subnormals_and_the_bits_of_its_neighbours(dev: &Device) -> Result<()> {
        check_additions(dev, f16::to_bits).and(check_additions(dev, bf16::to_bits))
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn they_compile_for_each_architecture() {
    fn check<T: Float>(dev: &Device, without_pairs: &[&str]) {
        let zeros = || dev.zeros::<T>(4);
        crate::compiles_everywhere(|it| swap_if(&zeros()?, &mut zeros()?, &mut zeros()?).grid(1).compile_for(it));
        crate::compiles_everywhere(|it| {
            let report = count_in_column(dev.zeros::<T>(12)?.view_mut([4, 3])).grid(1).compile_for(it)?;
            assert_eq!(report.ptx.contains("f16x2"), !without_pairs.contains(&it), "{it}");
            Ok(report)
        });
    }
    check::<f16>(&Device::simulator(), &[]);
    check::<bf16>(&Device::simulator(), &["sm_75", "sm_80", "sm_89"]);
    check::<f64>(&Device::simulator(), &crate::ARCHITECTURES);
}
