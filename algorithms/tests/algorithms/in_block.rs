//! Scans and sorts inside a kernel.

use crate::assert_same;
use crate::operators::{Affine, Compose, Sample, running_totals};
use fastrand::Rng;
use warpsmith::Result;
use warpsmith::prelude::*;
use warpsmith_algorithms::{Operator, block_exclusive_scan, block_scan, block_sort, block_sort_by};

/// One thread, part of a warp, several warps and a part, and three axes.
const BLOCKS: [(usize, usize, usize); 4] = [(1, 1, 1), (21, 1, 1), (100, 1, 1), (5, 4, 7)];

#[device]
fn rank() -> usize {
    thread::idx().x + block::dim().x * (thread::idx().y + block::dim().y * thread::idx().z)
}

#[kernel]
fn scan_both_ways<const N: usize>(x: &[Affine<u32>], inclusive: &mut [Affine<u32>], exclusive: &mut [Affine<u32>]) {
    let items = x.load::<N>(rank() * N);
    inclusive.store(rank() * N, block_scan(items, |a, b| Compose.combine(a, b)));
    exclusive.store(rank() * N, block_exclusive_scan(items, Compose.identity(), |a, b| Compose.combine(a, b)));
}

/// Sorts twice, so that the second sort meets the shared memory of the first.
#[kernel]
fn sort_twice<const N: usize>(x: &[i32], by_tens: &mut [i32], sorted: &mut [i32]) {
    let items = x.load::<N>(rank() * N);
    by_tens.store(rank() * N, block_sort_by(items, |a, b| (b / 10).cmp(&(a / 10))));
    sorted.store(rank() * N, block_sort(items));
}

fn compare_scans<const N: usize>(dev: &Device, block: (usize, usize, usize)) -> Result<()> {
    let len = block.0 * block.1 * block.2 * N;
    let mut rng = Rng::with_seed(len as u64);
    let values = Vec::from_iter((0..len).map(|_| Affine::draw(&mut rng)));
    let (mut inclusive, mut exclusive) = (dev.zeros(len)?, dev.zeros(len)?);
    scan_both_ways::<N>(&dev.upload(&values)?, &mut inclusive, &mut exclusive).grid(1).block(block).run(dev)?;
    let totals = running_totals(&values, Compose);
    assert_same(&inclusive.to_vec()?, &totals[1..]);
    assert_same(&exclusive.to_vec()?, &totals[..len]);
    Ok(())
}

fn compare_sorts<const N: usize>(dev: &Device, block: (usize, usize, usize)) -> Result<()> {
    let len = block.0 * block.1 * block.2 * N;
    let mut rng = Rng::with_seed(len as u64);
    let mut values = Vec::from_iter((0..len).map(|_| rng.i32(-50..50)));
    let (mut by_tens, mut sorted) = (dev.zeros(len)?, dev.zeros(len)?);
    sort_twice::<N>(&dev.upload(&values)?, &mut by_tens, &mut sorted).grid(1).block(block).run(dev)?;
    values.sort_by_key(|value| -(value / 10));
    assert_same(&by_tens.to_vec()?, &values);
    values.sort();
    assert_same(&sorted.to_vec()?, &values);
    Ok(())
}

testkit::on_each_back_end! {
    fn a_block_of_any_shape_scans_in_order(dev: &Device) -> Result<()> {
        compare_scans::<0>(dev, BLOCKS[2])?;
        compare_scans::<1>(dev, BLOCKS[2])?;
        BLOCKS.into_iter().try_for_each(|block| compare_scans::<3>(dev, block))
    }

    fn a_block_of_any_shape_sorts_stably(dev: &Device) -> Result<()> {
        compare_sorts::<0>(dev, BLOCKS[2])?;
        compare_sorts::<1>(dev, BLOCKS[2])?;
        compare_sorts::<8>(dev, BLOCKS[2])?;
        BLOCKS.into_iter().try_for_each(|block| compare_sorts::<5>(dev, block))
    }
}
