//! Closures and functions as arguments.

use warpsmith::{Error, Result, prelude::*};

#[device]
fn for_each(len: usize, mut body: impl FnMut(usize)) {
    for i in 0..len {
        body(i);
    }
}

#[device]
fn twice_through<F: FnMut(usize)>(body: &mut F) {
    for_each(2, &mut *body);
    for_each(1, |i| body(i + 10));
}

#[device]
fn apply<T, R, F>(value: T, function: F) -> R
where
    F: FnOnce(T) -> R,
{
    function(value)
}

#[device]
fn by_rows(x: &[u32], cols: usize, out: &mut [u32], reduce: impl Fn(&[u32]) -> u32) {
    for (row, result) in x.chunks(cols).zip(out) {
        *result = reduce(row);
    }
}

#[device]
fn double(x: u32) -> u32 {
    2 * x
}

#[device]
fn quadruple(x: u32) -> u32 {
    apply(apply(x, double), double)
}

#[device]
fn total(x: &[u32]) -> u32 {
    x.iter().sum()
}

#[device]
fn is_odd(x: &u32) -> bool {
    x % 2 == 1
}

/// Passes one reference more than the closure takes.
#[device]
fn copy_then_change(slot: &mut u32, read: impl for<'a> Fn(&'a u32) -> u32) -> u32 {
    let value = *slot;
    let reference = &value;
    let copy = read(&reference);
    *slot += 1;
    copy
}

gives! {
    fn a_closure_changes_the_callers_variables_at_any_depth(out: &mut [usize]) = [11, 3], {
        let (mut sum, mut count) = (0, 0);
        twice_through(&mut |i| {
            sum += i;
            count += 1;
        });
        (out[0], out[1]) = (sum, count);
    }

    fn a_closure_may_call_the_function_that_runs_it(out: &mut [usize]) = [0, 1, 2, 10, 11, 12], {
        for_each(2, |row| for_each(3, |col| out[row * 3 + col] = 10 * row + col));
    }

    fn a_copy_of_a_move_closure_has_a_state_of_its_own(out: &mut [u32]) = [1, 1, 1, 2, 0], {
        let mut count = 0;
        let mut next = move |()| {
            count += 1;
            count
        };
        out[0] = apply((), next);
        out[1] = apply((), next);
        out[2] = apply((), &mut next);
        out[3] = next(());
        out[4] = count;
    }

    fn device_functions_are_arguments(out: &mut [u32]) = [3, 7, 12, 20, 2, 4, 9], {
        let x = [1, 2, 3, 4];
        by_rows(&x, 2, &mut out[..2], total);
        out[2] = apply(3, quadruple);
        out[3] = x.into_iter().map(double).sum();
        out[4] = x.into_iter().filter(is_odd).count() as u32;
        out[5] = apply(16.0, f32::sqrt) as u32;
        out[6] = apply(9u32, warp::sum);
    }

    fn the_bound_coerces_a_closures_arguments(out: &mut [u32]) = [6, 5], {
        out[0] = 5;
        out[1] = copy_then_change(&mut out[0], |x| *x);
    }

    fn a_closure_gives_away_an_array_that_it_owns(out: &mut [u32]) = [7, 0], {
        let mut kept = local::array::<u32>(2);
        kept[0] = 7;
        let sum = apply(1, |at: usize| {
            let moved = kept;
            moved[0] + moved[at]
        });
        out[0] = sum;
    }
}

#[device]
fn tree<T: DeviceCopy>(value: T, combine: impl Fn(T, T) -> T) -> T {
    let (mut part, t) = (shared::dynamic_array::<T>(block::dim().x), thread::idx().x);
    part[t] = value;
    let mut step = part.len() / 2;
    while step > 0 {
        block::sync();
        if t < step {
            part[t] = combine(part[t], part[t + step]);
        }
        step /= 2;
    }
    block::sync();
    let result = part[0];
    block::sync();
    result
}

#[kernel(block = 8)]
fn sum_and_largest(x: &[u32], out: &mut [u32]) {
    let value = x[thread::idx().x];
    out[thread::idx().x] = 100 * tree(value, |a, b| a + b) + tree(value, u32::max);
}

testkit::on_each_back_end! {
    fn one_reduction_serves_two_operators(dev: &Device) -> Result<()> {
        let mut out = dev.zeros(8)?;
        sum_and_largest(&dev.upload(&[3, 1, 4, 1, 5, 9, 2, 6])?, &mut out).grid(1).run(dev)?;
        assert_eq!(out.to_vec()?, [3109; 8]);
        Ok(())
    }
}

#[device]
fn if_first(body: impl FnOnce()) {
    if thread::idx().x == 0 {
        body();
    }
}

#[kernel(block = 2)]
fn misused(#[specialize] races: bool, out: &mut [u32]) {
    if races {
        for_each(1, |i| out[i] += 1);
    } else {
        if_first(block::sync);
        out[thread::idx().x] = 1;
    }
}

#[test]
fn the_simulator_sees_into_a_closure() -> Result<()> {
    let sim = Device::simulator();
    for (races, words) in [(true, "data race"), (false, "divergent")] {
        let outcome = misused(races, &mut sim.zeros(2)?).grid(1).run(&sim);
        assert!(matches!(outcome, Err(Error::Fault(_))), "{outcome:?}");
        crate::harness::assert_fails(outcome, &[words]);
    }
    Ok(())
}

#[device]
fn forever(x: u32) -> u32 {
    apply(x, forever)
}

fails! {
    recursion_through_an_argument_is_refused: "`forever` calls `forever`", |x| forever(x);
}
