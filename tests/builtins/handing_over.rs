//! Threads that hand data to each other through fences and atomics, and spin until it is there.
//!
//! The tests that spin on a load do not run as host C, where a load lets no other thread run.

use warpsmith::{Result, prelude::*};

#[kernel]
fn first_waits_for_last(out: &mut [u32]) {
    let (mut slots, t) = (shared::array::<u32>(2), thread::idx().x);
    if t == 0 {
        slots[0] = 0;
    }
    block::sync();
    if t == 0 {
        while slots.atomic_load(0) == 0 {}
        fence::block();
        out[block::idx().x] = slots[1];
    } else if t == block::dim().x - 1 {
        slots[1] = 40 + block::idx().x as u32;
        fence::block();
        slots.atomic_store(0, 1);
    }
}

#[test]
fn a_block_fence_hands_a_value_to_a_spinning_thread() -> Result<()> {
    let dev = Device::auto()?;
    for threads in [2, 96] {
        let mut out = dev.zeros(3)?;
        first_waits_for_last(&mut out).grid(3).block(threads).run(&dev)?;
        assert_eq!(out.to_vec()?, [40, 41, 42]);
    }
    Ok(())
}

/// Returns once all blocks have called it `round` times.
#[device]
fn grid_barrier(arrived: &mut [usize], round: usize) {
    block::sync();
    if thread::idx().x == 0 {
        fence::device();
        arrived.atomic_add(0, 1);
        while arrived.atomic_load(0) < round * grid::dim().x {}
        fence::device();
    }
    block::sync();
}

#[kernel]
fn rotate(ring: &mut [usize], arrived: &mut [usize]) {
    let i = thread::global_idx().x;
    for round in 0..3 {
        let next = ring[(i + 50) % ring.len()];
        grid_barrier(arrived, 2 * round + 1);
        ring[i] = next;
        grid_barrier(arrived, 2 * round + 2);
    }
}

#[test]
fn device_fences_build_a_barrier_for_the_grid() -> Result<()> {
    let dev = Device::auto()?;
    let mut expected: Vec<usize> = (0..8 * 40).collect();
    let mut ring = dev.upload(&expected)?;
    rotate(&mut ring, &mut dev.zeros(1)?).grid(8).block(40).run(&dev)?;
    expected.rotate_left(150);
    assert_eq!(ring.to_vec()?, expected);
    Ok(())
}

#[kernel]
fn count_under_lock(lock: &mut [u32], count: &mut [u32]) {
    while lock.atomic_swap(0, 1) == 1 {}
    fence::device();
    count[0] += 1;
    fence::device();
    lock.atomic_swap(0, 0);
}

testkit::on_each_back_end! {
    fn a_lock_orders_every_thread_of_the_grid(dev: &Device) -> Result<()> {
        let mut count = dev.zeros(1)?;
        count_under_lock(&mut dev.zeros(1)?, &mut count).grid(20).block(50).run(dev)?;
        assert_eq!(count.to_vec()?, [1000]);
        Ok(())
    }
}
