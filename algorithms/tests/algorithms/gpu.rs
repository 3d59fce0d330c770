//! Lengths and shortages that only a card can show. Kernels make the inputs and check the outputs, by closed forms.

use warpsmith::prelude::*;
use warpsmith::{Error, Result};
use warpsmith_algorithms::{Algorithms, Predicate, Sum};

const THREADS: usize = 1 << 20;

/// A kernel that runs `$body` for each index `$i` of the slice `$over`.
macro_rules! for_each_index {
    ($(fn $name:ident($($parameters:tt)*) for $i:ident in $over:ident $body:block)*) => {$(
        #[kernel(block = 256)]
        fn $name($($parameters)*) {
            for $i in (thread::global_idx().x..$over.len()).step_by(grid::threads().x) $body
        }
    )*};
}

/// The total before position `i`, which depends on the bits of `i` above the 32nd too.
#[device]
fn total_before(i: usize) -> u16 {
    (i.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as u16
}

/// Each run of 65,536 positions has every key once.
#[device]
fn key_at(i: usize) -> u16 {
    (i as u16).wrapping_mul(40_503) ^ total_before(i >> 16)
}

for_each_index! {
    fn make_differences(x: &mut [u16]) for i in x {
        x[i] = total_before(i + 1).wrapping_sub(total_before(i));
    }

    fn check_totals(ahead: usize, y: &[u16]) for i in y {
        assert_eq!(y[i], total_before(i + ahead), "at {}", i);
    }

    fn make_cycles(x: &mut [u8]) for i in x {
        x[i] = (i % 251) as u8;
    }

    fn check_cycles_without_zeros(y: &[u8]) for i in y {
        assert_eq!(y[i], (i % 250) as u8 + 1, "at {}", i);
    }

    fn make_pairs(keys: &mut [u16], runs: &mut [u16]) for i in keys {
        keys[i] = key_at(i);
        runs[i] = (i >> 16) as u16;
    }

    fn check_sorted_pairs(keys: &[u16], runs: &[u16]) for i in keys {
        let copies = keys.len() >> 16;
        assert_eq!((keys[i], runs[i]), ((i / copies) as u16, (i % copies) as u16), "at {}", i);
    }
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct NotZero;

#[device]
impl Predicate<u8> for NotZero {
    fn test(self, value: u8) -> bool {
        value != 0
    }
}

#[test]
#[ignore = "needs a GPU with 20 GB"]
fn more_than_2_to_the_32_are_summed_and_scanned() -> Result<()> {
    let (dev, len) = (Device::cuda(0)?, (1 << 32) + 123_457);
    let (mut algorithms, mut x, mut y) = (Algorithms::new(&dev), dev.zeros(len)?, dev.zeros(len)?);
    make_differences(&mut x).threads(THREADS).launch(&dev)?;
    assert_eq!(algorithms.reduce(&x, Sum)?, total_before(len).value());
    algorithms.scan(&x, &mut y, Sum)?;
    check_totals(1, &y).threads(THREADS).run(&dev)?;
    algorithms.exclusive_scan(&x, &mut y, Sum)?;
    check_totals(0, &y).threads(THREADS).run(&dev)
}

#[test]
#[ignore = "needs a GPU with 10 GB"]
fn more_than_2_to_the_32_are_selected() -> Result<()> {
    let (dev, cycles) = (Device::cuda(0)?, (1 << 32) / 250 + 1001);
    let (mut x, mut y) = (dev.zeros(251 * cycles)?, dev.zeros(250 * cycles)?);
    make_cycles(&mut x).threads(THREADS).launch(&dev)?;
    assert_eq!(Algorithms::new(&dev).select(&x, &mut y, NotZero)?, 250 * cycles);
    check_cycles_without_zeros(&y).threads(THREADS).run(&dev)
}

/// The first two lengths lie on either side of the change from 32-bit to 64-bit positions.
#[test]
#[ignore = "needs a GPU with 40 GB"]
fn more_than_2_to_the_32_are_sorted_stably() -> Result<()> {
    let dev = Device::cuda(0)?;
    for copies in [(1 << 14) - 1, 1 << 14, (1 << 16) + 3] {
        let (mut keys, mut runs) = (dev.zeros(copies << 16)?, dev.zeros(copies << 16)?);
        make_pairs(&mut keys, &mut runs).threads(THREADS).launch(&dev)?;
        Algorithms::new(&dev).sort_by_key(&mut keys, &mut runs)?;
        check_sorted_pairs(&keys, &runs).threads(THREADS).run(&dev)?;
    }
    Ok(())
}

/// There is room for a second buffer of keys, but not for one of values too.
#[test]
#[ignore = "needs a GPU, and fills its memory"]
fn running_out_of_memory_leaves_the_input() -> Result<()> {
    const LEN: usize = 1 << 28;
    let dev = Device::cuda(0)?;
    let (mut algorithms, mut keys, mut runs) = (Algorithms::new(&dev), dev.zeros(LEN)?, dev.zeros(LEN)?);
    make_pairs(&mut keys, &mut runs).threads(THREADS).run(&dev)?;
    let before = (keys.to_vec()?, runs.to_vec()?);
    let mut ballast = Vec::from_iter(std::iter::from_fn(|| dev.zeros::<u16>(LEN).ok()));
    ballast.pop();

    let outcome = algorithms.sort_by_key(&mut keys, &mut runs);
    assert!(matches!(outcome, Err(Error::OutOfMemory { .. })), "{outcome:?}");
    assert!((keys.to_vec()?, runs.to_vec()?) == before);

    drop(ballast);
    algorithms.sort_by_key(&mut keys, &mut runs)?;
    check_sorted_pairs(&keys, &runs).threads(THREADS).run(&dev)
}

#[test]
#[ignore = "needs a GPU"]
fn calls_without_a_result_do_not_wait() -> Result<()> {
    let dev = Device::cuda(0)?;
    let (mut algorithms, mut total) = (Algorithms::new(&dev), dev.zeros(1)?);
    let (mut x, mut y) = (dev.zeros::<u32>(1 << 28)?, dev.zeros(1 << 28)?);
    let mut enqueue = || {
        algorithms.sort(&mut x)?;
        let sorted = dev.event()?;
        algorithms.scan(&x, &mut y, Sum)?;
        algorithms.reduce_into(&y, &mut total, Sum)?;
        algorithms.sort(&mut y)?;
        sorted.is_done()
    };
    // The first round compiles, which gives the GPU time to catch up.
    enqueue()?;
    assert!(!enqueue()?);
    dev.sync()
}

#[test]
#[ignore = "needs a GPU"]
fn a_sum_of_floats_has_the_bits_of_the_simulators() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(1);
    let values = Vec::from_iter((0..50_001).map(|_| rng.f32() - 0.5));
    let sum_on = |dev: Device| Algorithms::new(&dev).reduce(&dev.upload(&values)?, Sum);
    assert_eq!(sum_on(Device::cuda(0)?)?, sum_on(Device::simulator())?);
    Ok(())
}
