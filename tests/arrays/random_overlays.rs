//! Random kernels give the same results with their arrays overlaid, with them apart, and on the simulator.
//!
//! A seed is a `#[specialize]` value, from which lowering folds a kernel of its own. So each kernel costs rustc nothing.
//! No kernel has a race: a thread touches only its own element of an array, but for reads between two barriers.

use warpsmith::__private::without_overlays;
use warpsmith::{Result, prelude::*};

const THREADS: usize = 96;
const ARRAYS: u64 = 6;

/// How many kernels run, unless `WARPSMITH_TEST_KERNELS` says.
const KERNELS: u64 = 40;

/// A seed that is unrelated to `seed` and to those for other salts.
fn mixed(seed: u64, salt: u64) -> u64 {
    fastrand::Rng::with_seed(seed ^ salt << 32).u64(..1 << 56)
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct State {
    sum: u32,
    /// A bit for each array in which the thread has written its element.
    written: u32,
    /// The bits of a parameter, which steer branches alike for all threads.
    choices: u32,
    extra: usize,
}

#[device]
fn array(#[specialize] id: u64, extra: usize) -> Array1<u32> {
    if id % 2 == 0 {
        shared::array::<u32>(THREADS + 8 * id as usize)
    } else {
        shared::dynamic_array::<u32>(THREADS + extra)
    }
}

/// Each array gives its elements to the threads in another order, so that a wrong overlay mixes threads up.
#[device]
fn element_of(#[specialize] id: u64, thread: usize) -> usize {
    (thread * [1, 5, 7, 11, 13, 17][id as usize] + 33 * id as usize) % THREADS
}

#[device]
fn update(#[specialize] id: u64, slots: &mut [u32], state: &mut State) {
    let own = element_of(id, thread::idx().x);
    if state.written >> id & 1 == 1 {
        state.sum = state.sum.wrapping_mul(31).wrapping_add(slots[own]);
    }
    slots[own] = state.sum ^ 0x5bd1_e995;
    state.written |= 1 << id;
}

/// One use of an array, or a barrier. `phase` makes neighbouring steps prefer the same arrays. Only a step that all
/// threads take `is_together`.
#[device]
fn step(#[specialize] seed: u64, #[specialize] phase: u64, #[specialize] is_together: bool, state: &mut State) {
    let id = (phase + if seed / 16 % 16 == 0 { seed / 256 } else { 0 }) % ARRAYS;
    match seed % 16 {
        0..=3 if is_together => block::sync(),
        4 if is_together => state.sum = state.sum.wrapping_add(block::sum(state.sum)),
        5 | 6 if is_together => {
            let mut slots = array(id, state.extra);
            update(id, &mut slots, state);
            block::sync();
            state.sum ^= slots[element_of(id, (thread::idx().x + 40) % THREADS)];
            block::sync();
        }
        _ => update(id, &mut array(id, state.extra), state),
    }
}

/// Defines a function that runs two `$inner` parts: in turn, as the arms of a branch, or in a loop.
macro_rules! level {
    ($name:ident, $inner:ident, $phases:literal) => {
        #[device]
        fn $name(
            #[specialize] seed: u64,
            #[specialize] phase: u64,
            #[specialize] is_together: bool,
            state: &mut State,
        ) {
            let stirred = (seed ^ seed >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let (first, second, later) =
                (stirred >> 9, stirred.wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 9, phase + $phases);
            let (for_all, for_some) = (state.choices >> (seed / 16 % 32) & 1 == 1, (thread::idx().x / 24) % 2 == 0);
            match seed % 16 {
                0 | 1 if for_all => $inner(first, phase, is_together, state),
                0 | 1 => $inner(second, later, is_together, state),
                2 if for_some => $inner(first, phase, false, state),
                2 => $inner(second, later, false, state),
                3 => {
                    for round in 0..3 {
                        $inner(first, phase, is_together, state);
                        if for_all && round == 1 {
                            break;
                        }
                        $inner(second, later, is_together, state);
                    }
                }
                4 => {
                    $inner(first, phase, is_together, state);
                    if for_all {
                        return;
                    }
                    $inner(second, later, is_together, state);
                }
                _ => {
                    $inner(first, phase, is_together, state);
                    $inner(second, later, is_together, state);
                }
            }
        }
    };
}

level!(two_steps, step, 0);
level!(four_steps, two_steps, 0);
level!(eight_steps, four_steps, 1);
level!(sixteen_steps, eight_steps, 2);

#[kernel(block = THREADS)]
fn random(#[specialize] seed: u64, choices: u32, extra: usize, out: &mut [u32]) {
    let mut state = State { sum: thread::global_idx().x as u32, written: 0, choices, extra };
    sixteen_steps(seed, seed / 1024, true, &mut state);
    out[thread::global_idx().x] = state.sum;
}

fn seeds() -> impl Iterator<Item = u64> {
    let count = std::env::var("WARPSMITH_TEST_KERNELS").map_or(KERNELS, |count| count.parse().expect("a number"));
    (0..count).map(|number| mixed(number, 1))
}

testkit::on_each_back_end! {
    fn overlays_change_no_result(dev: &Device) -> Result<()> {
        let (sim, mut overlaid_count) = (Device::simulator(), 0);
        for seed in seeds() {
            let mut expected = sim.zeros(2 * THREADS)?;
            let source = random(seed, 0, 0, &mut expected).grid(2).cuda_source()?;
            let is_overlaid = source != without_overlays(random(seed, 0, 0, &mut expected)).grid(2).cuda_source()?;
            overlaid_count += usize::from(is_overlaid);
            for (choices, extra) in [(0, 0), (u32::MAX, 70), (mixed(seed, 2) as u32, 9)] {
                random(seed, choices, extra, &mut expected).grid(2).run(&sim)?;
                let (mut overlaid, mut apart) = (dev.zeros(2 * THREADS)?, dev.zeros(2 * THREADS)?);
                random(seed, choices, extra, &mut overlaid).grid(2).run(dev)?;
                without_overlays(random(seed, choices, extra, &mut apart)).grid(2).run(dev)?;
                assert!(apart.to_vec()? == expected.to_vec()?, "seed {seed}, choices {choices}, with arrays apart");
                assert!(overlaid.to_vec()? == expected.to_vec()?, "seed {seed}, choices {choices}, overlaid:\n{source}");
            }
        }
        assert!(overlaid_count * 2 > seeds().count(), "only {overlaid_count} kernels have an overlay");
        Ok(())
    }
}
