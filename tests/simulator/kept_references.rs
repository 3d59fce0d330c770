//! While a thread spins on an atomic, others run, and may change an element that the first thread has borrowed.

use crate::assert_report;
use warpsmith::{Result, prelude::*};

#[device]
fn hand_over(turn: &mut [u32], to: u32) {
    fence::block();
    turn.atomic_store(0, to);
}

#[device]
fn wait_for(turn: &mut [u32], own: u32) {
    while turn.atomic_or(0, 0) != own {}
    fence::block();
}

#[device]
#[inline(never)]
fn through_a_mutable_reference(cell: &mut u32, turn: &mut [u32]) -> u32 {
    *cell = 1;
    hand_over(turn, 1);
    wait_for(turn, 2);
    cell.pow(1)
}

#[device]
#[inline(never)]
fn through_a_shared_reference(cell: &u32, turn: &mut [u32]) -> u32 {
    let before = cell + 0;
    hand_over(turn, 1);
    wait_for(turn, 2);
    cell - before
}

#[kernel(block = 2)]
fn changed_meanwhile(way: u32, cell: &mut [u32], turn: &mut [u32], out: &mut [u32]) {
    if thread::idx().x == 1 {
        wait_for(turn, 1);
        cell[0] = 7;
        return hand_over(turn, 2);
    }
    out[0] = match way {
        0 => through_a_mutable_reference(&mut cell[0], turn),
        1 => through_a_shared_reference(&cell[0], turn),
        2 => cell.first().map_or(0, |kept| {
            let before = kept + 0;
            hand_over(turn, 1);
            wait_for(turn, 2);
            kept - before
        }),
        3 => {
            let (before, untouched) = (cell[0], &cell[1]);
            hand_over(turn, 1);
            wait_for(turn, 2);
            let taken_again = &cell[0];
            fence::block();
            taken_again + cell.load::<1>(0)[0] * before + untouched
        }
        _ => cell.first_mut().map_or(0, |kept| {
            *kept = 1;
            hand_over(turn, 1);
            wait_for(turn, 2);
            kept.pow(1)
        }),
    };
}

fn run(dev: &Device, way: u32) -> Result<u32> {
    let mut out = dev.zeros(1)?;
    changed_meanwhile(way, &mut dev.zeros(2)?, &mut dev.zeros(1)?, &mut out).grid(1).run(dev)?;
    Ok(out.to_vec()?[0])
}

testkit::on_each_back_end! {
    fn a_mutable_reference_means_the_memory_itself(dev: &Device) -> Result<()> {
        assert_eq!([run(dev, 0)?, run(dev, 4)?], [7, 7]);
        Ok(())
    }

    fn a_reference_that_is_taken_after_the_fence_sees_the_write(dev: &Device) -> Result<()> {
        assert_eq!(run(dev, 3)?, 7);
        Ok(())
    }
}

#[test]
fn a_write_behind_a_shared_reference_is_a_race() {
    for way in [1, 2] {
        let outcome = run(&Device::simulator(), way).map(drop);
        assert_report(outcome, &["data race on `cell[0]`", "index the slice again"]);
    }
}
