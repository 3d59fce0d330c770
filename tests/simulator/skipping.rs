//! A thread that has returned takes no part in a barrier or a warp call. One that skips it and goes on is divergent.

use crate::{assert_report, marked};
use std::ops::Add;
use warpsmith::{Result, prelude::*};

#[kernel(block = 32)]
fn half_skip(is_warp_call: bool, y: &mut [u32]) {
    let t = thread::idx().x;
    if t < 16 && is_warp_call {
        warp::sum(1); // sum
    } else if t < 16 {
        block::sync(); // barrier
    }
    y[t] = 1; // write
}

#[test]
fn a_report_has_the_call_both_groups_and_the_write() -> Result<()> {
    for sim in [Device::simulator(), Simulator::new().checkers(false).build()?] {
        let run = |is_warp_call| half_skip(is_warp_call, &mut sim.zeros(32)?).grid(1).run(&sim);
        let (barrier, sum, write) =
            (marked!("skipping.rs", "barrier"), marked!("skipping.rs", "sum"), marked!("skipping.rs", "write"));
        assert_report(
            run(false),
            &["divergent", "threads 0-15 at `block::sync`", barrier, "threads 16-31 past", write],
        );
        assert_report(run(true), &["divergent", "`warp::sum`", sum, write, "`warp::masked`"]);
    }
    Ok(())
}

#[device]
fn sync_if(condition: bool) {
    if !condition {
        return;
    }
    block::sync();
}

#[derive(Clone, Copy, DeviceCopy)]
#[repr(C)]
struct Total(u32);

#[device]
impl Total {
    fn abs(self) -> u32 {
        warp::sum(self.0)
    }
}

#[device]
impl Add for Total {
    type Output = u32;

    fn add(self, other: Self) -> u32 {
        warp::sum(self.0 + other.0)
    }
}

/// Each `name { .. }` is the body of a kernel for two blocks of 64 threads, where `y` has an element for each.
macro_rules! verdicts {
    ($check:ident, |$t:ident, $y:ident| $($name:ident $body:block)*) => {$(
        #[test]
        fn $name() -> Result<()> {
            #[kernel(block = 64)]
            fn kernel(all: &mut [u32]) {
                let ($t, $y) = (thread::idx().x, &mut all[block::idx().x * 64..]);
                $body
            }

            for sim in [Device::simulator(), Simulator::new().checkers(false).build()?] {
                $check(kernel(&mut sim.zeros(128)?).grid(2).run(&sim));
            }
            Ok(())
        }
    )*};
}

#[track_caller]
fn is_divergent(outcome: Result<()>) {
    assert_report(outcome, &["divergent", "skip a call"]);
}

#[track_caller]
fn is_clean(outcome: Result<()>) {
    outcome.unwrap();
}

verdicts! { is_divergent, |t, y|
    the_first_threads_skip { if t >= 16 { block::sync(); } y[t] = 1; }
    in_a_value { y[t] = if t < 16 { warp::sum(1) } else { 0 }; }
    in_an_arm { match t { 0..16 => block::sync(), _ => {} } y[t] = 1; }
    in_an_if_let { let found = (t < 16).then_some(1); y[t] = if let Some(v) = found { block::sum(v) } else { 0 }; }
    in_a_lazy_operand { y[t] = (t < 16 && warp::any(true)) as u32; }
    in_a_helper { sync_if(t < 16); y[t] = 1; }
    in_a_method { let mut v = 0; if t < 16 { v = Total(1).abs(); } y[t] = v; }
    in_an_operator { let mut v = 0; if t < 16 { v = Total(1) + Total(2); } y[t] = v; }
    in_a_closure { (0..t % 2).for_each(|_| block::sync()); y[t] = 1; }
    in_a_named_closure { let wait = || block::sync(); (t < 16).then(wait); y[t] = 1; }
    in_a_lazy_iterator { let sums = (0..t % 2).map(|_| warp::sum(1u32)); y[t] = sums.sum(); }
    by_fewer_rounds { for _ in (t..100).step_by(64) { block::sync(); } y[t] = 1; }
    by_break { let mut round = 0; loop { if t < 16 || round == 2 { break; } block::sync(); round += 1; } y[t] = 1; }
    by_continue { for _ in 0..2 { y[t] += 1; if t < 16 { continue; } block::sync(); } }
    by_a_label { 'skip: { if t < 16 { break 'skip; } block::sync(); } y[t] = 1; }
    in_one_round { for round in 0..3 { if round < 2 || t < 16 { block::sync(); } y[t] += 1; } }
    after_a_first_barrier { if y.len() > 1 { block::sync(); if t < 16 { block::sync(); } y[t] = 1; } }
    before_an_atomic { if t < 16 { warp::sync(); } y.atomic_add(0, 1); }
    before_a_shared_write { let mut tile = shared::array::<u32>(64); if t < 16 { block::sync(); } tile[t] = y.len() as u32; }
    before_an_early_return { if t < 16 { block::sync(); } if t >= 16 { y[t] = 0; return; } y[t] = 1; }
    though_the_mask_names_them { if t < 8 { warp::masked(0xffff).sync(); } y[t] = 1; }
}

verdicts! { is_clean, |t, y|
    early_return_with_a_write { if t >= 40 { y[t] = 0; return; } block::sync(); y[t] = warp::sum(1); }
    nothing_after_the_branch { if t < 40 { y[t] = 1; block::sync(); y[t] += 1; } }
    another_branch_and_nothing_after { if t < 40 { block::sync(); } else { y[t] = 0; } }
    the_same_helper_in_another_branch {
        let wait = t < 40;
        if wait { block::sync(); } else { sync_if(false); y[t] = 0; }
    }
    whole_warps_skip_a_warp_call { let mut v = 0; if t < 32 { v = warp::sum(1); } y[t] = v; }
    lanes_outside_the_mask { let mut v = 0; if t < 16 { v = warp::masked(0xffff).sum(1); } y[t] = v; }
    only_those_that_called_write { let mut v = 0; if t < 16 { v = warp::sum(1); } if t == 0 { y[0] = v; } }
    only_own_memory_is_written { let mut own = local::array::<u32>(1); if t < 16 { block::sync(); } own[0] = y.len() as u32; }
    return_from_a_loop { for round in 0..4 { block::sync(); if t / 16 == round { y[t] = 1; return; } } }
    return_after_all_have_skipped {
        for round in 0..2 { if round == 1 { block::sync(); } y[t] += 1; if t >= 16 { return; } }
    }
    return_between_calls_of_a_helper { sync_if(true); y[t] = 1; if t >= 16 { return; } if y.len() > 1 { sync_if(true); } sync_if(true); }
    return_after_rounds_of_its_own {
        for round in 0..3 {
            if t < 16 && round < 2 || round == 2 { if round == 2 { block::sync(); } }
            y[t] += 1;
            if t < 16 && round == 1 { return; }
        }
    }
    fewer_rounds_and_nothing_after { for i in (t..100).step_by(64) { y[t] = i as u32; block::sync(); } }
}
