//! When a `shared::dynamic_array` that is declared again is the same array.

use crate::fails_with;
use warpsmith::{Result, prelude::*};

#[device]
fn tile(len: usize) -> Array1<u32> {
    shared::dynamic_array::<u32>(len)
}

#[kernel(block = 1)]
fn by_formula(n: usize, m: usize, out: &mut [u32]) {
    tile(n + 1)[0] = 1;
    tile(m + 1)[0] = 2;
    tile(4)[0] = 3;
    let again = n + 1;
    out.copy_from_slice(&[tile(again)[0], tile(m + 1)[0], tile(4)[0]]);
}

#[kernel(block = 1)]
fn in_turns(n: usize, rounds: u32, out: &mut [u32]) {
    let mut previous = tile(n);
    previous.fill(1);
    let mut own = local::dynamic_array::<u32>(n);
    for round in 0..rounds {
        let (mut next, mut next_own) = (tile(n), local::dynamic_array::<u32>(n));
        for i in 0..n {
            next[i] = previous[n - 1 - i] * 2 + i as u32;
            next_own[i] += own[n - 1 - i] + round;
        }
        (previous, own) = (next, next_own);
    }
    out.copy_from_slice(&[previous[0], previous[n - 1], own[0]]);
}

#[kernel(block = 1)]
fn swapped(n: usize, out: &mut [usize]) {
    let (mut a, mut b) = (shared::dynamic_array::<usize>(n), shared::array::<usize>(2));
    a.fill(5);
    b.fill(7);
    std::mem::swap(&mut a, &mut b);
    out.copy_from_slice(&[a.len(), a[0], b.len(), b[n - 1]]);
}

testkit::on_each_back_end! {
    fn another_formula_gives_another_array_even_for_an_equal_shape(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(3)?;
        for (n, m) in [(1, 2), (2, 2), (3, 3)] {
            by_formula(n, m, &mut out).grid(1).run(dev)?;
            assert_eq!(out.to_vec()?, [1, 2, 3]);
        }
        Ok(())
    }

    fn an_array_that_is_still_owned_is_not_given_again(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(3)?;
        in_turns(3, 3, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [12, 18, 3]);
        Ok(())
    }

    fn it_changes_places_with_an_array_of_a_constant_size(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(4)?;
        swapped(9, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [2, 7, 9, 5]);
        Ok(())
    }
}

#[kernel(block = 2)]
fn careless(n: usize, races: bool, out: &mut [u32]) {
    let mut slots = shared::dynamic_array::<u32>([2, n]);
    slots[[0, if races { 0 } else { thread::idx().x }]] = 1;
    block::sync();
    out[thread::idx().x] = slots[[1, 2]];
}

#[test]
fn the_simulator_finds_races_and_unwritten_reads() -> Result<()> {
    let sim = Device::simulator();
    fails_with(careless(3, true, &mut sim.zeros(2)?).grid(1).run(&sim), &["data race", "slots"]);
    fails_with(careless(3, false, &mut sim.zeros(2)?).grid(1).run(&sim), &["uninitialized", "slots"]);
    Ok(())
}

#[kernel(block = 1)]
fn through_a_closure(n: usize, m: usize, out: &mut [usize]) {
    let len_of = |len: usize| shared::dynamic_array::<u8>(len).len();
    out[0] = len_of(n) + len_of(m);
}

#[test]
fn the_simulator_says_so_if_it_cannot_tell_two_arrays_apart() -> Result<()> {
    let sim = Device::simulator();
    through_a_closure(1, 2, &mut sim.zeros(1)?).grid(1).run(&sim)?;
    fails_with(through_a_closure(2, 2, &mut sim.zeros(1)?).grid(1).run(&sim), &["cannot tell", "#[device] function"]);
    Ok(())
}

#[device]
fn exchanged(len: usize, value: u32, is_first: bool) -> u32 {
    let mut kept = shared::dynamic_array::<u32>(len);
    let earlier = if is_first { 0 } else { kept[0] };
    kept[0] = value;
    earlier
}

#[kernel(block = 1)]
fn sized_by_a_quotient(n: usize, m: usize, steps: [usize; 2], out: &mut [u32]) {
    exchanged(n / m + steps[m], 7, true);
    out[0] = exchanged(n / m + steps[m], 8, false);
}

testkit::on_each_back_end! {
    fn the_checks_in_a_shape_do_not_make_it_another(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(1)?;
        sized_by_a_quotient(6, 1, [1, 2], &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [7]);
        Ok(())
    }
}
