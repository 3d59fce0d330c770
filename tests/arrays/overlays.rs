//! Which shared arrays share their bytes.

use crate::fails_with;
use warpsmith::{Error, Result, prelude::*};

/// Two arrays of this many words fit a block only if they are overlaid.
const LARGE: usize = 40_000;

#[device]
fn first() -> Array1<u32> {
    shared::array::<u32>(LARGE)
}

#[device]
fn second(len: usize) -> Array1<u32> {
    shared::dynamic_array::<u32>(len)
}

/// Passes `value` on to the next thread. The call ends with a read of `slots`, and no barrier follows that.
#[device]
fn passed_on(slots: &mut [u32], value: u32) -> u32 {
    let (t, last) = (thread::idx().x, slots.len() - 1);
    slots[last - t] = value;
    block::sync();
    slots[last - (t + 63) % 64]
}

#[kernel(block = 64)]
pub fn phases(#[specialize] case: u32, len: usize, flag: bool, out: &mut [u32]) {
    let (mut a, mut b, t) = (first(), second(len), thread::idx().x);
    let mut value = t as u32;
    match case {
        0 => {
            value = passed_on(&mut a, value);
            block::sync();
            value = passed_on(&mut b, value);
        }
        1 if flag => value = passed_on(&mut a, value) + 1,
        1 => value = passed_on(&mut b, value),
        2 => {
            for _ in 0..2 {
                value = passed_on(&mut a, value);
                block::sync();
            }
            value = passed_on(&mut b, value);
        }
        // No barrier stands between them.
        10 => value = passed_on(&mut b, passed_on(&mut a, value)),
        // The first is read again.
        11 => {
            a[t] = 1;
            block::sync();
            value = passed_on(&mut b, value);
            block::sync();
            value += a[t];
        }
        // They take turns.
        12 => {
            for round in 0..2 {
                value = if round == 0 { passed_on(&mut a, value) } else { passed_on(&mut b, value) };
                block::sync();
            }
        }
        // Only some launches pass the barrier.
        13 => {
            value = passed_on(&mut a, value);
            if flag {
                block::sync();
            }
            value = passed_on(&mut b, value);
        }
        // Threads take both arms at once.
        14 if t < 32 => a[t] = 1,
        14 => b[t] = 2,
        // A thread that uses the first never gets to the barrier.
        15 => {
            if t == 0 {
                a[0] = 1;
                return;
            }
            block::sync();
            b[t] = 2;
        }
        // A reference to the first is used later.
        _ => {
            let kept = if flag { &mut a[..64] } else { &mut a[64..] };
            kept[t] = 1;
            block::sync();
            value = passed_on(&mut b, value);
            block::sync();
            value += kept[t];
        }
    }
    out[t] = value;
}

#[kernel(block = 64)]
pub fn filling(#[specialize] bytes: usize, out: &mut [u32]) {
    let (mut all, t) = (shared::array::<u8>([bytes / 64, 64]), thread::idx().x);
    all[[bytes / 64 - 1, t]] = t as u8;
    block::sync();
    let mirrored = all[[bytes / 64 - 1, 63 - t]] as u32;
    block::sync();
    out[t] = mirrored + block::sum(mirrored);
}

#[device]
fn remembered(value: u32) -> u32 {
    let (mut slots, t) = (shared::array::<u32>(64), thread::idx().x);
    let earlier = if value > 0 { slots[t] } else { 0 };
    slots[t] = value + 5;
    earlier
}

#[kernel(block = 64)]
fn between_two_calls(out: &mut [u32]) {
    remembered(0);
    block::sync();
    let value = passed_on(&mut shared::array::<u32>(64), 100);
    block::sync();
    out[thread::idx().x] = value + remembered(1);
}

testkit::on_each_back_end! {
    fn arrays_that_are_never_in_use_together_fit_one_block(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(64)?;
        for (case, flag, steps, added) in [(0, false, 2, 0), (1, true, 1, 1), (1, false, 1, 0), (2, false, 3, 0)] {
            phases(case, LARGE, flag, &mut out).grid(1).run(dev)?;
            assert_eq!(out.to_vec()?, Vec::from_iter((0..64).map(|t| (t + 64 - steps) % 64 + added)), "case {case}");
        }
        Ok(())
    }

    fn a_static_array_fills_the_card_and_a_collective_uses_its_bytes(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(64)?;
        filling(dev.properties().max_shared_bytes, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, Vec::from_iter((0..64).map(|t| 63 - t + 2016)));
        Ok(())
    }

    fn a_helpers_array_keeps_its_contents_between_calls(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(64)?;
        between_two_calls(&mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [105; 64]);
        Ok(())
    }
}

#[test]
fn arrays_that_may_be_in_use_together_are_refused_with_their_names() -> Result<()> {
    let dev = Device::auto()?;
    let mut out = dev.zeros(64)?;
    for case in 10..=16 {
        phases(case, 64, true, &mut out).grid(1).run(&dev)?;
        let parts =
            ["320000 bytes", "make the peak", "overlays.rs:11:26: 160000 bytes", "overlays.rs:16:34: 160000 bytes"];
        let refused = phases(case, LARGE, true, &mut out).grid(1).run(&dev);
        assert!(matches!(fails_with(refused, &parts), Error::Limit { .. }));
    }
    Ok(())
}

#[test]
fn a_smaller_card_refuses_a_large_static_array_at_the_launch() -> Result<()> {
    let t4 = Simulator::new().architecture("sm_75").build()?;
    filling(65_536, &mut t4.zeros(64)?).grid(1).run(&t4)?;
    fails_with(filling(65_600, &mut t4.zeros(64)?).grid(1).run(&t4), &["65600", "65536", "sm_75", "`all`"]);
    Ok(())
}

/// Every thread loads `count[0]` with no race, and each gets another value.
#[kernel(block = 64)]
fn by_ticket(lock: &mut [u32], count: &mut [usize], out: &mut [u32]) {
    let (mut even, mut odd) = (shared::array::<u32>(32), shared::array::<u32>(32));
    while lock.atomic_swap(0, 1) == 1 {}
    fence::device();
    let ticket = count[0];
    count[0] += 1;
    fence::device();
    lock.atomic_swap(0, 0);
    let (is_even, i) = (ticket % 2 == 0, ticket / 2);
    if is_even {
        even[i] = 1
    } else {
        odd[i] = 2
    }
    block::sync();
    if is_even { out[ticket] = even[(i + 1) % 32] } else { out[ticket] = odd[(i + 1) % 32] }
}

testkit::on_each_back_end! {
    fn a_value_that_is_read_under_a_lock_parts_the_threads(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(64)?;
        by_ticket(&mut dev.zeros(1)?, &mut dev.zeros(1)?, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [1, 2].repeat(32));
        Ok(())
    }
}
