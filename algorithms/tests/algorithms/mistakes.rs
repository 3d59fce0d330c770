//! What a caller's mistakes give.

use crate::scans::Below;
use warpsmith::prelude::*;
use warpsmith::{Error, Result};
use warpsmith_algorithms::{Algorithms, Sum};

#[track_caller]
fn refusal<T: std::fmt::Debug>(result: Result<T>) -> String {
    match result {
        Err(Error::Argument { message, .. }) => message,
        other => panic!("{other:?} is no refusal of an argument"),
    }
}

#[test]
fn wrong_lengths_are_refused_before_anything_is_written() -> Result<()> {
    let dev = Device::auto()?;
    let (mut algorithms, mut x, mut y) = (Algorithms::new(&dev), dev.upload(&[3u32, 2, 1])?, dev.upload(&[9, 8])?);
    let unequal = |method| format!("`{method}` needs two buffers of one length, but they have 3 and 2 elements");
    assert_eq!(refusal(algorithms.scan(&x, &mut y, Sum)), unequal("scan"));
    assert_eq!(refusal(algorithms.exclusive_scan(&x, &mut y, Sum)), unequal("exclusive_scan"));
    assert_eq!(refusal(algorithms.sort_by_key(&mut x, &mut y)), unequal("sort_by_key"));
    let not_one = refusal(algorithms.reduce_into(&x, &mut y, Sum));
    assert_eq!(not_one, "`reduce_into` needs an output of 1 element, but it has 2");
    assert_eq!((x.to_vec()?, y.to_vec()?), (vec![3, 2, 1], vec![9, 8]));
    Ok(())
}

#[test]
fn select_fills_a_short_output_and_says_so() -> Result<()> {
    let dev = Device::auto()?;
    let (mut algorithms, x, mut y) = (Algorithms::new(&dev), dev.upload(&[3, 9, 2, 1])?, dev.zeros(2)?);
    assert_eq!(algorithms.select(&x, &mut y, Below(3))?, 2);
    let too_short = refusal(algorithms.select(&x, &mut y, Below(4)));
    assert_eq!(too_short, "`select` keeps 3 elements, but its output has room for 2");
    assert_eq!(y.to_vec()?, [3, 2]);
    Ok(())
}

#[test]
fn a_slice_out_of_bounds_is_not_taken_for_an_empty_one() -> Result<()> {
    let dev = Device::auto()?;
    let (mut algorithms, mut x, mut empty) = (Algorithms::new(&dev), dev.zeros::<u32>(3)?, dev.zeros(0)?);
    let out_of_bounds = refusal(x.slice(..4).to_vec());
    assert!(refusal(algorithms.reduce(&x.slice(..4), Sum)).contains(&out_of_bounds));
    assert!(refusal(algorithms.scan(&x.slice(..4), &mut empty, Sum)).contains(&out_of_bounds));
    assert!(refusal(algorithms.select(&x.slice(..4), &mut empty, Below(1))).contains(&out_of_bounds));
    assert!(refusal(algorithms.sort(&mut x.slice_mut(..4))).contains(&out_of_bounds));
    Ok(())
}

/// The first tile never publishes, and the others must not wait for it.
#[test]
fn a_fault_in_a_predicate_ends_the_launch() -> Result<()> {
    let dev = Device::auto()?;
    let len = if dev.is_simulator() { 17_000 } else { 9_000_000 };
    let (mut algorithms, x, mut y) = (Algorithms::new(&dev), dev.upload(&Vec::from_iter(0..len))?, dev.zeros(4)?);
    let Err(Error::Fault(fault)) = algorithms.select(&x, &mut y, Below(5)) else { panic!("no fault") };
    assert_eq!(fault.message, "a zero");
    assert_eq!(algorithms.select(&x.slice(1..), &mut y, Below(5))?, 4);
    Ok(())
}
