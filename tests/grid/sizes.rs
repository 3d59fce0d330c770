//! Which grids are resident.

use crate::{expect_a_working_barrier, limit_in, rotate, rotated};
use warpsmith::Result;
use warpsmith::prelude::*;

/// Counts the blocks. It takes `bytes` of shared memory.
#[kernel]
pub fn census(bytes: usize, count: &mut [usize]) {
    let mut room = shared::dynamic_array::<u8>(bytes);
    if thread::idx().x == 0 {
        room[bytes - 1] = 1;
        count.atomic_add(0, room[bytes - 1] as usize);
    }
    grid::sync();
    assert_eq!(count[0], grid::dim().x);
}

#[kernel(block = 1)]
fn without_barrier(count: &mut [usize]) {
    count.atomic_add(0, 1);
}

/// Checks that the refusal names the size that `.resident_grid()` has, that no larger one runs, and gives that size.
pub fn resident_size(dev: &Device, block: usize, bytes: usize) -> Result<usize> {
    let mut count = dev.zeros(1)?;
    census(bytes, &mut count).resident_grid().block(block).run(dev)?;
    let fits = count.to_vec()?[0];
    census(bytes, &mut dev.zeros(1)?).grid(fits).block(block).run(dev)?;
    for grid in [(fits + 1, 1), (fits, 2), (1 << 30, 65_535)] {
        assert_eq!(limit_in(census(bytes, &mut count).grid(grid).block(block).launch(dev)), fits);
    }
    assert_eq!(count.to_vec()?, [fits]);
    Ok(fits)
}

testkit::on_each_back_end! {
    fn a_refusal_names_the_resident_size(dev: &Device) -> Result<()> {
        let card = dev.properties();
        assert_eq!(resident_size(dev, 2, card.max_shared_bytes)?, card.multiprocessors);
        expect_a_working_barrier(dev)
    }

    fn an_empty_grid_does_nothing(dev: &Device) -> Result<()> {
        let mut count = dev.zeros(1)?;
        census(1, &mut count).resident_grid().grid(0).block(1).run(dev)?;
        assert_eq!(count.to_vec()?, [0]);
        Ok(())
    }
}

#[test]
fn a_resident_grid_covers_any_length() -> Result<()> {
    let dev = Device::auto()?;
    let mut x = dev.upload(&rotated(20_000, 0))?;
    rotate(2, &mut x, &mut dev.zeros(20_000)?).resident_grid().block(256).run(&dev)?;
    assert_eq!(x.to_vec()?, rotated(20_000, 2));
    Ok(())
}

#[test]
fn the_simulator_holds_no_more_than_its_card_or_its_own_stacks() -> Result<()> {
    let t4 = Simulator::new().architecture("sm_75").build()?;
    assert_eq!(resident_size(&t4, 1, 1)?, 40 * 16);
    assert_eq!(resident_size(&t4, 1, 20_000)?, 40 * 3);
    assert_eq!(limit_in(census(1, &mut t4.zeros(1)?).grid(17).block(1024).run(&t4)), 16);
    assert_eq!(limit_in(census(1, &mut t4.zeros(1)?).grid(641).block(1).profile(&t4)), 640);
    Ok(())
}

#[test]
fn a_kernel_without_the_barrier_may_fill_the_device_or_exceed_it() -> Result<()> {
    let t4 = Simulator::new().architecture("sm_75").build()?;
    let mut count = t4.zeros(1)?;
    without_barrier(&mut count).resident_grid().run(&t4)?;
    without_barrier(&mut count).resident_grid().profile(&t4)?;
    without_barrier(&mut count).grid(1000).run(&t4)?;
    assert_eq!(count.to_vec()?, [640 + 640 + 1000]);
    let source = without_barrier(&mut t4.zeros(0)?).resident_grid().cuda_source()?;
    assert!(source.contains("report_fault") && !source.contains("leave_grid"), "{source}");
    Ok(())
}

/// Keeps 64 values in registers across the barrier.
#[kernel(block = 256)]
pub fn many_registers(blocks: &mut [usize], x: &mut [u32]) {
    let mut kept = [0; 64];
    #[unroll]
    for k in 0..64 {
        kept[k] = x[k];
    }
    grid::sync();
    if thread::global_idx().x == 0 {
        blocks[0] = grid::dim().x;
        #[unroll]
        for k in 0..64 {
            x[63 - k] = kept[k];
        }
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn a_report_counts_the_registers() -> Result<()> {
    let sim = Device::simulator();
    let (mut blocks, mut x) = (sim.zeros(1)?, sim.zeros(64)?);
    let report = many_registers(&mut blocks, &mut x).resident_grid().compile_for("sm_90")?;
    let fits = limit_in(many_registers(&mut blocks, &mut x).grid(132 * 8).compile_for("sm_90"));
    assert!(fits <= 132 * 3 && fits == 132 * report.occupancy.unwrap().blocks, "{fits}\n{report}");
    Ok(())
}
