//! The barriers and reductions of a block, for any shape of block and with threads that have returned.

use crate::{for_types, reductions, thread_number, values};
use warpsmith::{Result, prelude::*};

/// The shapes of the blocks: one thread, one warp, a short last warp, warps that cut across rows, and the most threads.
const SHAPES: [(usize, usize, usize); 6] = [(1, 1, 1), (32, 1, 1), (100, 1, 1), (5, 3, 7), (16, 16, 1), (32, 32, 1)];

/// Three choices of which threads stay for a barrier while the others return: all, all but the last third, and all but
/// the first warp and every third thread. The middle thread always stays.
fn rosters(size: usize) -> [Vec<bool>; 3] {
    let roster = |stays: &dyn Fn(usize) -> bool| (0..size).map(|t| stays(t) || t == size / 2).collect();
    [roster(&|_| true), roster(&|t| t < size * 2 / 3), roster(&|t| t >= 32 && t % 3 != 0)]
}

#[kernel]
fn vote(stays: &[bool], counts: &mut [usize], votes: &mut [[bool; 4]]) {
    let t = thread_number();
    if !stays[t] {
        return;
    }
    let middle = t == stays.len() / 2;
    counts[t] = block::sync_count(t % 2 == 0);
    votes[t] =
        [block::sync_all(stays[t]), block::sync_all(!middle), block::sync_any(middle), block::sync_any(!stays[t])];
}

#[kernel]
fn reduce<T: Scalar>(stays: &[bool], x: &[T], out: &mut [[T; 4]]) {
    let t = thread_number();
    if stays[t] {
        // The second sum reuses the scratch memory of the first.
        out[t] = [block::sum(x[t]), block::min(x[t]), block::max(x[t]), block::sum(T::ONE)];
    }
}

fn check_reductions<T: Scalar>(dev: &Device, shape: (usize, usize, usize)) -> Result<()> {
    let size = shape.0 * shape.1 * shape.2;
    let x = values::<T>(size);
    for stays in rosters(size) {
        let mut out = dev.zeros(size)?;
        reduce(&dev.upload(&stays)?, &dev.upload(&x)?, &mut out).grid(1).block(shape).run(dev)?;
        let present = (0..size).filter(|&t| stays[t]);
        let ([sum, min, max], count) = (reductions(present.clone().map(|t| x[t])), T::from_usize(present.count()));
        let expected: Vec<_> =
            stays.iter().map(|&stays| if stays { [sum, min, max, count] } else { [T::ZERO; 4] }).collect();
        assert_eq!(out.to_vec()?, expected, "{} in {shape:?}", std::any::type_name::<T>());
    }
    Ok(())
}

/// This test does not run as host C, whose `fmaxf` may return either zero.
#[test]
fn nan_loses_to_numbers_and_negative_zero_is_the_lesser() -> Result<()> {
    let dev = Device::auto()?;
    let (x, mut out) = (dev.upload(&[f32::NAN, 0.0, -0.0, f32::NAN])?, dev.zeros(4)?);
    reduce(&dev.upload(&[true; 4])?, &x, &mut out).grid(1).block(4).run(&dev)?;
    let [sum, min, max, _] = out.to_vec()?[0];
    assert!(sum.is_nan());
    assert_eq!([min.to_bits(), max.to_bits()], [0x8000_0000, 0]);
    Ok(())
}

testkit::on_each_back_end! {
    fn reductions_hold_for_any_shape_and_without_threads_that_returned(dev: &Device) -> Result<()> {
        SHAPES
            .into_iter()
            .try_for_each(|shape| check_reductions::<f32>(dev, shape).and(check_reductions::<i32>(dev, shape)))
    }

    fn reductions_take_every_number_type(dev: &Device) -> Result<()> {
        fn check<T: Scalar>(dev: &Device) -> Result<()> {
            check_reductions::<T>(dev, (100, 1, 1))
        }
        for_types!(dev, check)
    }

    fn barriers_count_and_vote_among_the_threads_that_are_left(dev: &Device) -> Result<()> {
        for (shape, size) in SHAPES.map(|shape| (shape, shape.0 * shape.1 * shape.2)) {
            for stays in rosters(size) {
                let (mut counts, mut votes) = (dev.zeros(size)?, dev.zeros(size)?);
                vote(&dev.upload(&stays)?, &mut counts, &mut votes).grid(1).block(shape).run(dev)?;
                let even = (0..size).step_by(2).filter(|&t| stays[t]).count();
                for (t, given) in
                    counts.to_vec()?.into_iter().zip(votes.to_vec()?).enumerate().filter(|(t, _)| stays[*t])
                {
                    assert_eq!(given, (even, [true, false, true, false]), "thread {t} of {shape:?}");
                }
            }
        }
        Ok(())
    }
}
