//! `#[kernel(min_blocks = ..)]`, and `prepare`, which refuses what a launch would.

use crate::support::{double, fails_with, holds, keep_alive, poke};
use warpsmith::{OccupancyLimit, Result, prelude::*};

#[kernel(min_blocks = blocks)]
#[deny(unused_variables, reason = "the option uses `blocks`")]
fn stage(#[specialize] blocks: usize, words: usize, x: &mut [u32]) {
    let mut staged = shared::dynamic_array::<u32>(words);
    if thread::idx().x == 0 {
        staged[0] = x[0];
        x[0] = staged[0] + 1;
    }
}

#[kernel(block = 256, min_blocks = BLOCKS)]
fn hungry<const BLOCKS: usize>(rounds: usize, out: &mut [u32]) {
    keep_alive::<80>(rounds, out);
}

#[test]
fn a_launch_is_refused_if_its_blocks_cannot_fit() -> Result<()> {
    let dev = Device::auto()?;
    let mut x = dev.upload(&[1])?;
    stage(4, 1, &mut x).grid(1).block(256).run(&dev)?;
    fails_with(stage(4, 1, &mut x).grid(1).block(1024).run(&dev), &["`min_blocks = 4`", "the number of threads"]);
    fails_with(stage(4, 16_000, &mut x).grid(1).block(256).run(&dev), &["64000 bytes", "limited by shared memory"]);
    fails_with(stage(usize::MAX, 1, &mut x).grid(1).block(1).run(&dev), &["the number of blocks"]);
    fails_with(stage(0, 1, &mut x).grid(1).block(32).run(&dev), &["`min_blocks = 0`"]);
    assert_eq!(x.to_vec()?, [2]);
    Ok(())
}

#[test]
fn each_card_has_its_own_limit() -> Result<()> {
    let on = |architecture| {
        let sim = Simulator::new().architecture(architecture).build()?;
        stage(24, 1, &mut sim.zeros(1)?).grid(1).block(32).run(&sim)
    };
    on("sm_89")?;
    fails_with(on("sm_86"), &["the limit is 16", "sm_86"]);
    Ok(())
}

#[test]
#[ignore = "needs NVRTC"]
fn registers_give_way_to_the_blocks() -> Result<()> {
    let mut out = Device::simulator().zeros(256)?;
    holds(&hungry::<6>(3, &mut out).grid(1).cuda_source()?, &["__launch_bounds__(256, 6)"]);
    let (free, bound) = (
        hungry::<1>(3, &mut out).grid(1).compile_for("sm_90")?,
        hungry::<6>(3, &mut out).grid(1).compile_for("sm_90")?,
    );
    let occupancies = [&free, &bound].map(|report| report.occupancy.map(|it| (it.blocks, it.limited_by)));
    assert_eq!(occupancies, [2, 6].map(|blocks| Some((blocks, OccupancyLimit::Registers))), "{free}\n{bound}");
    assert!(free.spill_store_bytes == 0 && bound.spill_store_bytes > 0);
    Ok(())
}

testkit::on_each_back_end! {
    fn preparing_runs_nothing_and_refuses_what_a_launch_would(dev: &Device) -> Result<()> {
        let mut x = dev.upload(&[1])?;
        double(&mut x).grid(1).prepare(dev)?;
        poke(&mut x, 9, 0).grid(1).prepare(dev)?;
        double(&mut dev.unwritten(1)?).grid(0).prepare(dev)?;
        fails_with(stage(4, 1, &mut x).grid(1).block(1024).prepare(dev), &["`min_blocks = 4`"]);
        fails_with(double(&mut x.slice_mut(2..)).grid(1).prepare(dev), &["out of bounds"]);
        fails_with(double(&mut Device::simulator().zeros(1)?).grid(1).prepare(dev), &["another device"]);
        assert_eq!(x.to_vec()?, [1]);
        Ok(())
    }
}
