//! `grid::sync()` and `.resident_grid()`.

mod barriers;
mod checks;
mod faults;
mod gpu;
mod sizes;

use warpsmith::Result;
use warpsmith::prelude::*;

/// Moves each value `rounds` places to the left, one place in a round, with any grid.
#[kernel]
fn rotate(rounds: usize, x: &mut [u32], spare: &mut [u32]) {
    let (first, step) = (thread::global_idx().x, grid::threads().x);
    for _ in 0..rounds {
        for i in (first..x.len()).step_by(step) {
            spare[i] = x[(i + 1) % x.len()];
        }
        grid::sync();
        for i in (first..x.len()).step_by(step) {
            x[i] = spare[i];
        }
        grid::sync();
    }
}

fn rotated(len: usize, places: usize) -> Vec<u32> {
    Vec::from_iter((0..len).map(|i| ((i + places) % len) as u32))
}

/// Checks that a grid barrier works on `dev`.
fn expect_a_working_barrier(dev: &Device) -> Result<()> {
    let mut x = dev.upload(&rotated(100, 0))?;
    rotate(3, &mut x, &mut dev.zeros(100)?).grid(3).block(8).run(dev)?;
    assert_eq!(x.to_vec()?, rotated(100, 3));
    Ok(())
}

#[track_caller]
fn fails_with<T: std::fmt::Debug>(result: Result<T>, parts: &[&str]) -> String {
    let error = result.unwrap_err().to_string();
    assert!(parts.iter().all(|part| error.contains(part)), "{error}");
    error
}

/// The size that fits, by the `refusal` of a grid.
#[track_caller]
fn limit_in<T: std::fmt::Debug>(refusal: Result<T>) -> usize {
    assert!(matches!(refusal, Err(warpsmith::Error::Limit { .. })), "{refusal:?}");
    let error = fails_with(refusal, &["calls `grid::sync()`", "`.resident_grid()`"]);
    error.split("the limit is ").nth(1).and_then(|rest| rest.split(':').next()?.parse().ok()).unwrap()
}
